"""Helpers that tests of several packages share."""

import io
import shutil
import subprocess
import sys
import time
from contextlib import chdir, contextmanager
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import typer

from host import cli
from host.boards.board import open_board
from host.boards.emulation.robot import emulated_robot
from host.boards.emulation.server import STEP_SECONDS
from host.body.controller import Controller
from host.codegen.firmware import generate
from host.hardware.calibration import Calibration
from host.hardware.target import load_target
from host.operator.base import Operator
from host.workflows.emulation import emulate

ROOT = Path(__file__).parent.parent


class Log(Operator):
    """An operator who keeps what it is told."""

    def __init__(self):
        self.lines = []

    def tell(self, event):
        self.lines.append(str(event))

    def count(self, words):
        return sum(words in line for line in self.lines)


def gapwalk(*arguments, expect=0, **options):
    """Run the command as a user does."""
    command = [sys.executable, "-m", "host", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, **{"timeout": 300, **options})
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == expect, done.stdout + done.stderr
    return done


def gapwalk_in_process(*arguments, expect=0, input="", cwd="."):
    """Like `gapwalk`, without the second or two that a new interpreter needs for its imports."""
    argv = ["gapwalk", *map(str, arguments)]
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    streams = mock.patch.multiple(sys, argv=argv, stdin=io.StringIO(input), stdout=out, stderr=err)
    with streams, chdir(cwd), pytest.raises(SystemExit) as ended:
        cli.main()
    done = subprocess.CompletedProcess(
        argv, ended.value.code, *(each.buffer.getvalue().decode() for each in (out, err))
    )
    assert done.returncode == expect, done.stdout + done.stderr
    return done


def sample_run(preset, folder):
    """A copy, in this folder, of the preset's run in tests/samples."""
    return shutil.copytree(ROOT / "tests/samples" / preset, folder / preset)


def parse_command(arguments):
    """Check a command's options and arguments, without running it."""
    name, *rest = arguments
    typer.main.get_command(cli.gapwalk_app()).commands[name].make_context(name, rest)


def parameter_sets(network, count, seed=0):
    """All lowest, all highest, then in turn a random set and a random mix of the two extremes."""
    rng = np.random.default_rng(seed)
    low, high = np.array([(parameter.low, parameter.high) for parameter in network.parameters]).T
    sets = [low, high]
    while len(sets) < count:
        sets += [rng.integers(low, high + 1), np.where(rng.random(len(low)) < 0.5, low, high)]
    return np.array(sets[:count], dtype=np.int16)


def random_controller(robot, kind, seed=0):
    parameters = parameter_sets(robot.network, 3, seed)[2].tolist()
    return Controller(name=kind, robot={"kind": kind}, parameters=parameters, network=robot.network, body=robot.body)


@contextmanager
def flashed(controller, target_name, plant=None, calibration=None, operator=None):
    """An emulated board with the controller on it."""
    target, calibration = load_target(target_name), calibration or Calibration()
    emulated = emulated_robot(target, controller.body, calibration, plant)
    with open_board(target, "emulated", lambda: emulated, operator or Operator()) as board:
        board.flash(generate(controller, target, calibration))
        yield board


def emulating(target, robot=None):
    """The port of an emulated board that outlives each command, in this process and so in virtual time."""
    return emulate(target, robot and str(robot), calibration=None, physics=False, damage=0, seed=0, operator=Operator())


@contextmanager
def served(*arguments):
    """The port of `gapwalk emulate`, in a process of its own."""
    with subprocess.Popen([sys.executable, "-m", "host", "emulate", *arguments], stdout=subprocess.PIPE) as process:
        try:
            yield process.stdout.readline().decode().strip()
        finally:
            process.terminate()


def run_until(emulator, condition, seconds=5):
    """Let the emulated board run until the condition holds, for at most this much of its own time."""
    deadline = emulator.clock.now() + seconds
    while not condition():
        assert emulator.clock.now() < deadline, "It never happened."
        emulator.clock.sleep(STEP_SECONDS)


def later(emulator, seconds, action):
    """Call `action` once the emulated board has run for this long."""
    step, steps_left = emulator.step, round(seconds / STEP_SECONDS)

    def counted_step():
        nonlocal steps_left
        step()
        steps_left -= 1
        if steps_left < 0:
            emulator.step = step
            action()

    emulator.step = counted_step


def wait_until(condition):
    """Wait in real time, for another process or thread. The limit only ends a hang."""
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
