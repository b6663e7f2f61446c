"""Robot trials over a bad link, with resets and pulled cables, and a count of what went wrong."""

import random
import threading
import time
from collections import Counter

import numpy as np

from host.boards.emulation.faults import FaultyWire
from host.worlds.robot.scoring import Scorer
from host.worlds.robot.settings import TrialSettings
from host.worlds.robot.trials import PendingTrials, TrialRunner
from tests.probe import Probe, draw, probe_board
from tests.support import Log

DAMAGE = 0.05
POPULATION = 10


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


def soak(target_name, trials, seed=0, trials_between_upsets=20):
    robot, log, rng = Probe(), Log(), random.Random(seed)
    tally, results, finished = Counter(), [], threading.Event()

    def upset(emulator):
        for number, due in enumerate(range(trials_between_upsets // 2, trials, trials_between_upsets)):
            while len(results) < due:
                if finished.wait(0.002):
                    return
            time.sleep(rng.uniform(0, 0.1))
            if number % 3 == 1:
                emulator.unplug()
                time.sleep(rng.uniform(0.1, 0.6))
                emulator.plug()
                tally["cables pulled"] += 1
            else:
                emulator.reset()
                tally["resets"] += 1

    with probe_board(target_name, robot, log) as (board, emulated):
        wires = emulated.to_robot, emulated.to_host = FaultyWire(DAMAGE, 2 * seed), FaultyWire(DAMAGE, 2 * seed + 1)
        saboteur = threading.Thread(target=upset, args=(board.emulator,))
        saboteur.start()
        walks_before = emulated.plant.walks
        try:
            for number, sets in enumerate(generations(robot, np.random.default_rng(seed))):
                if len(results) >= trials:
                    break
                settings = TrialSettings(untethered=number % 2 == 1, attempts=10, patience_seconds=60)
                world, first = TrialRunner(board, robot, settings, Scorer(None, log), 0), len(results)
                world.run(
                    PendingTrials(number, dict(enumerate(sets)), lambda *result: results.append(result), lambda _: None)
                )
                seen = Counter(individual for individual, _, _ in results[first:])
                tally["lost"] += POPULATION - len(seen)
                tally["doubled"] += sum(seen.values()) - len(seen)
                tally["wrong"] += sum(
                    not robot.expected(sets[individual]).items() <= counters.items()
                    for individual, _, counters in results[first:]
                )
        finally:
            finished.set()
            saboteur.join()
    bursts = sum((wire.done for wire in wires), Counter())
    return {
        "trials": len(results),
        **{key: tally[key] for key in ("lost", "doubled", "wrong", "resets", "cables pulled")},
        "voided": log.count(" is void"),
        "walks": emulated.plant.walks - walks_before,
        "frames": bursts.total(),
        "damaged": bursts.total() - bursts["none"],
    }
