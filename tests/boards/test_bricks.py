"""The rover on each emulated brick."""

import json
import math
import shutil
import subprocess
import sys

import pytest

from host.boards.build import build
from host.boards.emulation.launch import launch
from host.boards.emulation.robot import emulated_robot
from host.boards.verify import verify
from host.body.description import Variable
from host.codegen.firmware import generate
from host.hardware.calibration import Calibration
from host.hardware.target import load_target
from host.link import protocol
from host.link.slots import Slots
from host.network.arithmetic import ONE
from host.network.reference import Reference
from host.robots.rover.robot import Rover
from host.runs.controllers import load_controller
from host.runs.history import open_history
from host.trials.single import run_baked_in
from tests.boards.rcx.link_meter import measure
from tests.codegen.c_support import controller_of, modular_network
from tests.probe import Probe, Treadmill, probe_controller
from tests.support import emulating, flashed, parameter_sets, random_controller, run_until, served
from tests.support import gapwalk_in_process as gapwalk

BRICKS = ["rcx-lejos", "nxt-lejos", "rcx-brickos", "nxt-nxc"]
TICKS = 260
GATED_SEED = 1


@pytest.fixture
def short_idleness(monkeypatch):
    monkeypatch.setattr(protocol, "IDLE_EXIT_MS", 20_000)


class Script:
    """Black under each sensor in turn, and two bumps. It keeps the motors' commands."""

    def __init__(self):
        self.ms, self.commands = 0, {}

    @staticmethod
    def levels(tick):
        return [float(tick % 40 < 30), float(tick % 70 < 55), float(tick in (20, 140))]

    def move(self, actuators, seconds):
        # The C runner holds the motors still for a beat before its first tick.
        if None not in actuators and (self.ms or set(actuators) != {0.5}):
            if self.ms % 150 < 75:  # the RCX's commands come a little early or late
                self.commands[self.ms // 150] = actuators
            self.ms += round(1000 * seconds)

    def sense(self):
        # The light leads the tick a little. The bump is over before the tick that counts it.
        tick = (self.ms + 149) // 150
        return [*self.levels(tick)[:2], self.levels(tick)[2] * (15 < self.ms % 150 < 60)]

    def put_back(self):
        pass


def by_the_papers_rule(controller):
    """Each step's powers, from -50 to 50, and the trial's fitness."""
    reference, powers, total, last_bump = Reference(controller.network, controller.parameters), [], 0.0, -math.inf
    for tick in range(TICKS):
        light_left, light_right, bumped = Script.levels(tick)
        left, right = (100 * out / ONE for out in reference.step([ONE * (1 - light_left), ONE * (1 - light_right)]))
        powers.append((left, right))
        if left < 0 and right < 0:
            total -= math.sqrt(left * right)
        elif left > 0 and right > 0 and tick - last_bump > 100:
            total += math.sqrt(left * right)
        if bumped:
            total, last_bump = total - 50, tick
    return powers, max(total, 0)


@pytest.mark.parametrize("target", BRICKS)
def test_an_evolved_rover_equals_the_reference_and_counts_the_papers_fitness(target, rover_run):
    controller, script = load_controller(rover_run), Script()
    calibration = Calibration(
        actuators={"left": {"pin": "B", "reversed": True}},
        sensors={"light_left": {"zero": 300, "full": 600}, "light_right": {"zero": 700, "full": 200}},
    )
    with flashed(controller, target, script, calibration) as board:
        verify(board, controller, 60)
        counters = run_baked_in(board, TICKS, controller.body.counters, 0)
    powers, fitness = by_the_papers_rule(controller)
    assert counters["bumps"] == 2
    assert fitness > 100
    assert Rover().fitness(counters) == pytest.approx(fitness, abs=TICKS * 100 / ONE)
    for tick, pair in enumerate(powers):
        assert [100 * command - 50 for command in script.commands[tick]] == pytest.approx(pair, abs=50 / 16 + 0.1)


@pytest.mark.nbc
@pytest.mark.parametrize("target", BRICKS)
def test_extreme_genomes_equal_the_reference(target):
    robot = Rover()
    lowest, *_, mixed = map(tuple, parameter_sets(robot.network, 4).tolist())
    controller = random_controller(robot, "rover").model_copy(update={"parameters": mixed})
    with flashed(controller, target) as board:
        verify(board, controller, 30)
        Slots(board.runner(), board.limits.request_bytes).place([lowest], range(1), ())
        reference = Reference(robot.network, lowest)
        for number, inputs in enumerate([(0, 0), (ONE, -ONE), (-ONE, ONE), (ONE, ONE)] * 5):
            assert list(board.runner().step(0, number, inputs, 2)) == reference.step(inputs)


def test_gates_and_leaks_equal_the_reference_in_java():
    controller = controller_of(modular_network(GATED_SEED))
    with flashed(controller, "nxt-lejos") as board:
        verify(board, controller, 60)


def test_an_interleaved_run_completes(tmp_path):
    experiment = tmp_path / "short.toml"
    experiment.write_text(gapwalk("init", "rover").stdout.replace("robot_ticks = 300", "robot_ticks = 20"))
    board = ("--target", "rcx-brickos", "--port", "emulated")
    done = gapwalk("evolve", experiment, "--out", tmp_path / "run", "--schedule", "2x(3sim,1robot)", *board)
    assert done.stderr.count("Flashing") == 1
    with open_history(tmp_path / "run") as history:
        trials = list(history.trials())
    assert [trial.generation for trial in trials] == [3] * 20 + [7] * 20
    assert all(trial.emulated and trial.counters["ticks"] == 20 for trial in trials)
    assert any(trial.fitness > 0 for trial in trials)


@pytest.mark.parametrize("target", BRICKS)
def test_after_a_flash_the_button_starts_the_controller(target, short_idleness):
    treadmill = Treadmill()
    with flashed(probe_controller(Probe(), 0), target, treadmill) as board:
        board.close()
        board.emulator.press_button()
        run_until(board.emulator, lambda: treadmill.moving)


@pytest.mark.parametrize("target", BRICKS)
def test_a_brick_is_told_when_its_results_are_stored_and_is_started_again_after_it_has_left(target, short_idleness):
    controller = probe_controller(Probe(), 0)
    with flashed(controller, target, Treadmill()) as board:
        program = getattr(board.emulator, "firmware", board.emulator).program
        run_baked_in(board, 5, controller.body.counters, 0)
        run_until(board.emulator, lambda: not program.running, seconds=21)
        assert run_baked_in(board, 5, controller.body.counters, 0)["ticks"] == 5


@pytest.mark.parametrize("target", ["rcx-brickos", "nxt-nxc"])
def test_an_uncalibrated_light_sensor_has_a_real_ones_small_range_and_still_tells_black_from_white(target):
    class Floor(Treadmill):
        def sense(self):
            return [0.0, 1.0, 0.0]

    controller = random_controller(Rover(), "rover")
    seen = [Variable(name=f"seen_{side}", rule=f"light_{side}") for side in ("left", "right")]
    body = controller.body.model_copy(update={"after": tuple(seen), "counters": ("seen_left", "seen_right")})
    with flashed(controller.model_copy(update={"body": body}), target, Floor()) as board:
        _, (black, white, _) = board.runner().sense()
        counters = run_baked_in(board, 2, body.counters, 0)
    assert 200 < black < white < black + 250
    assert (counters["seen_left"], counters["seen_right"]) == (0, ONE)


def test_the_rcx_spends_under_a_tenth_of_a_generation_on_the_link():
    link_seconds, trial_seconds, _ = measure("rcx-lejos", generations=1, ticks=20)
    assert 0 < link_seconds < trial_seconds / 10


def test_a_board_that_another_process_serves_is_flashed_and_runs_a_trial(rover_run):
    with served("--target", "rcx-brickos") as port:
        board = ("--target", "rcx-brickos", "--port", port)
        subprocess.run([sys.executable, "-m", "host.flash", rover_run, *board], check=True, capture_output=True)
        trial = json.loads(gapwalk("trial", *board, "--ticks", 20, "--json").stdout)
    assert (trial["counters"]["ticks"], trial["emulated"]) == (20, True)


def test_the_real_dll_downloads_to_the_emulated_rcx(rover_run, tmp_path):
    assert shutil.which("dll"), "Install brickos."
    controller, target = load_controller(rover_run), load_target("rcx-brickos")
    image = build(generate(controller, target), tmp_path, emulated=True)
    with emulating("rcx-brickos") as port:
        subprocess.run(["dll", f"--tty={port}", "--execute", image.path], check=True, timeout=120)
        gapwalk("verify", rover_run, "--target", "rcx-brickos", "--port", port, "--steps", 10)


@pytest.mark.parametrize(
    ("held", "wanted"),
    [("nxt-nxc", "nxt-lejos"), ("nxt-lejos", "nxt-nxc"), ("rcx-lejos", "rcx-brickos"), ("rcx-brickos", "rcx-lejos")],
)
def test_another_firmware_is_kept_and_its_target_is_named(held, wanted, rover_run):
    target = load_target(held)
    with launch(target, emulated_robot(target, Rover.body, Calibration(), None)) as brick:
        assert held in gapwalk("flash", rover_run, "--target", wanted, "--port", brick.port, expect=1).stderr
