"""Let octopods wander the physics arena in closed loop, and count those that avoid its obstacles.

python -m tools.wander RUN... [--seconds 300]. Each is also tried with its sensors covered.
"""

import argparse
from pathlib import Path

import numpy as np

from host.robots.catalog import load_robot
from host.runs.controllers import load_best
from host.simulation.tick import Controllers, Plants

WINDOW_SECONDS, LEAST_REACH_M, MOST_TOUCHING = 20, 0.25, 0.05


def wander(controller, seconds, blindfolded):
    """Metres walked, the least reach in any window, the share of ticks with any part on an obstacle, and bumps."""
    robot, path, touching = load_robot(controller.robot), [], []
    plant = robot.plant(controller.origin.seed, physics=True)
    if blindfolded:
        plant.sense = lambda: [0.0] * len(controller.body.sensors)
    obstacles = np.flatnonzero(plant.model.geom_bodyid == 0)[1:]  # all that is fixed, but the floor

    def note():
        path.append(plant.pose[:2])
        touching.append(np.isin(plant.data.contact.geom, obstacles).any())

    ticks = seconds * 1000 // controller.network.tick_ms
    controllers = Controllers(robot.network, robot.body, [controller.parameters])
    controllers.drive(Plants([plant]), ticks, note)
    [bumps] = controllers.counters["bumps"]
    windows = np.array_split(np.array(path), seconds // WINDOW_SECONDS)
    reach = min(np.linalg.norm(window - window[0], axis=1).max() for window in windows)
    return np.linalg.norm(np.diff(path[::10], axis=0), axis=1).sum(), reach, np.mean(touching), bumps


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, nargs="+")
    parser.add_argument("--seconds", type=int, default=300)
    options = parser.parse_args()
    for name, blindfolded in (("with sensors", False), ("blindfolded", True)):
        rows = []
        for run in options.runs:
            rows.append(wander(load_best(run), options.seconds, blindfolded))
            print("{} {}: {:.1f} m, least reach {:.2f} m, touching {:.1%}, {} bumps".format(run.name, name, *rows[-1]))
        metres, reach, touching, bumps = np.array(rows).T
        avoid = (reach >= LEAST_REACH_M) & (touching <= MOST_TOUCHING)
        print(
            f"{name}: {avoid.sum()} of {len(rows)} avoid obstacles; medians {np.median(metres):.1f} m, "
            f"touching {np.median(touching):.1%}, {np.median(bumps):.0f} bumps",
            flush=True,
        )


if __name__ == "__main__":
    main()
