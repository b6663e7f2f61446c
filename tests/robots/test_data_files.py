"""The data files that a user's robot reads are part of the scale of its scores."""

import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from host import api
from host.evolution.loop import Loop
from host.evolution.preparation import prepare_robot
from host.experiments.digests import repertoire_hash
from host.experiments.experiment import load_experiment
from host.robots.robot import Effort, Robot
from host.robots.worlds import data_hashes
from host.study.replicate import run_replicate
from tests.support import ROOT
from tests.support import gapwalk_in_process as gapwalk

ROBOT = """
import os
from pathlib import Path
import numpy as np
HERE = Path(__file__).parent
{top}
class Mine(Hill):
    def __init__(self, file=None, **settings):
        super().__init__(**settings)
        self.file = file

    def simulate(self, parameters, conditions):
        return super().simulate(parameters, conditions) + {bonus}
"""
READING = 'float((HERE / "bonus.txt").read_text())'


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "project" / "maps").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setattr(sys, "path", list(sys.path))
    for name in ("bonus.txt", "../far.txt", "maps/a.txt", "maps/b.txt"):
        Path(name).write_text("1")
    np.save("bonus.npy", 1)


def write_robot(bonus, top="", settings=""):
    Path("mine.py").write_text((ROOT / "tests/evolution/hill.py").read_text() + ROBOT.format(top=top, bonus=bonus))
    Path("e.toml").write_text(f'schedule = "2sim"\noptimiser.population = 4\nrobot.kind = "mine.py:Mine"\n{settings}')


def digest(file="e.toml"):
    experiment = load_experiment(file)
    return repertoire_hash(experiment, prepare_robot(experiment), ())


@pytest.mark.parametrize(
    ("bonus", "settings", "file"),
    [
        (READING, "", "bonus.txt"),
        ("np.loadtxt(self.file)", 'robot.file = "../far.txt"', "../far.txt"),
        ('np.load(HERE / ("bonus" + ".npy"))', "", "bonus.npy"),
        ('(np.loadtxt(HERE / "maps" / "b.txt") if conditions.progress == 0.5 else 0)', "", "maps/b.txt"),
        ('np.loadtxt(min((HERE / "maps").iterdir()))', "", "maps/b.txt"),
    ],
    ids=["literal", "setting", "computed", "later", "folder"],
)
def test_an_edit_changes_the_digest_and_a_move_does_not(tmp_path, bonus, settings, file):
    write_robot(bonus, settings=settings)
    before = digest()
    assert digest(shutil.copytree(".", tmp_path / "moved") / "e.toml") == before
    np.save(file, 2) if file.endswith(".npy") else Path(file).write_text("2")
    assert digest() != before


def test_logs_and_libraries_are_no_data():
    Path("tracker.csv").write_text("1")
    measure = 'LOG = "tracker.csv"\nSTART = Path(LOG).read_text()\ndef measure(trial): return START + open(LOG).read()'
    write_robot('Path("out.log").write_text("x") + len(Path(np.__file__).read_text())', top=measure)
    assert data_hashes(prepare_robot(load_experiment("e.toml"))) == []


def test_a_module_beside_the_robot_reads_its_file_again(request):
    request.addfinalizer(lambda: sys.modules.pop("bonus_table"))
    Path("bonus_table.py").write_text('import pathlib\nBONUS = int(pathlib.Path("bonus" + ".txt").read_text())')
    write_robot("bonus_table.BONUS", top="import bonus_table")
    before, best = digest(), api.evolve("e.toml", "run")
    assert digest() == before
    Path("bonus.txt").write_text("101")
    assert digest() != before
    assert api.evaluate(best)["fitness"] == pytest.approx(best.origin.fitness + 100)


def test_the_model_file_of_a_subclass_counts():
    shutil.copy(ROOT / "host/robots/model/quadruped.xml", "dog.xml")
    Path("dog.py").write_text("from host.api import ModelRobot\nclass Dog(ModelRobot): pass\n")
    Path("e.toml").write_text(
        '[robot]\nkind = "dog.py:Dog"\nfile = "dog.xml"\nsim_ticks = 50\n'
        "servo = {torque_nm = 0.2, speed_deg_s = 500, travel_deg = 30}"
    )
    before = digest()
    assert digest() == before
    Path("dog.xml").write_text(Path("dog.xml").read_text().replace("front", "fore"))
    assert digest() != before


def test_an_edit_during_a_run_stops_it_and_the_rest_is_on_a_new_scale(monkeypatch):
    def save_and_edit(*arguments, save=Loop._save):
        save(*arguments)
        Path("bonus.txt").write_text("1000")

    write_robot(READING)
    monkeypatch.setattr("host.evolution.loop.SAVE_SECONDS", 0)
    monkeypatch.setattr(Loop, "_save", save_and_edit)
    assert "bonus.txt has changed" in gapwalk("evolve", "e.toml", "--out", "run", "--generations", 3, expect=1).stderr
    gapwalk("resume", "run")
    rows = api.open_run("run").evaluations()
    assert [(row["scale"] == rows[0]["scale"], row["fitness"] < 500) for row in rows] == (
        [(True, True)] * 4 + [(False, False)] * 8
    )


def test_an_edit_rebuilds_the_repertoire(monkeypatch):
    monkeypatch.setattr(Robot, "repertoire_effort", Effort(2, 1, 8, 1, 3, 1))
    write_robot(READING)
    api.evolve("e.toml", "run")
    api.adapt("run", 1, lambda controller: 1)
    Path("bonus.txt").write_text("1000")
    api.adapt("run", 1, lambda controller: 1)
    assert [row["simulated"] > 500 for row in api.open_run("run").adaptations()] == [False, True]


def test_an_edit_redoes_a_studys_condition_and_fails_the_runs_that_it_interrupts(monkeypatch):
    def in_turn(jobs, workers):
        for job in jobs:
            yield job, run_replicate(job)
            Path("bonus.txt").write_text("1000")

    write_robot(READING)
    Path("s.toml").write_text('experiment = "e.toml"\nseeds = 2\n[conditions.only]\n[measures.fitness]\nworld = "sim"')
    monkeypatch.setattr("host.study.session.run_locally", in_turn)
    assert "not those that the study began with" in gapwalk("study", "s.toml", expect=1).stderr
    assert "earlier runs do not count" in gapwalk("study", "s.toml").stderr
    scores = sorted(api.load_controller(path).origin.fitness > 500 for path in Path().glob("s-results/*/*/best.json"))
    assert scores == [False, True, True]
