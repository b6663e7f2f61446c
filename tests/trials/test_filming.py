"""Trials that are scored by the emulated camera."""

import json
import math
import shutil
from unittest import mock

import numpy as np
import pytest

from host.camera.emulated import EmulatedCamera
from host.camera.freezes import FrozenPicture
from host.camera.scene import Scene
from host.camera.settings import CameraSettings
from host.camera.spares import AmbiguousMarker
from host.camera.track import Track
from host.operator.questions import OperatorCommand, PlaceRobot
from host.robots.catalog import preset_robot
from host.robots.walker.model import SCENARIOS
from host.runs.controllers import load_controller
from host.runs.history import open_history
from host.trials.filming import CameraScorer
from host.trials.monitor import VoidReason
from host.trials.scoring import FinishedTrial
from tests.support import Log
from tests.support import gapwalk_in_process as gapwalk

TICK = 0.1
MEGA = ("--target", "mega2560", "--port", "emulated")
FILMED_BRICK = ("--target", "nxt-nxc", "--port", "emulated", "--measure", "camera")
SHORT_ROVER = """format = 2
schedule = "1robot"
robot = { kind = "rover", robot_ticks = 12 }
optimiser = { kind = "truncation" }
trials = { best = 2, fresh = 1 }
"""


class Cart:
    """Goes along x, at its command in metres a second."""

    def put_back(self):
        self.pose = (0, 0, 0)

    def move(self, actuators, seconds):
        self.pose = (self.pose[0] + actuators[0] * seconds, 0, 0)


class Curtain(Scene):
    """A scene in which the marker is hidden while `closed` is true."""

    closed = False

    def frame(self, robot):
        return super().frame(None if self.closed else robot)


class Attendant(Log):
    def answer(self, question):
        self.lines.append(question)
        return OperatorCommand.GO_ON


class Set:
    """A cart, a camera and its scorer."""

    def __init__(self):
        cart, self.scene, self.attendant = Cart(), Curtain(80), Attendant()
        cart.put_back()
        self.camera = EmulatedCamera(CameraSettings(), cart, self.scene)
        self.scorer = CameraScorer(self.camera, preset_robot("rover").score_track, TICK, self.attendant)

    def trial(self, hidden=(), lead_in=0, run_on=0):
        """30 ticks at 10 cm/s. Before and after them, the cart may go backward for some ticks' time."""
        self.scorer.prepare()
        self.scorer.note_start()
        for tick in range(-lead_in, 30 + run_on):
            if 0 <= tick < 30:
                self.scorer.note_progress({"ticks": tick + 1})
            self.scene.closed = tick in hidden
            for _ in range(5):
                self.camera.move([0.1 if 0 <= tick < 30 else -0.1], TICK / 5)
        self.scene.closed = False
        return self.scorer(FinishedTrial(0, 0, {"ticks": 30}, 0, 0, 0))


@pytest.mark.parametrize("happening", [{}, {"hidden": range(10, 18)}, {"lead_in": 10, "run_on": 10}], ids=str)
def test_the_score_is_the_speed_during_the_trial_and_a_short_gap_is_bridged(happening):
    assert Set().trial(**happening).score == pytest.approx(10, rel=0.03)


@pytest.mark.parametrize("hidden", [range(12), range(10, 22), range(18, 30)], ids=str)
def test_a_lost_marker_voids_the_trial_and_the_robot_is_asked_for(hidden):
    stage = Set()
    assert stage.trial(hidden) is VoidReason.MARKER_LOST
    assert stage.attendant.lines == []
    assert stage.trial().score == pytest.approx(10, rel=0.03)
    assert stage.attendant.lines == [PlaceRobot()]


def test_a_controller_that_always_runs_out_of_view_is_skipped_and_gets_no_score(tmp_path, monkeypatch):
    monkeypatch.setattr(EmulatedCamera, "track", lambda camera, start, end: None)
    (tmp_path / "e.toml").write_text(SHORT_ROVER)
    said = gapwalk("evolve", tmp_path / "e.toml", "--out", tmp_path / "run", *FILMED_BRICK).stderr
    with open_history(tmp_path / "run") as history:
        assert [trial.fitness for trial in history.trials()] == [None, None]
    assert said.count("attempt 3, so it is skipped") == 3


@pytest.mark.parametrize(
    ("faults", "says"),
    [
        ([FrozenPicture()] * 3, "picture froze"),
        ([AmbiguousMarker(2, "")] * 3, "spare print"),
        ([FrozenPicture(), FrozenPicture(), None], "lost the robot's marker"),
    ],
)
def test_a_fault_of_the_camera_stops_the_run_and_is_not_held_against_a_controller(tmp_path, monkeypatch, faults, says):
    monkeypatch.setattr(EmulatedCamera, "track", mock.Mock(side_effect=faults))
    (tmp_path / "e.toml").write_text(SHORT_ROVER)
    said = gapwalk("evolve", tmp_path / "e.toml", "--out", tmp_path / "run", *FILMED_BRICK, expect=1).stderr
    with open_history(tmp_path / "run") as history:
        assert list(history.trials()) == []
    assert says in said


def test_a_trial_that_began_before_the_filming_is_repeated():
    assert Set().scorer(FinishedTrial(0, 0, {"ticks": 30}, 0, 0, 0)) is OperatorCommand.REPEAT


def test_a_walker_that_cannot_move_fools_its_counters_and_not_the_camera(octopod_run, tmp_path):
    servos = load_controller(octopod_run).body.actuators
    (tmp_path / "stuck.toml").write_text(
        "format = 1\n[actuators]\n" + "".join(f"{s.name}.range_us = 0\n" for s in servos)
    )
    best = shutil.copy(octopod_run / "best.json", tmp_path)  # the run would remember the calibration
    walks, stuck = (
        json.loads(gapwalk("trial", best, *MEGA, "--physics", "--measure", "camera", "--json", *more).stdout)
        for more in ([], ["--calibration", tmp_path / "stuck.toml"])
    )
    assert [walks["counters"][f"{scenario}_ticks"] for scenario in SCENARIOS] == [50] * 4
    assert stuck["counters"]["forward_progress"] == walks["counters"]["forward_progress"] > 0
    assert min(walks["scenarios"].values()) > 0.2
    assert abs(stuck["fitness"]) < walks["fitness"] / 10
    assert (len(walks["warnings"]), len(stuck["warnings"])) == (0, 1)


def test_a_rover_on_a_brick_is_scored_by_its_speed(rover_run, tmp_path):
    (tmp_path / "e.toml").write_text(SHORT_ROVER)
    options = ("--out", tmp_path / "run", *FILMED_BRICK, "--start-from", rover_run)
    said = gapwalk("evolve", tmp_path / "e.toml", *options).stdout
    with open_history(tmp_path / "run") as history:
        speeds = [trial.fitness for trial in history.trials()]
    assert len(speeds) == 2
    assert 3 < max(speeds) < 40
    assert "1 trial (measure: camera) after it was chosen" in said


def test_each_situation_is_scored_in_its_own_quarter():
    # 4 cm/s forward, 15 degrees a second to the left, 30 to the right, and then 2 cm/s the wrong way.
    heading = np.radians([0, 0, 75, -75, -75])
    x, y = [0, 0.2, 0.2, 0.2, 0.2 + 0.1 * math.cos(heading[-1])], [0, 0, 0, 0, 0.1 * math.sin(heading[-1])]
    scores = preset_robot("octopod").score_track(Track(np.arange(5) * 5.0, np.array(x), np.array(y), heading), 200)
    assert scores == pytest.approx({"forward": 0.2, "turn_left": 0.2, "turn_right": 0.4, "backward": -0.1})
