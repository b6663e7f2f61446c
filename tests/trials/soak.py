"""Robot trials over a bad link, with resets and pulled cables, and a count of what went wrong."""

import random
from collections import Counter
from contextlib import contextmanager

import numpy as np

from host.boards.board import open_board
from host.boards.emulation.faults import FaultyWire
from host.experiments.trial_settings import TrialSettings
from host.network.reference import Reference
from host.trials.recorder import Recorder
from host.trials.runner import PendingTrials, TrialRunner
from host.trials.scoring import Scorer
from tests.bridge import Bridge, in_background
from tests.probe import WITH_BATTERY, Probe, draw, probe_board
from tests.support import Log, later

DAMAGE = 0.05
POPULATION = 10
OVER_TCP = "+tcp"


def is_true(recording, robot, parameters):
    reference = Reference(robot.network, parameters)
    expected = [reference.step([0]) for _ in range(robot.robot_ticks)]
    return all(not tick or list(tick[1:]) == outputs for tick, outputs in zip(recording.ticks, expected, strict=True))


def generations(robot, rng):
    """Half survive and half are their mutants, so that slots are reused, copied and patched."""
    sets = draw(robot, rng, POPULATION)
    while True:
        yield sets
        survivors = [sets[i] for i in rng.permutation(POPULATION)[: POPULATION // 2]]
        fresh = draw(robot, rng, len(survivors))
        sets = survivors + [
            tuple(np.where(rng.random(len(old)) < 0.3, new, old).tolist())
            for old, new in zip(survivors, fresh, strict=True)
        ]


@contextmanager
def linked(name, robot, log):
    """Yield the board, the emulator, the robot around it, and a function that breaks the link for a moment."""
    with probe_board(name.removesuffix(OVER_TCP), robot, log, WITH_BATTERY) as (board, emulated):
        emulator = board.emulator

        def pull_cable(seconds):
            emulator.unplug()
            later(emulator, seconds, emulator.plug)

        if not name.endswith(OVER_TCP):
            yield board, emulator, emulated, pull_cable
            return
        board.close()
        bridge = Bridge(board.port, cut=lambda: True)
        bridge.cuts = 1
        with in_background(bridge.step), open_board(board.target, bridge.url, None, log) as remote:
            yield remote, emulator, emulated, lambda seconds: setattr(bridge, "cuts", 0)


def soak(name, trials, seed=0, trials_between_upsets=20):
    """`name` is a target's, or that and OVER_TCP. Where the board can, some of the trials are recorded too."""
    robot, log, rng = Probe(), Log(), random.Random(seed)
    tally, results = Counter(), []

    def upset():
        if (tally["resets"] + tally["cables pulled"]) % 3 == 1:
            break_link(rng.uniform(0.1, 3))
            tally["cables pulled"] += 1
        else:
            emulator.reset()
            tally["resets"] += 1

    def record(*result):
        results.append(result)
        if len(results) % trials_between_upsets == trials_between_upsets // 2:
            later(emulator, rng.uniform(0, 2), upset)

    with linked(name, robot, log) as (board, emulator, emulated, break_link):
        wires = emulated.to_robot, emulated.to_host = FaultyWire(DAMAGE, 2 * seed), FaultyWire(DAMAGE, 2 * seed + 1)
        walks_before = emulated.plant.walks
        for number, sets in enumerate(generations(robot, np.random.default_rng(seed))):
            if len(results) >= trials:
                break
            settings = TrialSettings(untethered=number % 2 == 1, attempts=10, patience_seconds=60)
            board.runner().connection.patience_seconds, scorer = 60, Scorer(None, log)
            if board.limits.recording_bytes and number % 10 == 2:
                scorer = Recorder(scorer, board, robot.body.signals(robot.network))
            world, first = TrialRunner(board, robot, settings, scorer, 0), len(results)
            world.run(PendingTrials(number, dict(enumerate(sets)), record, lambda _: None))
            seen = Counter(individual for individual, _, _ in results[first:])
            tally["lost"] += POPULATION - len(seen)
            tally["doubled"] += sum(seen.values()) - len(seen)
            tally["wrong"] += sum(
                not robot.expected(sets[individual]).items() <= counters.items()
                for individual, _, counters in results[first:]
            )
            for individual, measured, _ in results[first:]:
                if measured.recording:
                    tally["recorded"] += 1
                    tally["lost"] += bool(measured.recording.lost)
                    tally["wrong"] += not is_true(measured.recording, robot, sets[individual])
    bursts = sum((wire.done for wire in wires), Counter())
    return {
        "trials": len(results),
        **{key: tally[key] for key in ("lost", "doubled", "wrong", "resets", "cables pulled", "recorded")},
        "voided": log.count(" is void"),
        "walks": emulated.plant.walks - walks_before,
        "frames": bursts.total(),
        "damaged": bursts.total() - bursts["none"],
    }
