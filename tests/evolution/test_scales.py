"""Scores that were measured differently are never averaged, and a winner's score is from fresh trials."""

import csv
import io
import json
from pathlib import Path

import pytest

from host.robots.rover.world import RoverWorld
from host.runs.controllers import load_controller
from host.runs.history import open_history
from tests.support import emulating
from tests.support import gapwalk_in_process as gapwalk

HILL = Path(__file__).with_name("hill.py").read_text()
EXPERIMENT = """format = 2
schedule = "2robot"
[robot]
kind = "hill.py:Hill"
[optimiser]
population = 4
mutation_rate = 0
[trials]
fresh = 0
"""
BRICK = ("--target", "nxt-nxc", "--port", "emulated")
CHANGED = "on another scale"


@pytest.fixture
def run(tmp_path):
    (tmp_path / "hill.py").write_text(HILL)
    (tmp_path / "e.toml").write_text(EXPERIMENT)
    gapwalk("evolve", tmp_path / "e.toml", "--out", tmp_path / "run", *BRICK)
    return tmp_path / "run"


def replace(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def last_scores(run):
    with open_history(run) as history:
        return history.last_generation().fitness


def test_after_a_change_to_typed_scores_the_highest_typed_wins(run):
    done = gapwalk("resume", run, "--extend", "1robot", "--measure", "typed", input="70\n100\n70\n70\n")
    origin = load_controller(run).origin
    assert CHANGED in done.stderr
    assert (origin.measure, origin.fitness > 70, origin.fitness <= 100) == ("typed", True, True)
    with open_history(run) as history:
        assert load_controller(run).genome == tuple(history.checkpoint().population[1])
    scales = [row["scale"] for row in csv.DictReader(io.StringIO(gapwalk("export", run).stdout))]
    assert scales == ["counters"] * 8 + ["typed"] * 4


@pytest.mark.parametrize(
    ("old", "new"), [("BONUS = 0", "BONUS = -10**6"), ('"total + wheel"', '"total - wheel"')], ids=["fitness", "rule"]
)
def test_scores_from_before_an_edit_are_left_out(run, old, new):
    replace(run.parent / "hill.py", old, new)
    assert CHANGED in gapwalk("resume", run, "--extend", "1robot").stderr
    assert load_controller(run).origin.fitness == last_scores(run).max() < 0


def test_a_new_calibration_is_a_new_scale_and_a_comment_or_another_brick_is_not(run):
    replace(run.parent / "hill.py", "BONUS = 0", "BONUS = 0  # for now")
    assert CHANGED not in gapwalk("resume", run, "--extend", "1robot", "--target", "rcx-brickos", *BRICK[2:]).stderr
    (run.parent / "c.toml").write_text("format = 1\n[actuators.wheel]\nreversed = true\n")
    assert CHANGED in gapwalk("resume", run, "--extend", "1robot", "--calibration", run.parent / "c.toml").stderr


def test_a_rehearsal_has_no_part_in_a_real_score(tmp_path, monkeypatch):
    (tmp_path / "hill.py").write_text(HILL)
    (tmp_path / "e.toml").write_text(EXPERIMENT + 'measure = "typed"\n')
    gapwalk("evolve", tmp_path / "e.toml", "--out", tmp_path / "run", *BRICK, input="100\n" * 8)
    with emulating("mega2560", tmp_path / "e.toml") as port:
        monkeypatch.setattr("host.boards.board.Board.emulated", False)
        board = ("--target", "mega2560", "--port", port)
        gapwalk("resume", tmp_path / "run", "--extend", "1robot", *board, input="1\n" * 4)
    origin = load_controller(tmp_path / "run").origin
    assert (origin.fitness, origin.emulated) == (1, False)


def test_a_stopped_extension_does_not_pass_off_the_old_best_as_its_own(run):
    before = (run / "best.json").read_bytes()
    gapwalk("resume", run, "--extend", "1robot", "--measure", "typed", input="5\n", expect=1)
    assert "has not finished" in gapwalk("flash", run, *BRICK, expect=2).stderr
    gapwalk("report", run)
    assert "the best scores" not in (run / "report.html").read_text()
    assert (run / "previous-best.json").read_bytes() == before


def test_the_winners_score_is_from_fresh_trials_and_every_trial_is_counted(tmp_path):
    (tmp_path / "hill.py").write_text(HILL)
    (tmp_path / "e.toml").write_text(EXPERIMENT.replace("fresh = 0", 'measure = "typed"'))
    options = ("--out", tmp_path / "run", "--schedule", "1robot", *BRICK, "--json")
    result = json.loads(gapwalk("evolve", tmp_path / "e.toml", *options, input="1\n90\n1\n1\n10\n20\n60\n").stdout)
    assert (result["fitness"], result["fresh_trials"], result["robot_trials"]) == (30, 3, 7)


@pytest.mark.parametrize("target", ["nxt-nxc", "rcx-lejos"])
def test_an_untethered_brick_runs_each_of_the_winners_fresh_trials(tmp_path, target):
    (tmp_path / "hill.py").write_text(HILL)
    (tmp_path / "e.toml").write_text(EXPERIMENT.replace("fresh = 0", "untethered = true"))
    gapwalk("evolve", tmp_path / "e.toml", "--out", tmp_path / "run", "--target", target, "--port", "emulated")
    assert load_controller(tmp_path / "run").origin.fresh_trials == 3


def test_a_stand_in_for_the_robot_gives_no_trial_that_is_not_counted(tmp_path, monkeypatch):
    simulate, trials = RoverWorld.simulate, []

    def counted(world, parameters, conditions):
        trials.extend([world.name] * len(parameters))
        return simulate(world, parameters, conditions)

    monkeypatch.setattr(RoverWorld, "simulate", counted)
    gapwalk("evolve", "rover", "--out", tmp_path / "run", "--schedule", "5sim,2emulated")
    assert trials.count("emulated") == load_controller(tmp_path / "run").origin.robot_trials == 2 * 20 + 3
