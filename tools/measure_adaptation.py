"""Adapt a model robot's run to many damaged bodies in simulation, and set the result against its controls.

python -m tools.measure_adaptation RUN [--bodies 20]. It builds the run's repertoire if there is none.
"""

import argparse
import time
from pathlib import Path

import numpy as np

from host.adaptation.belief import Belief
from host.adaptation.candidates import repertoire_of
from host.evolution.preparation import all_cores
from host.operator.base import Operator
from host.robots.catalog import load_robot
from host.robots.model.variation import damaged, worn
from host.robots.worlds import world_of
from host.runs.controllers import load_best
from host.runs.history import open_history
from host.simulation.population import Conditions

TRIALS = 10
FRESH_TRIALS = 10  # a gait may fall in one trial and not the next, so the best of a few trials is the luckiest
CAMERA_ERROR = 0.02


def shortened(design, rng):
    """Damage of a kind that no repertoire is made for: the last part of one limb is half as long."""
    return worn(design, rng).model_copy(update={"shortened": {design.limbs[rng.integers(len(design.limbs))][-1]: 0.5}})


def speeds(table, repertoire, flaws, conditions):
    """The speeds on fresh trials: of the run's best, and with no trial, with ten, and with the whole repertoire."""
    robot = load_robot(table | {"emulated": flaws.model_dump()})
    world, parameters, trials = world_of(robot, "emulated"), robot.decode(np.array(repertoire.genomes)), []
    while len(trials) < TRIALS and (number := Belief(repertoire, trials).next_trial()) is not None:
        speed = world.forecast(parameters[[number]], conditions)[0]
        trials.append((number, speed * conditions.rng.normal(1, CAMERA_ERROR)))
    fresh = np.mean([world.forecast(parameters, conditions) for _ in range(FRESH_TRIALS)], axis=0)
    return fresh[0], fresh[Belief(repertoire, []).best()], fresh[Belief(repertoire, trials).best()], fresh.max()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("--bodies", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0, help="of the bodies")
    options = parser.parse_args()
    best, began = load_best(options.run), time.perf_counter()
    robot = load_robot(best.robot)
    with open_history(options.run) as history:
        repertoire = repertoire_of(history, history.experiment, robot, best, all_cores(), Operator())
    print(f"{len(repertoire.genomes)} controllers, ready after {time.perf_counter() - began:.0f} s")
    print("damage     simulation's best  no trial  10 trials  best in repertoire  gain  share (mean cm/s)")
    for draw in (damaged, shortened):
        conditions = Conditions(rng := np.random.default_rng(options.seed), workers=all_cores())
        bodies = [draw(robot.design, rng) for _ in range(options.bodies)]
        means = np.mean([speeds(best.robot, repertoire, flaws, conditions) for flaws in bodies], axis=0)
        row = (draw.__name__, *means, means[2] / means[0], means[2] / means[3])
        print("{:<10} {:17.1f} {:9.1f} {:10.1f} {:19.1f} {:5.2f} {:6.0%}".format(*row), flush=True)


if __name__ == "__main__":
    main()
