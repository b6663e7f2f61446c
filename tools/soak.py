"""Robot trials over a bad link, with resets and pulled cables. No result may be lost, doubled or misplaced.

python -m tools.soak [--trials 350] [TARGET...]
"""

import argparse
import random
import threading
import time
from collections import Counter
from contextlib import contextmanager

import numpy as np

from host.boards.board import open_board
from host.boards.emulation.faults import FaultyWire
from host.boards.emulation.robot import emulated_robot
from host.calibration import Calibration
from host.codegen.firmware import generate
from host.controller import Controller
from host.operator import Operator
from host.target import load_target
from host.worlds.robot.scoring import Scorer
from host.worlds.robot.settings import TrialSettings
from host.worlds.robot.trials import PendingTrials, TrialRunner
from tests.probe import Probe

DAMAGE = 0.05
POPULATION = 10


class Log(Operator):
    def __init__(self):
        self.lines = []

    def tell(self, message):
        self.lines.append(message)

    def count(self, words):
        return sum(words in line for line in self.lines)


@contextmanager
def probe_board(target_name, robot, operator, calibration=None):
    """An emulated board with the probe's firmware on it, and the robot around it."""
    target, calibration = load_target(target_name), calibration or Calibration()
    emulated = emulated_robot(target, robot.body, calibration, robot.plant(0))
    with open_board(target, "emulated", lambda: emulated, operator) as board:
        board.flash(generate(probe_controller(robot, seed=0), target, calibration))
        yield board, emulated


def probe_controller(robot, seed):
    parameters = draw(robot, np.random.default_rng(seed), 1)[0]
    return Controller(name="probe", robot={}, parameters=parameters, network=robot.network, body=robot.body)


def draw(robot, rng, count):
    return [tuple(row) for row in robot.decode(rng.uniform(0, 99, (count, robot.genes.count))).tolist()]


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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=["mega2560", "rcx-lejos", "nxt-lejos"])
    parser.add_argument("--trials", type=int, default=350)
    options = parser.parse_args()
    failed = False
    for name in options.targets:
        figures = soak(name, options.trials)
        print(f"{name}: " + ", ".join(f"{value} {key}" for key, value in figures.items()), flush=True)
        failed |= any(figures[key] for key in ("lost", "doubled", "wrong"))
    raise SystemExit(failed)


if __name__ == "__main__":
    main()
