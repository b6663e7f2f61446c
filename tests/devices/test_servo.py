"""The controller owns a servo's travel and speed, and the calibration says which pulse gives which angle."""

import numpy as np
import pytest

from host.api import Actuator, Body, NetworkBuilder
from host.cli.prompts import prompt_for
from host.devices.base import Drive
from host.devices.dialogue import Dialogue
from host.hardware.calibration import Calibration, load_calibration
from host.hardware.target import load_target
from host.link.protocol import POSE, Command
from host.support.errors import BadInput
from tests.codegen.c_support import controller_of
from tests.codegen.scripted_board import ScriptedBoard, build_runner, runner_firmware
from tests.support import Log, flashed

MEGA = load_target("mega2560")
BODY = Body(
    actuators=[
        Actuator(name=name, kind="servo", travel_deg=travel, speed_deg_s=200)
        for name, travel in (("hip", 30), ("knee", 45))
    ]
)


def at_both_ends():
    """A controller that holds the hip at its top and the knee at its bottom."""
    net = NetworkBuilder([], tick_ms=20)
    for name, bias in (("hip", 15), ("knee", -15)):
        net.neuron(f"{name}_cell", net.bias(f"{name}_bias", bias, bias))
        net.connect("one", f"{name}_cell", net.weight(f"{name}_weight", 0, 0))
        net.output(name, f"{name}_cell")
    return controller_of(net.build(), BODY)


def read(tmp_path, text):
    (tmp_path / "c.toml").write_text(text)
    return load_calibration(tmp_path / "c.toml")


def hip_of(calibration):
    return calibration.complete(BODY, MEGA).devices(BODY, MEGA).actuators[0]


class Joints:
    commands = (None, None)

    def move(self, actuators, seconds):
        self.commands = actuators

    def sense(self):
        return []

    def put_back(self):
        pass


def test_with_no_calibration_the_emulated_servos_turn_the_controllers_travel():
    with flashed(at_both_ends(), "mega2560", joints := Joints()) as board:
        runner, emulator = board.runner(), board.emulator
        runner.start(1, range(1), 30_000, runner.greeting.controller_id & 0xFFFF, 0, 0)
        emulator.clock.sleep(1)
        assert (np.array(emulator.pulses_us) - 1500) * 180 / 2000 == pytest.approx([30, -45], abs=0.2)
        assert joints.commands == pytest.approx([1, 0], abs=0.005)


@pytest.mark.parametrize(("sweep", "reach", "step"), [(180, 333, 44), (120, 500, 66), (270, 222, 29)])
def test_travel_and_speed_are_the_same_angles_on_every_servo(tmp_path, sweep, reach, step):
    calibration = read(tmp_path, f"format = 2\n[servos]\nus_per_deg = {2000 / sweep}")
    assert hip_of(calibration).drive == Drive(1500, reach, step, 500, 2500)
    assert calibration.warnings(BODY, MEGA) == []


def test_a_safe_end_cuts_one_side_of_one_joint_and_the_user_is_told(tmp_path):
    calibration = read(tmp_path, "format = 2\nactuators.hip.min_us = 1400\nactuators.knee.centre_us = 900")
    hip, knee = calibration.warnings(BODY, MEGA)
    assert "of hip, the travel is cut from 30 to 9 degrees on one side, at min_us = 1400" in hip
    assert "of knee, the travel is cut from 45 to 36 degrees" in knee
    firmware = runner_firmware(at_both_ends(), calibration)
    with ScriptedBoard(firmware, build_runner(firmware, tmp_path)) as board:
        board.ask(Command.POSE, POSE.pack(0, 1000))
        board.wait(1000)
        assert board.driven == {0: 1400}
        board.start(ticks=1000)
        board.wait(2000)
        assert board.driven == {0: 1833, 1: 500}


@pytest.mark.parametrize(
    ("text", "drive", "says"),
    [
        ("format = 1\nactuators.hip = { range_us = 333, speed_us_per_s = 2200 }", (1500, 333, 44), None),
        ("format = 1\nactuators.hip = { range_us = 333, speed_us_per_s = 1500 }", (1500, 333, 30), "1500 replaces"),
        ("format = 1\nactuators.hip = { centre_us = 1400, reversed = true }", (1400, -300, 60), "is 27 degrees"),
        ("low_battery_mv = 6000", (1500, 300, 60), "is 27 degrees"),
    ],
)
def test_a_calibration_of_format_1_gives_the_pulses_that_it_gave_and_says_what_that_costs(tmp_path, text, drive, says):
    calibration = read(tmp_path, text)
    assert hip_of(calibration).drive[:3] == drive
    about_hip = " ".join(each for each in calibration.warnings(BODY, MEGA) if "hip" in each)
    assert says in about_hip if says else not about_hip


@pytest.mark.parametrize("keys", ["min_us = 1600", "max_us = 0", "us_per_deg = 0", "us_per_deg = 180"])
def test_impossible_keys_are_refused(tmp_path, keys):
    with pytest.raises(BadInput, match=keys.split()[0]):
        hip_of(read(tmp_path, f"format = 2\n[actuators.hip]\n{keys}"))


class Typist(Log):
    """Replies as if at a terminal, and keeps the pulses that the servo is sent."""

    def __init__(self, *replies):
        super().__init__()
        self.replies, self.pulses = list(replies), []

    def answer(self, question):
        return prompt_for(question).parse(self.replies.pop(0))

    def calibrate(self, servo):
        servo.setup = servo.calibrate(Dialogue(self, servo.name, self.pulses.append, None))


@pytest.mark.parametrize(
    ("answers", "reach", "ends", "is_cut"),
    [
        (["", "", ""], 333, (1167, 1833), False),
        (["", "", "+100", ""], 333, (1267, 1833), True),
        (["", "-100", "end", ""], 333, (1167, 1733), True),
        (["", "r", "+100", "end", ""], -333, (1267, 1833), True),
        (["", "1722", "", ""], 222, (1278, 1722), False),
        (["+100", "1600", "", "1100", "", ""], -500, (1100, 2100), False),
    ],
)
def test_calibrating_one_end_leaves_the_other_unless_it_corrects_the_scale(answers, reach, ends, is_cut):
    hip, typist = hip_of(Calibration()), Typist(*answers)
    typist.calibrate(hip)
    assert typist.replies == []
    assert (hip.drive.reach_us, (hip.drive.shortest_us, hip.drive.longest_us)) == (reach, ends)
    assert bool(hip.shortfalls) == is_cut
    assert typist.count("both sides") == (abs(reach) != 333)


def test_calibrating_again_frees_a_servo_from_a_fixed_range_and_speed(tmp_path):
    hip = hip_of(read(tmp_path, "format = 1\nactuators.hip = { range_us = 222, speed_us_per_s = 1500 }"))
    typist = Typist("", "", "")
    typist.calibrate(hip)
    assert typist.pulses == [1500, 1722, 1278]
    assert hip.saved() == {"pin": "22", "centre_us": 1500, "reversed": False, "us_per_deg": 7.4}
