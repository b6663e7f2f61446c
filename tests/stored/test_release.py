"""What a release stored still opens, and goes on as it would have there. `make.sh` beside the runs made them."""

import csv
import hashlib
import io
import json
import shutil
from pathlib import Path

import pytest

from tests.support import gapwalk_in_process as gapwalk

RELEASE = Path(__file__).parent / "release-b2d573b"
EXPECTED = RELEASE / "expected"
MADE_IN = "/home/user/robots"
WITH_TRIALS = ["follower", "walker", "climber"]
RUNS = [*WITH_TRIALS, "cmaes", "interrupted"]


@pytest.fixture
def stored(tmp_path):
    """A copy of the folder, with the paths to its Python files corrected, as a user who moved it would do."""
    folder = shutil.copytree(RELEASE, tmp_path / "robots")
    for path in [*folder.glob("*/experiment.toml"), *folder.glob("*/best.json")]:
        path.write_text(path.read_text().replace(MADE_IN, str(folder)))
    return folder


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def added_rows(run):
    """The exported rows that follow the release's. Those must be unchanged, though columns may have joined them."""
    before, now = rows((EXPECTED / f"{run.name}.csv").read_text()), rows(gapwalk("export", run).stdout)
    assert [cut_to(old, new) for old, new in zip(before, now, strict=False)] == before
    return now[len(before) :]


def cut_to(old, new):
    """`new` without the keys that `old` lacks, at every depth."""
    return {key: cut_to(old[key], new[key]) for key in old} if isinstance(old, dict) else new


@pytest.mark.parametrize("name", RUNS)
def test_a_run_exports_what_the_release_exported(stored, name):
    assert gapwalk("export", stored / name).stdout == (EXPECTED / f"{name}.csv").read_text()


@pytest.mark.parametrize("name", WITH_TRIALS)
def test_a_stored_controller_scores_what_it_scored(stored, name):
    before = json.loads((EXPECTED / f"{name}-evaluated.json").read_text())
    assert cut_to(before, json.loads(gapwalk("evaluate", stored / name, "--json").stdout)) == before


@pytest.mark.parametrize("name", [*WITH_TRIALS, "interrupted"])
def test_a_runs_report_shows_its_robot_trials(stored, name):
    gapwalk("report", stored / name)
    page = (stored / name / "report.html").read_text()
    assert f"<h1>{name}</h1>" in page
    assert 'alt="Fitness by generation"' in page
    assert 'alt="The reality gap"' in page


@pytest.mark.parametrize("name", WITH_TRIALS)
def test_a_run_goes_on_in_simulation_as_it_did_in_the_release(stored, name):
    gapwalk("resume", stored / name, "--extend", "2sim")
    expected = [(EXPECTED / file).read_text() for file in (f"{name}.csv", f"{name}-2sim-more.csv")]
    assert gapwalk("export", stored / name).stdout == "".join(expected)


def test_cmaes_is_replayed_from_its_stored_scores_and_goes_on(stored):
    gapwalk("resume", stored / "cmaes", "--extend", "2sim")
    assert [row["generation"] for row in added_rows(stored / "cmaes")] == ["1"] * 4 + ["2"] * 4


@pytest.mark.parametrize(
    ("name", "generation", "trials", "target"),
    [("follower", 5, 3, "mega2560"), ("walker", 8, 2, "mega2560"), ("climber", 6, 2, "nxt-nxc")],
)
def test_a_run_goes_on_with_the_board_that_it_remembers(stored, name, generation, trials, target):
    gapwalk("resume", stored / name, "--extend", "1robot")
    added = [(int(row["generation"]), row["world"], row["target"]) for row in added_rows(stored / name)]
    assert added == [(generation, "robot", target)] * trials
    origin = json.loads((stored / name / "best.json").read_text())["origin"]
    assert (origin["world"], origin["emulated"]) == ("robot", True)


def test_an_interrupted_robot_generation_goes_on_at_its_next_trial(stored):
    gapwalk("resume", stored / "interrupted")
    added = [(row["generation"], row["world"], row["individual"]) for row in added_rows(stored / "interrupted")]
    assert added == [("5", "robot", str(individual)) for individual in range(1, 6)]


def test_a_study_takes_another_seed_and_repeats_no_run(stored):
    results = {path: path.stat().st_mtime_ns for path in stored.glob("study/*/*/result.json")}
    before = rows((stored / "study/runs.csv").read_text())
    (stored / "study.toml").write_text((RELEASE / "study.toml").read_text().replace("seeds = 2", "seeds = 3"))
    gapwalk("study", stored / "study.toml", "--out", stored / "study", "--workers", 1)

    now = [cut_to(before[0], row) for row in rows((stored / "study/runs.csv").read_text())]
    assert [row for row in now if row["seed"] != "3"] == before
    assert [row["condition"] for row in now if row["seed"] == "3"] == ["simulated", "mixed"]
    assert {path: path.stat().st_mtime_ns for path in results} == results
    new = set(stored.glob("study/*/*/result.json")) - results.keys()
    assert [path.parent.name for path in new] == ["seed-3"] * 2


def test_a_controller_whose_rules_lack_the_cameras_script_is_told_how_to_get_it(stored):
    trial = ("trial", stored / "walker", "--target", "mega2560", "--port", "emulated", "--measure", "camera")
    assert "gapwalk resume" in gapwalk(*trial, expect=2).stderr
    gapwalk("resume", stored / "walker")
    assert "fitness" in gapwalk(*trial).stdout


def test_a_study_has_a_report(stored):
    gapwalk("report", stored / "study")
    assert 'alt="Fitness by generation"' in (stored / "study/report.html").read_text()


@pytest.mark.parametrize("line", (EXPECTED / "seed-7.txt").read_text().splitlines(), ids=lambda line: line.split()[0])
def test_an_experiment_file_and_a_seed_give_the_releases_scores(tmp_path, line):
    file, schedule, digest = line.split()
    gapwalk("evolve", RELEASE / file, "--seed", 7, "--schedule", schedule, "--out", tmp_path / "run")
    assert hashlib.sha256(gapwalk("export", tmp_path / "run").stdout.encode()).hexdigest() == digest
