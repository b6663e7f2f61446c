"""What an owner does with bus servos: naming them, checking them, calibrating them by hand, and reading a report."""

import os
import signal
from unittest import mock

import numpy as np
import pytest
from scservo_sdk import ERRBIT_OVERELE

from host import api
from host.boards.bus_check import examine_bus
from host.boards.calibrator import Calibrator
from host.body.controller import read_controller
from host.codegen.firmware import generate
from host.devices.bus.family import families
from host.experiments.experiment import load_experiment
from host.hardware.calibration import Calibration, load_calibration
from host.hardware.target import load_target
from host.link.protocol import Condition
from host.operator.questions import OperatorCommand
from host.recordings.tick_table import read_recording
from host.report.joints import joint_sections
from host.robots.catalog import load_robot
from host.support.errors import BadInput, GapwalkError
from host.trials.single import run_baked_in
from tests.bus.support import JOINTS, swaying, tapped
from tests.support import ROOT, Log, flashed, later, run_until, sample_run
from tests.support import gapwalk_in_process as gapwalk


def findings(board):
    return {text.partition(".")[0]: state for _, state, text in examine_bus(board, board.firmware)}


@pytest.mark.parametrize(("target", "family"), [("linux", "sts"), ("mega2560", "lx16a")])
def test_doctor_lists_the_ids_that_answer_and_those_that_are_missing_or_doubled(target, family):
    with tapped(target, family) as board:
        servos = board.bus.servos
        servos["joint3"].id, servos["joint3"].position, servos["joint4"].id = 1, 300, 200
        servos["joint9"].temperature_c = 80
        answering = ", ".join(map(str, [1, 2, *range(5, 19), 200]))
        assert findings(board) == {
            f"These ids answer (emulated): {answering}": "ok",
            "Missing: 3 (joint3), 4 (joint4)": "problem",
            "Doubled: 1": "problem",
            "No joint has these ids: 200": "note",
            "The servo of joint9, id 9, has overheated": "problem",
        }
        assert not any(each.has_torque for each in servos.values())


class Hands(Log):
    """Turns a limp servo to each of these angles in turn. None skips the step."""

    def __init__(self, board, name, degrees):
        super().__init__()
        self._board, self._servo, self._degrees = board, board.bus.servos[name], iter(degrees)

    def answer(self, question):
        assert not any(each.has_torque for each in self._board.bus.servos.values())
        if (degrees := next(self._degrees)) is None:
            return OperatorCommand.SKIP
        self._servo.position = round(degrees * 4096 / 360)
        self._board.emulator.clock.sleep(0.1)
        return OperatorCommand.GO_ON


def test_a_joint_is_calibrated_by_hand_and_can_then_be_posed_by_the_same_numbers(tmp_path):
    path, calibration = tmp_path / "calibration.toml", Calibration(bus={"family": "sts"})
    with tapped("linux", "sts") as board:
        board.operator = Hands(board, "joint3", [90, 91, 350, 70, 80, 70, 135])
        Calibrator(board, swaying(), calibration, path, {}).run(["joint3"])
        assert [board.operator.count(each) for each in ("hardly turned", "starts again", "one side of the")] == [
            1,
            1,
            1,
        ]
        assert board.operator.count("cut from 30 to 20 degrees") == 1
        saved = load_calibration(path)
        assert (saved.bus.family, saved.actuators["joint18"].pin) == ("sts", "ID18")
        measured = {"pin": "ID3", "centre_us": 1000, "reversed": True, "min_us": 889, "max_us": 1250}
        assert saved.actuators["joint3"].model_dump(exclude_none=True) == measured
        runner = board.runner()
        runner.pose(2, 500)
        run_until(board.emulator, lambda: runner.angle_us(2) == 889)
        assert [name for name, each in board.bus.servos.items() if each.has_torque] == ["joint3"]


@pytest.mark.parametrize(
    ("measured", "limits"),
    [([1510, None], (1400, 1600)), ([1510, 1700, None], (1400, 1700)), ([1650, None], (1400, None))],
)
def test_an_end_that_is_skipped_keeps_its_limit_while_that_is_on_its_side_of_the_middle(measured, limits):
    calibration = Calibration(bus={"family": "sts"}, servos={"min_us": 1400, "max_us": 1600})
    [servo] = calibration.devices(swaying(JOINTS[:1]).body, load_target("linux")).actuators
    setup = servo.calibrate(mock.Mock(measure=mock.Mock(side_effect=measured)))
    assert (setup.centre_us, setup.min_us, setup.max_us) == (measured[0], *limits)


def test_servo_deg_is_for_the_hobby_servos_of_a_robot_whose_bus_servos_have_a_known_scale(tmp_path):
    path, controller = tmp_path / "calibration.toml", swaying(JOINTS[:2])
    calibration = Calibration(bus={"family": "sts"}, actuators={"joint1": {"pin": "CH0"}})
    board = mock.Mock(target=load_target("linux"), operator=Log())
    with mock.patch.object(Calibrator, "lead"):
        Calibrator(board, controller, calibration, path, {}).run([], servo_deg=270)
    hobby, on_bus = generate(controller, board.target, load_calibration(path)).devices.actuators
    assert (hobby.setup.us_per_deg, on_bus.setup.us_per_deg) == (7.407, None)
    assert board.operator.count("does not apply to joint2") == 1


def test_a_reply_with_stuffed_bytes_is_read():
    with tapped("linux", "dynamixel2") as board:
        servo = board.bus.servos["joint1"]
        servo.registers[126:129], servo.position = b"\xff\xff\xfd", 1024  # a load of -1, and a speed of -3
        run_until(board.emulator, lambda: board.runner().angle_us(0) == 1000)


def test_a_feetech_that_draws_too_much_current_counts_as_overloaded():
    with tapped("linux", "sts") as board:
        board.bus.servos["joint2"].other_errors = ERRBIT_OVERELE
        with pytest.raises(GapwalkError, match="joint2, id 2, reports an overload"):
            run_baked_in(board, 10, (), 0)


def test_dynamixels_that_all_complain_of_their_voltage_are_still_asked_how_hot_they_are():
    with tapped("linux", "dynamixel2") as board:
        for servo in board.bus.servos.values():
            servo.other_errors = 0x01
        later(board.emulator, 0.2, lambda: setattr(board.bus.servos["joint5"], "temperature_c", 66))
        with pytest.raises(GapwalkError, match="joint5, id 5, has overheated"):
            run_baked_in(board, 60, (), 0)


def test_a_joint_outside_its_servos_range_is_not_thrown_into_it():
    with tapped("linux", "lx16a") as board:
        board.bus.servos["joint2"].position = -60
        run_until(board.emulator, lambda: board.runner().servo(1).condition == Condition.OUT_OF_RANGE)
        with pytest.raises(GapwalkError, match="joint2, id 2, lies outside"):
            run_baked_in(board, 10, (), 0)
        assert board.bus.servos["joint2"].largest_jump == 0


def test_a_killed_runner_and_a_missed_release_leave_no_torque():
    with tapped("linux", "sts") as board:
        servo, lockstep = board.bus.servos["joint1"], board.emulator._lockstep
        lockstep.messages = lambda: ""  # or the emulator would stop at the guard's
        servo.has_torque = True
        run_until(board.emulator, lambda: not servo.has_torque)
        board.runner().pose(0, 1500)
        run_until(board.emulator, lambda: servo.has_torque)
        [runner] = set(lockstep.kernel.processes.values()) - {lockstep.process.pid}
        os.kill(runner, signal.SIGKILL)
        run_until(board.emulator, lambda: not servo.has_torque, 0.2)


def test_a_stored_run_takes_bus_servos_and_its_report_finds_the_dead_one(tmp_path):
    run, path = sample_run("driven", tmp_path), tmp_path / "trial.csv"
    (tmp_path / "calibration.toml").write_text('format = 2\n[bus]\nfamily = "SCS"\n')
    gapwalk("trial", run, "--target", "linux", "--port", "emulated", "--ticks", 60, "--record", path)
    assert ",front_left_hip,front_left_hip_angle,front_left_hip_load,front_left_knee," in path.read_text()
    assert "recorded outputs at all 60 ticks" in gapwalk("replay", run, "--inputs", path).stderr
    controller = read_controller(run / "best.json")
    recording = read_recording(path, controller.body.signals(controller.network))
    [section] = joint_sections(recording, controller, load_robot(controller.robot), 60)
    name, _, _, load, simulated_load = section.tables[0][1]
    assert (name, load) == ("rear_left_knee", "0%") and simulated_load != "0%"
    [alone] = joint_sections(recording, controller, None, 60)
    assert alone.tables[0][1][0::2] == ["rear_left_knee", "", ""]


def test_a_servos_name_is_all_that_a_model_robot_needs_to_be_driven(tmp_path):
    sizes = ("--legs", 4, "--body-mm", "240x160", "--segments-mm", "70,80", "--stance", "upright", "--mass-kg", 1.4)
    gapwalk("init", *sizes, "--servo", "sts3215", "--out", tmp_path / "dog.toml")
    checked = gapwalk("doctor", "--target", "linux", "--port", "emulated", "--robot", tmp_path / "dog.toml")
    assert "1, 2, 3, 4, 5, 6, 7, 8." in checked.stdout
    experiment = load_experiment(tmp_path / "dog.toml")
    robot = load_robot(experiment.robot)
    [parameters] = robot.decode(np.zeros((1, robot.genes.count))).tolist()  # the textbook's gait
    with api.connect(experiment.controller(robot, parameters), target="linux", port="emulated") as dog:
        assert dog._board.emulated_robot.bus
        dog.drive(forward=1, seconds=2)
        assert dog.pose.x > 0.15 and abs(dog.pose.y) < 0.1  # which a fall is not
        dog._board.emulated_robot.bus.servos.pop("rear_left_knee")
        with pytest.raises(GapwalkError, match="stopped, since the servo of rear_left_knee, id 6, does not answer"):
            dog.drive(forward=1, seconds=1)


def test_hobby_servos_can_share_a_robot_with_the_bus_whose_pins_no_part_gets():
    calibration = Calibration(bus={"family": "sts"}, actuators={"joint1": {"pin": "22"}, "joint3": {"pin": "id 1"}})
    with flashed(swaying(JOINTS[:3]), "mega2560", calibration=calibration) as board:
        bus = board.emulated_robot.bus
        assert {name: each.id for name, each in bus.servos.items()} == {"joint2": 2, "joint3": 1}
        seen = []
        later(board.emulator, 1, lambda: seen.extend([*board.emulator.pulses_us, bus.goal_us("joint2")]))
        run_baked_in(board, 60, (), 0)
        assert seen[0] > 1600 and (seen[0] - 1500) / (seen[1] - 1500) == pytest.approx(2, rel=0.05)


STS = {"family": "sts"}


@pytest.mark.parametrize(
    ("target", "keys", "message"),
    [
        ("uno", {"bus": STS}, "uno has no serial port to spare"),
        ("servo2040", {"bus": STS}, "no serial port to spare"),
        ("nxt-nxc", {"bus": STS}, "no serial port to spare"),
        ("linux", {"bus": {}}, "needs one family"),
        ("linux", {"actuators": {"joint1": {"pin": "ID1"}}}, r"Add \[bus\]"),
        ("linux", {"bus": STS, "actuators": {name: {"pin": "ID4"} for name in JOINTS[:2]}}, "ID4 is used twice"),
        ("linux", {"bus": STS, "actuators": {"joint1": {"pin": "ID254"}}}, "ID0 to ID252"),
        ("linux", {"bus": STS, "actuators": {name: {"pin": f"CH{name[5:]}"} for name in JOINTS}}, "no servo is on it"),
        ("linux", {"bus": {"family": "dynamixel2", "baud": 57_600}}, "18 servos need 2.*higher rate"),
        ("linux", {"bus": STS | {"port": '/dev/"); f("'}}, "give a port such as"),
        ("mega2560", {"bus": STS | {"baud": 3_000_000}}, "cannot make 3,000,000 baud"),
        ("mega2560", {"bus": STS | {"port": "Serial"}}, "one of Serial1, Serial2, Serial3"),
        ("mega2560", {"bus": STS | {"tx_pin": 5}}, "fixed pins"),
        ("sketch", {"bus": STS, "actuators": {"joint1": {"pin": "18"}}}, "used twice, for the servo bus"),
        ("sketch:esp8266:esp8266:d1_mini", {"bus": STS}, "no serial port to spare"),
        ("esp32", {"bus": STS, "actuators": {"joint1": {"pin": 27}}}, "used twice, for the servo bus"),
        ("pico", {"bus": STS | {"tx_pin": 2}}, "Serial1 of the Pico cannot have 2 as its tx_pin.* 0, 12, 16, 28,"),
        ("sketch:rp2040:rp2040:rpipico2", {"bus": STS | {"tx_pin": "GP2", "rx_pin": 5}}, "5 as its rx_pin.* 1, 3, 13,"),
        ("linux", {"bus": STS, "actuators": {"joint1": {"pin": 3}}}, 'write "ID3"'),
        ("linux", {"bus": STS, "servos": {"us_per_deg": 11.1}}, "every Feetech STS turns 360"),
        ("esp32", {"bus": STS | {"tx_pin": 10, "rx_pin": 18}}, r"the servo bus \(TX\) cannot be on pin 10"),
    ],
)
def test_a_bus_that_cannot_work_is_refused_with_the_reason(target, keys, message):
    with pytest.raises(BadInput, match=message):
        generate(swaying(), load_target(target), Calibration(**keys))


def test_the_manual_has_each_familys_figures():
    page = (ROOT / "docs/bus-servos.md").read_text()
    for name, family in families().items():
        assert f"| `{name}` | {family.title} | {family.sweep_deg}° | {family.baud:,} |" in page
