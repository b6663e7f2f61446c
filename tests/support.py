"""Helpers that tests of several packages share."""

import subprocess
import sys
from pathlib import Path

import numpy as np

from host.controller import Controller

ROOT = Path(__file__).parent.parent


def gapwalk(*arguments, expect=0, **options):
    """Run the command as a user does."""
    command = [sys.executable, "-m", "host", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, **{"timeout": 300, **options})
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == expect, done.stdout + done.stderr
    return done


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
