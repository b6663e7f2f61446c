"""Evolve a walker preset with many seeds, and try each winner in MuJoCo, on the usual body and on five others."""

import argparse
from pathlib import Path

import numpy as np

from host.experiments.experiment import load_experiment
from host.robots.catalog import load_robot
from host.robots.worlds import world_of
from host.runs.controllers import load_best
from host.runs.evaluation import score
from host.simulation.population import Conditions
from host.support.names import BEST
from host.workflows import evolution

BODIES = {
    "usual": {},
    "mass x1.5": {"mass": 1.5},
    "friction 0.6": {"friction": 0.6},
    "friction 1.1": {"friction": 1.1},
    "servos x0.8": {"servo_speed": 0.8},
    "servos x1.5": {"servo_speed": 1.5},
}
LEAST_CM_S, LEAST_DEG_S = 4, 15


def in_physics(controller, build):
    """The slower walk, the slower turn, and the belly's share of time on the floor in the worst situation."""
    robot = load_robot({**controller.robot, "physics": build})
    parameters = np.array([controller.parameters], np.int16)
    figures = robot.measure(parameters, Conditions(np.random.default_rng(controller.origin.seed), "physics"))
    return [
        min(values[0] for name, values in figures.items() if name.endswith(unit))
        for unit in ("cm_s", "deg_s", "percent")
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiment", help="a preset or a file")
    parser.add_argument("out", type=Path, help="a folder for the runs; those already in it are used again")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--usual-only", action="store_true", help="leave out the five other bodies")
    options = parser.parse_args()
    bodies = {"usual": {}} if options.usual_only else BODIES

    print("seed  sim   " + "".join(f"{name:<18}" for name in bodies) + "(cm/s, deg/s, % belly down)")
    worst_scores, results = [], []
    for seed in range(options.first_seed, options.first_seed + options.seeds):
        run = options.out / f"seed-{seed}"
        if not (run / BEST).exists():
            evolution.run_experiment(load_experiment(options.experiment, seed=seed), run, workers=1)
        controller = load_best(run)
        worst_scores.append(min(score(controller, world_of(load_robot(controller.robot), "sim"), seed).values()))
        results.append([in_physics(controller, build) for build in bodies.values()])
        cells = "".join("{:4.1f} {:4.1f} {:4.1f}    ".format(*figures) for figures in results[-1])
        print(f"{seed:4}  {worst_scores[-1]:.3f} {cells}", flush=True)

    walk, turn, belly = np.array(results).T
    passed = (walk >= LEAST_CM_S) & (turn >= LEAST_DEG_S) & (belly == 0)
    print(f"worst scenario in sim 0.3 or more: {np.sum(np.array(worst_scores) >= 0.3)} of {options.seeds}")
    for number, name in enumerate(bodies):
        print(
            f"{name}: {passed[number].sum()} of {options.seeds} transfer; "
            f"median {np.median(walk[number]):.1f} cm/s, {np.median(turn[number]):.1f} deg/s"
        )
    print(f"all bodies: {passed.all(axis=0).sum()} of {options.seeds} transfer")


if __name__ == "__main__":
    main()
