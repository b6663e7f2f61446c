"""The real ATmega2560 image walks the MuJoCo body round its arena, through the emulated pins."""

import numpy as np

from host.boards.board import open_board
from host.boards.emulation.robot import emulated_robot
from host.codegen.firmware import generate
from host.hardware.calibration import Calibration
from host.hardware.target import load_target
from host.operator.base import Operator
from host.robots.catalog import load_robot
from host.trials.single import run_baked_in

WINDOW_SECONDS = 20


class Witness:
    """Passes a plant through, and notes its path and when MuJoCo has a feeler in contact."""

    def __init__(self, plant):
        self.plant, self.sense, self.put_back = plant, plant.sense, plant.put_back
        self.seconds, self.path, self.touching = 0.0, [], []

    def move(self, actuators, seconds):
        self.plant.move(actuators, seconds)
        if any(command is not None for command in actuators):
            self.seconds += seconds
            self.path.append(self.plant.pose[:2])
            if any(self.plant.sense()[-4:]):
                self.touching.append(self.seconds)


def unscripted(controller):
    """The same walker, whose trials follow its sensors."""
    return controller.model_copy(update={"body": load_robot(controller.robot | {"scripted_trials": False}).body})


def wander(controller, seconds, seed):
    controller = unscripted(controller)
    target, tick_seconds = load_target("mega2560"), controller.network.tick_ms / 1000
    witness = Witness(load_robot(controller.robot).plant(seed, physics=True))
    emulated = emulated_robot(target, controller.body, Calibration(), witness)
    with open_board(target, "emulated", lambda: emulated, Operator()) as board:
        board.flash(generate(controller, target))
        counters = run_baked_in(board, round(seconds / tick_seconds), controller.body.counters, 0)
    path = np.array(witness.path)
    windows = np.array_split(path, seconds // WINDOW_SECONDS)
    gaps = np.diff(witness.touching, prepend=-np.inf)
    return {
        "bumps": counters["bumps"],
        # The board looks once a tick, so it must tell contacts apart that are two ticks apart, and may at one.
        "contacts": int(np.sum(gaps > 2 * tick_seconds)),
        "contacts a tick apart": int(np.sum(gaps > tick_seconds)),
        "metres": round(float(np.linalg.norm(np.diff(path[::50], axis=0), axis=1).sum()), 1),
        f"least reach in {WINDOW_SECONDS} s": round(min(float(np.ptp(part, axis=0).max()) for part in windows), 2),
        "missed deadlines": counters["missed_deadlines"],
    }
