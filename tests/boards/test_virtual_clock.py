"""An emulated board's time follows what its host does, and a host that falls silent still stops the robot."""

import time

import pytest

from host.link.protocol import POSE_HOLD_MS, State
from host.support.clock import REAL_TIME, clock_of, wait_for_person
from host.trials.monitor import WATCH_SECONDS
from host.trials.single import run_baked_in
from tests.probe import Probe, Treadmill, probe_controller
from tests.support import flashed, run_until, wait_until

CONTROLLER = probe_controller(Probe(), 0)


@pytest.fixture
def patient(monkeypatch):
    """However busy this computer is, its pauses are no silence."""
    monkeypatch.setattr("host.boards.emulation.server._SILENT_SECONDS", 600)


@pytest.mark.parametrize("target", ["uno", "rcx-brickos", "nxt-nxc"])
def test_a_trial_takes_its_time_on_the_board_and_the_host_never_sleeps(target, patient, monkeypatch):
    with flashed(CONTROLLER, target, Treadmill()) as board, monkeypatch.context() as patch:
        patch.setattr(time, "sleep", pytest.fail)
        clock = clock_of(board.port)
        began = clock.now()
        run_baked_in(board, 50, [], 0)
        assert 0 < clock.now() - began - 50 * CONTROLLER.network.tick_ms / 1000 < 2.5
    assert clock_of(board.port) is REAL_TIME


def test_time_stands_still_for_a_slow_host_and_passes_while_it_waits_for_a_person(patient):
    with flashed(CONTROLLER, "uno") as board:
        began = board.emulator.seconds
        time.sleep(0.1)
        assert board.emulator.seconds == began
        wait_for_person(0.1)
        assert board.emulator.seconds == pytest.approx(began + 0.1, abs=0.005)


def test_a_pose_is_held_for_its_time_and_no_longer(patient):
    with flashed(CONTROLLER, "uno", plant := Treadmill()) as board:
        board.runner().pose(0, 1800)
        board.emulator.clock.sleep(POSE_HOLD_MS / 1000 - 0.1)
        assert plant.moving
        run_until(board.emulator, lambda: not plant.moving, seconds=0.2)


def test_a_host_that_really_falls_silent_stops_the_robot():
    with flashed(CONTROLLER, "uno", plant := Treadmill()) as board:
        runner = board.runner()
        runner.start(1, range(1), 30_000, runner.greeting.controller_id & 0xFFFF, WATCH_SECONDS, 0)
        run_until(board.emulator, lambda: plant.moving)
        wait_until(lambda: not plant.moving)
        assert runner.fetch(0).state == State.HOST_GONE
