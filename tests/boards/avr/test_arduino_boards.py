"""The real images in simavr."""

import contextlib
import json

import pytest

from host.boards.avr.chip import Bus
from host.boards.verify import verify
from host.hardware.calibration import Calibration
from host.link import protocol
from host.network.arithmetic import ONE
from host.network.reference import Reference
from host.robots.walker.robot import Walker
from host.runs.controllers import load_controller
from host.support.errors import GapwalkError
from host.trials.single import run_baked_in
from tests.probe import Probe, probe_controller
from tests.robots.walker.wander import unscripted
from tests.support import emulating, flashed, parameter_sets, random_controller
from tests.support import gapwalk_in_process as gapwalk

BOARDS = ["mega2560", "uno-pca9685"]


class Scene:
    """A plant whose sensors the test sets."""

    def __init__(self):
        self.levels = [0.0] * 8

    def move(self, actuators, seconds):
        pass

    def sense(self):
        return self.levels

    def put_back(self):
        pass


@pytest.mark.parametrize(("target", "legs"), [("mega2560", 6), ("uno-pca9685", 8)])
def test_extreme_and_random_genomes_equal_the_reference(target, legs):
    robot = Walker(legs=legs)
    controller = random_controller(robot, "walker")
    with flashed(controller, target) as board:
        verify(board, controller, 30)
        runner = board.runner()
        for parameters in parameter_sets(robot.network, 4).tolist():
            for index, value in enumerate(parameters):
                runner.load(0, index.to_bytes(2, "little") + b"\1" + value.to_bytes(2, "little", signed=True))
            reference = Reference(robot.network, parameters)
            for number, inputs in enumerate([(0, 0, 0), (ONE, -ONE, ONE), (-ONE, ONE, 0)] * 5):
                assert list(runner.step(0, number, inputs, 2 * legs)) == reference.step(inputs)


@pytest.mark.parametrize("target", BOARDS)
def test_sixteen_pulses_follow_the_outputs_within_each_calibrated_range(target):
    robot = Walker()
    # With no weights, each neuron rests at its threshold: swing is near one, and lift near zero.
    parameters = [min(max(0, each.low), each.high) for each in robot.network.parameters]
    for neuron, end in zip(robot.network.outputs[:2], ("high", "low"), strict=True):
        bias = robot.network.neurons[neuron.neuron].bias
        parameters[bias] = getattr(robot.network.parameters[bias], end)
    controller = random_controller(robot, "walker").model_copy(update={"parameters": tuple(parameters)})
    setups = [{"centre_us": 1300 + 25 * i, "range_us": 200 + 10 * i, "reversed": i % 3 == 0} for i in range(16)]
    calibration = Calibration(actuators=dict(zip(robot.network.output_names, setups, strict=True)))
    reference = Reference(robot.network, parameters)
    outputs = [reference.step((0, 0, 0)) for _ in range(100)][-1]
    expected = [
        setup["centre_us"] + setup["range_us"] * (2 * output / ONE - 1) * (-1 if setup["reversed"] else 1)
        for setup, output in zip(setups, outputs, strict=True)
    ]
    with flashed(controller, target, Scene(), calibration) as board:
        runner, emulator = board.runner(), board.emulator
        assert not any(emulator.pulses_us)
        runner.start(1, range(1), protocol.MAX_TICKS, runner.greeting.controller_id & 0xFFFF, 0, 0)
        emulator.clock.sleep(12)
        assert emulator.pulses_us == pytest.approx(expected, abs=6)  # a PCA9685 counts in 4.9 us


def test_an_obstacle_changes_the_gait_and_the_counters(octopod_run):
    controller, scene = unscripted(load_controller(octopod_run)), Scene()
    with flashed(controller, "mega2560", scene) as board:
        verify(board, controller, 50)
        trials = []
        for sensor in (None, "ir_front_left", "bumper_left"):
            scene.levels = [float(each.name == sensor) for each in controller.body.sensors]
            trials.append(run_baked_in(board, 100, controller.body.counters, 0))
    clear, near, bumped = trials
    # Progress is counted from the leg commands, so it grows only if the legs do what each situation needs.
    for counters, scenario in ((clear, "forward"), (near, "turn_right"), (bumped, "backward")):
        assert counters[f"{scenario}_ticks"] == 100
        assert Walker().fitness(counters) > 0.2
        assert counters["missed_deadlines"] == 0
    assert (clear["near_ticks"], near["near_ticks"], clear["bumps"], bumped["bumps"]) == (0, 100, 0, 1)


def test_the_uno_notices_that_its_servo_driver_lost_power():
    controller = random_controller(Walker(), "walker")
    with flashed(controller, "uno-pca9685", Scene()) as board:
        dips = [board.emulator.dip_servo_power]
        watch = board.operator.watch

        def dip_once(trial, counters, left):
            if counters.get("ticks") and dips:
                dips.pop()()
            return watch(trial, counters, left)

        board.operator.watch = dip_once
        with pytest.raises(GapwalkError, match="servo driver restarted or does not answer"):
            run_baked_in(board, 3000, controller.body.counters, 0)
        assert run_baked_in(board, 10, controller.body.counters, 0)["ticks"] == 10


@pytest.mark.parametrize("fault", [Bus.UNANSWERED, Bus.STUCK], ids=lambda fault: fault.name)
def test_the_uno_reports_a_failed_bus_and_recovers(fault):
    controller = random_controller(Walker(), "walker")
    with flashed(controller, "uno-pca9685", Scene()) as board:
        board.emulator.set_servo_bus(fault)
        with pytest.raises(GapwalkError, match="servo driver restarted or does not answer"):
            run_baked_in(board, 10, controller.body.counters, 0)
        with pytest.raises(GapwalkError, match=r"No servo can move.*address"):
            board.runner().pose(0, 1500)
        board.emulator.set_servo_bus(Bus.WORKING)
        with contextlib.suppress(GapwalkError):  # the last failure may be reported only now
            run_baked_in(board, 1, controller.body.counters, 0)
        assert run_baked_in(board, 10, controller.body.counters, 0)["ticks"] == 10


@pytest.mark.avrdude
def test_avrdude_flashes_an_uno_through_its_bootloader():
    with flashed(controller := probe_controller(Probe(), 0), "uno") as board:
        verify(board, controller, 5)


@pytest.mark.avrdude
def test_flash_verify_and_trial_on_a_board_that_outlives_each_command(octopod_run, tmp_path):
    other = tmp_path / "other.json"
    random_controller(Walker(), "walker").save(other)
    with emulating("mega2560") as port:
        board = ("--target", "mega2560", "--port", port)
        assert "Flashing" in gapwalk("flash", octopod_run, *board).stderr
        assert "Flashing" not in gapwalk("flash", octopod_run, *board).stderr
        assert len(gapwalk("verify", octopod_run, *board, "--trace").stderr.splitlines()) > 100
        refusal = gapwalk("verify", other, *board, expect=1).stderr
        assert "At step 0, signal left1_" in refusal
        assert "another controller" in refusal
        trial = json.loads(gapwalk("trial", *board, "--ticks", 20, "--json").stdout)
        assert (trial["counters"]["ticks"], trial["emulated"]) == (20, True)
