"""What every board promises, on its real image or its generated program."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from host.boards.emulation.faults import FaultyWire
from host.experiments.trial_settings import TrialSettings
from host.hardware.target import load_target, target_names
from host.link import protocol
from host.link.protocol import Command, State, Status
from host.operator.questions import OperatorCommand
from host.support.errors import GapwalkError
from host.trials.monitor import new_token
from host.trials.runner import PendingTrials, TrialRunner
from host.trials.scoring import Scorer
from tests.probe import WITH_BATTERY, Probe, draw, probe_board
from tests.support import Log, later, run_until
from tests.trials.soak import soak

BOARDS = [name for name in target_names() if load_target(name).emulator and name != "uno"]  # a smaller Mega
pytestmark = pytest.mark.bootloader


class Rig:
    def __init__(self, board, emulated):
        self.board, self.emulator, self.plant, self.log = board, board.emulator, emulated.plant, board.operator
        self.emulated, self.robot = emulated, Probe()

    def run(self, sets, low_battery_mv=0, **settings):
        results = {}
        self.log.lines.clear()
        world = TrialRunner(self.board, self.robot, TrialSettings(**settings), Scorer(None, self.log), low_battery_mv)
        world.run(
            PendingTrials(
                0, dict(enumerate(sets)), lambda i, _, counters: results.update({i: counters}), lambda _: None
            )
        )
        return results

    def is_right(self, sets, results):
        return all(self.robot.expected(each).items() <= results[i].items() for i, each in enumerate(sets))

    def set_off(self, watch_seconds=0):
        """A trial too long to end by itself."""
        runner, before = self.board.runner(), self.plant.walks
        runner.copy(0, protocol.BAKED_IN)
        checksum = runner.greeting.controller_id & 0xFFFF
        assert runner.start(new_token(self.board), range(1), protocol.MAX_TICKS, checksum, watch_seconds, 0)
        run_until(self.emulator, lambda: self.plant.walks > before)
        return runner


@pytest.fixture(scope="module", params=[pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in BOARDS])
def rig(request):
    with probe_board(request.param, Probe(), Log(), WITH_BATTERY) as (board, emulated):
        yield Rig(board, emulated)


@pytest.fixture
def sets(request):
    return draw(Probe(), np.random.default_rng(len(request.node.originalname)), 3)


@pytest.mark.parametrize("untethered", [False, True])
def test_each_genome_walks_once_and_gets_its_own_counters(rig, sets, untethered):
    before = rig.plant.walks
    assert rig.is_right(sets, rig.run(sets, untethered=untethered, rest_seconds=1))
    assert rig.plant.walks - before == len(sets)
    run_until(rig.emulator, lambda: not rig.plant.moving)


@pytest.mark.parametrize(
    ("cause", "state"), [("button", State.STOPPED), ("stop", State.STOPPED), ("", State.HOST_GONE)]
)
def test_the_motors_stop(rig, cause, state):
    runner = rig.set_off(watch_seconds=0 if cause else 2)
    {"button": rig.emulator.press_button, "stop": runner.stop, "": lambda: None}[cause]()
    run_until(rig.emulator, lambda: not rig.plant.moving)
    assert runner.fetch(0).state == state


def test_a_half_received_set_never_runs(rig):
    runner, before = rig.board.runner(), rig.plant.walks
    runner.copy(0, protocol.BAKED_IN)
    runner.load(0, bytes([0, 0, 1, 1, 0]))
    assert not runner.start(new_token(rig.board), range(1), 10, runner.greeting.controller_id & 0xFFFF, 0, 0)
    assert rig.plant.walks == before


def test_a_parameter_outside_its_proven_range_is_refused(rig):
    status, _ = rig.board.runner().connection.ask(Command.LOAD, bytes([0, 0, 0, 1, 0xFF, 0x7F]))
    assert status == Status.BAD_REQUEST


def test_arbitrary_requests_neither_hang_nor_move_it(rig):
    rng, runner, before = np.random.default_rng(0), rig.board.runner(), rig.plant.walks
    # POSE and EXIT would do what they say.
    for command in [*(set(Command) - {Command.POSE, Command.EXIT}), 0x7E] * 4:
        status, _ = runner.connection.ask(command, rng.bytes(rng.integers(14)))
        assert status in list(Status)
    assert rig.plant.walks == before


def test_a_reset_voids_the_trial_and_it_is_repeated(rig, sets, monkeypatch):
    resets = [rig.emulator.reset]
    monkeypatch.setattr(rig.log, "watch", lambda *_: (resets and resets.pop()()) or OperatorCommand.GO_ON)
    assert rig.is_right(sets, rig.run(sets))
    assert rig.log.count("the board was reset") == 1


def test_a_low_battery_is_no_score_and_repeats_are_bounded(rig, sets):
    rig.emulator.set_battery(5000)
    try:
        with pytest.raises(GapwalkError, match=r"battery.*attempt 2"):
            rig.run(sets, low_battery_mv=6000, attempts=2)
    finally:
        rig.emulator.set_battery(8000)


def test_the_host_waits_for_a_pulled_cable(rig, sets):
    rig.emulator.unplug()
    later(rig.emulator, 2, rig.emulator.plug)
    assert rig.is_right(sets, rig.run(sets))


def test_a_lost_reply_never_makes_the_robot_walk_twice(rig, sets, monkeypatch):
    before, wire = rig.plant.walks, FaultyWire(0.3, seed=1)
    monkeypatch.setattr(rig.emulated, "to_host", wire)
    assert rig.is_right(sets, rig.run(sets))
    assert rig.plant.walks - before == len(sets)
    assert wire.done.total() > wire.done["none"]


def test_the_operator_can_repeat_and_skip(rig, sets, monkeypatch):
    commands = iter([OperatorCommand.REPEAT, OperatorCommand.SKIP])
    monkeypatch.setattr(rig.log, "watch", lambda *_: next(commands, OperatorCommand.GO_ON))
    results = rig.run(sets[:2])
    assert results[0] == {}
    assert rig.is_right(sets[1:2], [results[1]])
    assert (rig.log.count("to be repeated"), rig.log.count("skipped")) == (1, 1)


def test_a_later_host_collects_what_the_board_finished_alone(rig, sets):
    orders, results = [], {}

    def killed(*result):
        raise KeyboardInterrupt

    world = partial(TrialRunner, rig.board, rig.robot, TrialSettings(untethered=True), Scorer(None, rig.log), 0)
    pending_trials = PendingTrials(0, dict(enumerate(sets[:2])), killed, orders.append)
    with pytest.raises(KeyboardInterrupt):
        world().run(pending_trials)
    world().run(
        replace(pending_trials, record=lambda i, _, counters: results.update({i: counters}), last_start=orders[0])
    )
    assert rig.is_right(sets[:2], results)
    assert len(orders) == 1 or rig.board.runner().greeting.slots == 1


@pytest.mark.parametrize("name", BOARDS)
def test_a_bad_link_loses_doubles_and_misplaces_nothing(name):
    figures = soak(name, 20, trials_between_upsets=7)
    assert (figures["lost"], figures["doubled"], figures["wrong"]) == (0, 0, 0)
    assert figures["damaged"] > 0
    assert figures["resets"] > 0
