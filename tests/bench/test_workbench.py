"""The bench's jobs on emulated boards, with no page."""

import re
import shutil
import time
from contextlib import chdir, closing, contextmanager

import numpy as np
import pytest

from host.adaptation.records import adaptation_files, read_adaptation
from host.boards.emulation.launch import launch
from host.boards.emulation.robot import emulated_robot
from host.boards.emulation.server import VirtualClock
from host.camera import viewfinder
from host.camera.markers import Finder
from host.camera.scene import Scene
from host.hardware.calibration import Calibration, load_calibration
from host.hardware.target import load_target
from host.link.protocol import STAND_SECONDS, State
from host.link.runner import Runner
from host.operator.controls import DriveCommand
from host.operator.events import TrialDropped, TrialScored
from host.operator.questions import CheckDirection, OperatorCommand
from host.robots.model import robot as model_robot
from host.runs.controllers import load_best
from host.support.errors import GapwalkError
from host.trials.board_settings import BoardSettings
from host.workflows.bench import attendant
from host.workflows.bench.attendant import Attendant
from host.workflows.bench.workbench import Step, Workbench
from tests.support import wait_until


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """One heartbeat lasts, so that a busy machine stops nothing."""
    monkeypatch.setattr(attendant, "SILENT_SECONDS", 3600)


@contextmanager
def bench_of(run, tmp_path, target="mega2560", port="emulated", measure=None):
    copy = shutil.copytree(run, tmp_path / "run")
    with chdir(tmp_path), closing(Workbench(copy, BoardSettings(target, port), measure, 3)) as bench:
        bench.attendant.heartbeat()
        yield bench


def until(bench, condition):
    wait_until(lambda: condition() or bench.attendant.problem)
    assert not bench.attendant.problem


class Servos:
    """A plant that only notes its commands."""

    commands = ()

    def move(self, actuators, seconds):
        self.commands = tuple(actuators)

    def sense(self):
        return []

    def put_back(self):
        pass

    @property
    def powered(self):
        return [number for number, command in enumerate(self.commands) if command is not None]


def test_nothing_may_move_before_a_heartbeat_or_after_they_end(monkeypatch):
    monkeypatch.setattr(attendant, "SILENT_SECONDS", 0.5)
    operator, now = Attendant(), 1000.0
    monkeypatch.setattr(time, "monotonic", lambda: now)
    assert not operator.may_move
    operator.heartbeat()
    now += 0.4
    assert operator.watch("A trial", {}, 1) is OperatorCommand.GO_ON
    now += 0.2
    assert operator.watch("A trial", {}, 1) is OperatorCommand.REPEAT
    operator.heartbeat()
    assert not operator.may_move  # until it is told to go on


def test_a_trial_that_waits_for_its_board_is_not_started_after_stop_and_can_be_left(driven_run, tmp_path, monkeypatch):
    monkeypatch.setattr(model_robot, "_DRIVING_EFFORT", model_robot.Effort(1, 1, 6, 1, 3, 1))
    target, servos = load_target("linux"), Servos()
    robot = emulated_robot(target, load_best(driven_run).body, Calibration(), servos)
    with launch(target, robot) as board, bench_of(driven_run, tmp_path, "linux", board.port, "typed") as bench:
        start, waits = Runner.start, []
        monkeypatch.setattr(Runner, "start", lambda *all: (board.unplug(), start(*all))[1])
        bench.adapt()
        wait_until(lambda: "Waiting for up to" in bench.attendant.problem)
        bench.attendant.halt()
        wait = bench.attendant.wait
        bench.attendant.wait = lambda: (waits.append(1), wait())
        wait_until(lambda: waits)
        board.plug()
        wait_until(lambda: len(waits) > 10)
        assert not servos.powered and not bench.attendant.trials
        bench.check()
        wait_until(lambda: bench.checks)


def test_stop_lets_go_of_the_joint_and_a_pulled_cable_loses_no_calibration(driven_run, tmp_path):
    (file := tmp_path / "calibration.toml").write_text("format = 2\nemulated = true\n# my note\n")
    target, servos = load_target("mega2560"), Servos()
    robot = emulated_robot(target, load_best(driven_run).body, Calibration(), servos)
    with launch(target, robot) as board, bench_of(driven_run, tmp_path, port=board.port) as bench:
        bench.calibrate()
        until(bench, lambda: bench.calibrating and bench.calibrating.is_open)
        assert not servos.powered
        for joint, number in (("front_left_hip", 0), ("rear_left_knee", 5)):
            bench.calibrating.change(lambda matching, joint=joint: (matching.take(joint), matching.move_to(9)))
            until(bench, lambda number=number: servos.powered == [number])
        file.write_text(f"low_battery_mv = 0  # typed meanwhile\n{file.read_text()}")
        bench.attendant.halt()
        bench.calibrating.change(lambda matching: (matching.move_to(20), matching.undo(), matching.move_to(9)))
        until(bench, lambda: not servos.powered)
        board.unplug()
        wait_until(lambda: bench.job is None)
        assert "cable" in bench.attendant.problem or "port" in bench.attendant.problem
        board.plug()
        bench.steering.steer(DriveCommand(forward=1))
        bench.drive()
        wait_until(lambda: bench.steering.is_on or bench.job is None)
        until(bench, lambda: len(servos.powered) == 8)
        bench.attendant.halt()
        until(bench, lambda: not servos.powered)  # it stands, and then its board lets go
    assert load_calibration(file).actuators["rear_left_knee"].centre_us == 1600
    assert "# my note" in file.read_text() and "# typed meanwhile" in file.read_text()


@pytest.mark.parametrize("ending", ["Stop", "leaving", "Stop, once the board has let go"])
def test_no_further_servo_starts_after_stop(ending, driven_run, tmp_path, monkeypatch):
    monkeypatch.setattr(VirtualClock, "let_run", lambda clock: None)  # so that a busy machine starts no servo
    target, servos, powered = load_target("linux"), Servos(), []
    robot = emulated_robot(target, load_best(driven_run).body, Calibration(), servos)
    with launch(target, robot) as board, bench_of(driven_run, tmp_path, "linux", board.port) as bench:
        drive, has_to_wait = Runner.drive, [1] * ("let go" in ending)

        def stepping_in(*arguments):
            status = drive(*arguments)
            if has_to_wait and status.state == State.RUNNING:
                has_to_wait.clear()
                board.clock.sleep(STAND_SECONDS + 1)
            elif not has_to_wait and (powered or len(servos.powered) in (2, 3)):
                powered.append(len(servos.powered))
                bench.leave(Step.DRIVE) if ending == "leaving" else bench.attendant.halt()
            return status

        monkeypatch.setattr(Runner, "drive", stepping_in)
        bench.drive()
        wait_until(lambda: 8 in powered or (powered and not servos.powered))
        assert max(powered) <= powered[0] + 1


def test_trials_can_be_stopped_skipped_and_paused_and_none_is_lost(driven_run, tmp_path, monkeypatch):
    monkeypatch.setattr(model_robot, "_DRIVING_EFFORT", model_robot.Effort(2, 1, 6, 3, 3, 1))
    with bench_of(driven_run, tmp_path, measure="typed") as bench:
        operator, ended = bench.attendant, bench.attendant.trials
        steps = [operator.halt, lambda: operator.end_trial(OperatorCommand.SKIP), operator.pause]
        watch = operator.watch

        def stepping_in(*arguments):
            is_first = operator.trial is None
            wish = watch(*arguments)
            if is_first and steps:
                steps.pop(0)()
            return wish

        operator.watch = stepping_in
        assert Step.CAMERA not in bench.steps
        bench.adapt()
        until(bench, lambda: ended)
        assert ended[0].then == "repeat" and operator.is_halted and len(steps) == 2
        operator.go_on()
        until(bench, lambda: operator.question)
        operator.reply(operator.question, 12.5)
        until(bench, lambda: len(ended) == 3)
        assert [type(each) for each in ended] == [TrialDropped, TrialDropped, TrialScored] and operator.is_paused
    [record] = map(read_adaptation, adaptation_files(bench.run))
    assert [trial.score for trial in record.trials] == [None, 12.5]


def test_a_rover_gets_the_steps_that_apply_and_its_motor_stops_in_the_middle_of_a_question(rover_run, tmp_path):
    (others := tmp_path / "calibration.toml").write_text(text := "format = 2\nemulated = true\nactuators.leg.pin = 2\n")
    with bench_of(rover_run, tmp_path, "nxt-nxc") as bench:
        operator, released = bench.attendant, []
        assert bench.steps == [Step.CONNECT, Step.CALIBRATE, Step.ADAPT, Step.DRIVE] and not bench.is_drivable
        bench.calibrate()
        until(bench, lambda: bench.calibrating and bench.calibrating.levels)
        work, motor = bench.calibrating, bench.robot.body.actuators[0].name
        work.begin_dialogue(motor)
        until(bench, lambda: isinstance(operator.question, CheckDirection))
        operator.let_go = lambda let_go=operator.let_go: (let_go(), released.append(operator.question))
        operator.halt()
        until(bench, lambda: released)
        operator.go_on()
        operator.interrupt(released[0])  # the question has waited
        until(bench, lambda: work.dialogue is None)
        assert not work.others_done and operator.question is None
        work.begin_dialogue(motor)
        for answer in (OperatorCommand.REVERSE, OperatorCommand.GO_ON):
            until(bench, lambda: operator.question)
            operator.reply(question := operator.question, answer)
            until(bench, lambda question=question: operator.question is not question)
        until(bench, lambda: motor in work.others_done)
    assert load_calibration(bench.run / "emulated-calibration.toml").actuators[motor].reversed
    assert others.read_text() == text


@pytest.mark.parametrize(
    ("marker_mm", "poses", "words"),
    [
        (80, [(0, 0, 0)], "is enough"),
        (45, [(0, 0, 0)], "only 1. pixels wide"),
        (80, [(0, 0, 0), (0.5, 0, 0)], "2 prints"),
        (80, [(0, -0.72, 0)], "near the edge"),
        (80, [None], "not found"),
    ],
)
def test_the_viewfinder_says_what_is_wrong_with_the_marker(marker_mm, poses, words):
    scene = Scene(marker_mm)
    frames = [scene.frame(pose) for pose in poses]
    frame = np.hstack([frames[0][:, :740], frames[-1][:, 740:]])
    view = viewfinder.view_of(frame, Finder().look(frame, 0), np.zeros((0, 2)))
    assert re.search(words, view.advice) and view.is_good == (words == "is enough")


def test_a_lost_camera_is_named_and_comes_back(monkeypatch):
    monkeypatch.setattr(viewfinder, "_RETRY_SECONDS", 0.01)
    frame, is_plugged = Scene(80).frame((0, 0, 0)), True

    def frames():
        while is_plugged:
            yield frame
        raise GapwalkError("It is unplugged.")

    with closing(viewfinder.Viewfinder(frames)) as finder:
        for is_plugged in (True, False, True):
            wait_until(lambda wanted=is_plugged: finder.view.is_good == wanted)
            assert is_plugged or finder.view == (b"", "It is unplugged. Trying again...", False)
