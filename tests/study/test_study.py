import html
import json
import re

import numpy as np
import pytest
from distributed import LocalCluster
from scipy import stats

from host.study.design import load_study
from tests.support import ROOT
from tests.support import gapwalk_in_process as gapwalk

HILL = (ROOT / "tests/evolution/hill.py").read_text()
# The first worker to meet a file named `kill` dies; while `fail` is there, the faulty condition fails.
ROBOT = """
import os, pathlib, signal
from host.robots.rover.robot import Rover

class Fragile(Rover):
    def __init__(self, faulty=False):
        super().__init__(sim_ticks=100, robot_ticks=100)
        self.faulty = faulty

    def simulate(self, parameters, conditions):
        if conditions.world == "emulated" or len(parameters) == 20:
            folder = pathlib.Path({folder!r})
            if self.faulty and (folder / "fail").exists():
                raise OSError("the lab is flooded")
            try:
                (folder / "kill").unlink()
                os.kill(os.getpid(), signal.SIGKILL)
            except FileNotFoundError:
                pass
        return super().simulate(parameters, conditions)
"""
STUDY = """
format = 1
name = "<b>x</b>"
experiment = "experiment.toml"
seeds = 4
[conditions.short]
schedule = "2sim"
[conditions."=long $x$"]
schedule = "6sim,2emulated"
robot.faulty = true
"""


def write_study(folder):
    (folder / "fragile.py").write_text(ROBOT.format(folder=str(folder)))
    experiment = 'format = 1\n[robot]\nkind = "fragile.py:Fragile"\n[optimiser]\nkind = "truncation"\n'
    (folder / "experiment.toml").write_text(experiment)
    (folder / "study.toml").write_text(STUDY)
    return folder / "study.toml"


@pytest.fixture(scope="module")
def local(tmp_path_factory, rover_run):
    """The rover's run comes first, or each of the study's processes would compile its simulation."""
    folder = tmp_path_factory.mktemp("study")
    return gapwalk("study", write_study(folder), "--out", folder / "out").stdout, folder


pytestmark = pytest.mark.xdist_group("study")


def test_a_cluster_that_loses_a_worker_gives_the_same_table(local, tmp_path):
    study = write_study(tmp_path)
    (tmp_path / "kill").touch()
    with LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        table = gapwalk("study", study, "--out", tmp_path / "out", "--scheduler", cluster.scheduler_address).stdout
    assert not (tmp_path / "kill").exists()
    assert table == local[0]


def test_failed_runs_lose_no_others_and_the_study_goes_on(local, tmp_path):
    study = write_study(tmp_path)
    (tmp_path / "fail").touch()
    failed = gapwalk("study", study, "--out", tmp_path / "out", "--workers", 1, expect=1)
    assert failed.stdout.count("the lab is flooded") == 4
    kept = {path: path.stat().st_mtime_ns for path in tmp_path.glob("out/*/*/result.json")}
    assert len(kept) == 4
    (tmp_path / "fail").unlink()
    assert gapwalk("study", study, "--out", tmp_path / "out", "--workers", 1).stdout == local[0]
    assert all(path.stat().st_mtime_ns == time for path, time in kept.items())


def test_the_run_is_the_unit_and_unequal_budgets_get_a_note(local):
    table, folder = local
    rows = [line.split(",") for line in (folder / "out/runs.csv").read_text().splitlines()[1:]]
    assert [row[0] for row in rows] == ["short"] * 4 + ["'=long $x$"] * 4
    short, long = np.array([float(row[2]) for row in rows]).reshape(2, 4)
    assert f"{stats.ttest_rel(long, short).pvalue:.2g}" in table.split()
    assert f"{(long - short).mean():.3g}" in table.split()
    assert "budgets are unequal" in table


def test_the_report_of_a_study(local):
    page = json.loads(gapwalk("report", local[1] / "out", "--json").stdout)["report"]
    text = (local[1] / page).read_text()
    assert "<h1>&lt;b&gt;x&lt;/b&gt;</h1>" in text
    assert [html.unescape(each) for each in re.findall('<img alt="(.*?)"', text)] == [
        "sim score [sim]",
        "Fitness by generation",
    ]
    assert "Condition: =long $x$" in text


def test_runs_from_before_an_imported_module_was_edited_are_not_pooled_with_later_ones(tmp_path):
    (tmp_path / "mine.py").write_text("from hill import Hill")
    (tmp_path / "e.toml").write_text('format = 1\nschedule = "1sim"\n[robot]\nkind = "mine.py:Hill"\n')
    for seeds, lift in ((1, ""), (2, "1000 ")):
        (tmp_path / "hill.py").write_text(HILL.replace("return -((", f"return {lift}-(("))
        (tmp_path / "s.toml").write_text(f'format = 1\nexperiment = "e.toml"\nseeds = {seeds}\n[conditions.only]\n')
        gapwalk("study", tmp_path / "s.toml", "--out", tmp_path / "out", "--workers", 1)
    scores = [float(row.split(",")[2]) for row in (tmp_path / "out/runs.csv").read_text().splitlines()[1:]]
    assert scores == pytest.approx([1000, 1000], abs=10)


@pytest.mark.parametrize(("name", "tries"), [("jakobi", 1), ("goosen", 1), ("camera", 8), ("adapt", 1)])
def test_the_shipped_studies_load(name, tries):
    study, experiments = load_study(name)
    assert len(study.seeds) >= 12
    assert {experiment.search.tries for experiment in experiments.values()} == {tries}
    assert (
        len({(each.model_dump_json(), study.adapting(name)) for name, each in experiments.items()})
        == len(experiments)
        >= 2
    )
