"""Flashing, verifying, calibrating and resuming through `host.api`, on emulated boards."""

import shutil
from pathlib import Path

import pytest

from host import api
from host.api import BadInput, GapwalkError, OperatorCommand
from host.devices.dialogue import Dialogue
from host.hardware.calibration import load_calibration
from host.link.runner import Runner
from tests.support import emulating

BRICK = {"target": "nxt-nxc", "port": "emulated"}
EXPERIMENT = """
schedule = "2sim"
robot = { kind = "rover", robot_ticks = 5 }
optimiser = { kind = "truncation" }
trials = { best = 2, fresh = 0 }
"""


class Script(api.Operator):
    """Gives these answers and then accepts everything. It keeps what it is told and asked."""

    def __init__(self, *answers):
        self.answers, self.events, self.questions = list(answers), [], []

    def tell(self, event):
        self.events.append(event)

    def answer(self, question):
        self.questions.append(question)
        return self.answers.pop(0) if self.answers else OperatorCommand.GO_ON

    def told(self, kind):
        return [event for event in self.events if isinstance(event, kind)]


@pytest.fixture(autouse=True)
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("e.toml").write_text(EXPERIMENT)
    api.evolve("e.toml", "run", workers=1)
    yield "run"
    assert capsys.readouterr() == ("", "")


def test_a_board_is_flashed_once_and_verified_against_its_own_controller_only(run):
    best = api.load_controller(run)
    other = best.model_copy(update={"parameters": best.network.parameters_near_zero})
    with emulating("nxt-nxc") as port:
        board = {"target": "nxt-nxc", "port": port}
        first, second = api.flash(run, **board), api.flash(best, **board)
        assert (first.flashed, first.verified, first.emulated, second.flashed) == (True, True, True, False)
        assert first.flash_bytes > 0
        assert api.verify(run, steps=7, **board)[1:] == (True, 7, 2)
        with pytest.raises(GapwalkError, match="another controller"):
            api.verify(other, **board)
        assert api.flash(run, force=True, **board).flashed


def test_autostart_reaches_the_firmware(run):
    assert api.flash(run, target="uno", port="emulated", autostart=True).autostart


def test_a_calibrated_run_is_flashed_with_its_calibration(run):
    motor = api.load_controller(run).body.actuators[0].name
    script = Script(OperatorCommand.REVERSE)
    result = api.calibrate(run, only=[motor], out="mine.toml", operator=script, **BRICK)
    assert result == (Path("mine.toml"), True, True)
    assert [(type(each), each.part) for each in script.questions] == [(api.CheckDirection, motor)] * 2
    assert load_calibration(result.calibration).actuators[motor].reversed
    api.flash(run, operator=script, **BRICK)
    assert script.told(api.CalibrationUsed) == [api.CalibrationUsed(Path("mine.toml").resolve(), given=False)]


def test_a_script_sees_a_sensors_reading(run):
    class Watcher(Script):
        def answer(self, question):
            self.questions.append((question.step, question.read()))
            return OperatorCommand.SKIP

    eye = next(part.name for part in api.load_controller(run).body.sensors if part.kind == "light")
    api.calibrate(run, only=eye, operator=(script := Watcher()), **BRICK)
    [(step, reading)] = script.questions
    assert (step, reading.text) == ("zero", str(reading.raw))


def test_resuming_gives_what_an_unbroken_run_does(run):
    unbroken = api.evolve("e.toml", "unbroken", schedule="2sim,2sim", workers=1)
    shutil.copytree(run, "copy")
    assert api.resume(run, extend="2sim").genome == api.resume("copy", schedule="2sim,2sim").genome == unbroken.genome


def test_a_script_scores_repeats_and_skips_trials(run):
    script = Script(OperatorCommand.REPEAT, 12.5, OperatorCommand.SKIP)
    best = api.resume(run, extend="1robot", measure="typed", operator=script, **BRICK)
    assert script.questions == [api.GiveScore()] * 3
    assert [each.then for each in script.told(api.TrialDropped)] == ["repeat", "skip"]
    assert [(each.score, each.emulated) for each in script.told(api.TrialScored)] == [(12.5, True)]
    assert best.origin.fitness == 12.5


def test_a_filmed_trial_comes_with_its_track(run):
    api.resume(run, extend="1robot", measure="camera", operator=(script := Script()), **BRICK)
    tracks = [each.track for each in script.told(api.TrialScored)]
    seconds = 5 * api.load_controller(run).network.tick_ms / 1000
    assert [track[-1][0] - track[0][0] for track in tracks] == pytest.approx([seconds] * 2)
    assert {len(pose) for track in tracks for pose in track} == {4}


def test_a_single_trial_and_its_repeat_each_wait_for_the_operator(run, monkeypatch):
    script, order = Script(OperatorCommand.REPEAT, 1), []
    script.before_moving = lambda: order.append("may move")
    monkeypatch.setattr(Runner, "start", lambda *all, start=Runner.start: order.append("start") or start(*all))
    api.evaluate(run, "robot", measure="typed", operator=script, **BRICK)
    assert order == ["may move", "start"] * 2


def test_a_question_with_no_operator_stops_the_run_and_is_named(run):
    with pytest.raises(GapwalkError, match="Nobody is there to answer GiveScore"):
        api.resume(run, extend="1robot", measure="typed", **BRICK)
    assert api.resume(run, operator=Script(1, 2)).origin.fitness == 2


@pytest.mark.parametrize("answer", ["12", None, float("nan"), OperatorCommand.GO_ON])
def test_what_is_no_score_is_refused(run, answer):
    with pytest.raises(BadInput, match="is no answer to GiveScore"):
        api.evaluate(run, "robot", measure="typed", operator=Script(answer), **BRICK)


@pytest.mark.parametrize("answer", [2501, 1500.5, "+20", OperatorCommand.REVERSE])
def test_what_is_no_allowed_pulse_never_reaches_a_servo(answer):
    pulses = []
    with pytest.raises(BadInput, match="is no answer to MoveServo"):
        Dialogue(Script(answer), "hip", pulses.append, None).adjust("centre", "", 1500, range(500, 2501))
    assert pulses == [1500]


def test_bad_arguments_are_refused_before_anything_is_written(run):
    with pytest.raises(BadInput, match="operator"):
        api.calibrate(run, **BRICK)
    with pytest.raises(BadInput, match="servo_deg"):
        api.calibrate(run, servo_deg=5, operator=Script(), **BRICK)
    with pytest.raises(BadInput, match="steps"):
        api.verify(run, steps=0, **BRICK)
    assert not Path("calibration.toml").exists()
