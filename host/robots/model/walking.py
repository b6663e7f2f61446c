"""Trials in MuJoCo. If no sensor affects a gait, all its commands are worked out first, and the physics runs alone."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from host.body.description import Sensor
from host.robots.model.engine import Rotation, mujoco, rollout
from host.robots.model.network import TICK_MS, Gaits
from host.robots.model.rig import STEP_MS, Floats, Rig, Stand, stand
from host.simulation.tick import Controllers
from host.support.errors import BadInput

STEPS_A_TICK = TICK_MS // STEP_MS
_FALLEN_TILT = math.radians(60)
_TOUCHING_M = 0.0005
_TILTS = ("pitch", "roll")  # the kinds of sensor that are simulated


class SensingGaits(NamedTuple):
    """Gaits that depend on sensors, so that their commands cannot be known beforehand."""

    gaits: Gaits
    ticks: int


class Walk(NamedTuple):
    """Some gaits to try on one variant of the robot."""

    rig: Rig
    commands: Floats | SensingGaits  # by gait, tick and output, from 0 to 1
    nudge: Floats  # added to the start's speeds, since no two real trials begin alike


class Outcome(NamedTuple):
    """The results of walks. Each field has a value for each gait."""

    x_m: Floats
    y_m: Floats
    fell: Floats  # 1 or 0
    dragging: Floats  # the share of the time with the trunk on the floor
    rocking: Floats  # how far the trunk swings about its usual tilt: the root mean square, in radians
    blew_up: Floats  # 1 or 0


def plan(gaits: Gaits, ticks: int) -> Floats | SensingGaits:
    """Return the commands that the firmware would send to the servos, if those are known before the walk."""
    sensors = gaits.body.sensors_behind(gaits.network.inputs)
    for sensor in sensors:
        if sensor.kind not in _TILTS:
            raise BadInput(
                f"The network depends on {sensor.name}, a {sensor.kind} sensor, and a model robot's simulation has "
                f"only {' and '.join(_TILTS)}. Remove it, or give the robot a `simulate` method of its own."
            )
    if sensors:
        return SensingGaits(gaits, ticks)
    log = _CommandLog(len(gaits.body.sensors))
    Controllers(*gaits).drive(log, ticks)
    return np.stack(log.commands, axis=1)


def states_of(walk: Walk) -> Floats:
    """Run the walks, and return the state after each tick, by gait and tick."""
    rig, standing = walk.rig, stand(walk.rig)
    start = standing.state.copy()
    start[1 + standing.model.nq :][: len(walk.nudge)] += walk.nudge
    if isinstance(walk.commands, SensingGaits):
        gaits, ticks = walk.commands
        Controllers(*gaits).drive(walkers := _Walkers(rig, gaits, start), ticks)
        return np.stack(walkers.states[1:], axis=1)
    aims = rig.aims(walk.commands).repeat(STEPS_A_TICK, axis=1)
    waiting = np.broadcast_to(rig.rest, (len(aims), rig.delay_steps, len(rig.rest)))
    late = np.concatenate([waiting, aims], axis=1)[:, : aims.shape[1]]
    states: Floats = rollout(standing.model, mujoco.MjData(standing.model), start, late)[0]
    return states[:, STEPS_A_TICK - 1 :: STEPS_A_TICK]


class _CommandLog:
    """Takes the plants' place, and only keeps the commands."""

    def __init__(self, sensors: int) -> None:
        self._levels, self.commands = np.zeros(sensors), list[Floats]()

    def read_sensors(self) -> Floats:
        return self._levels

    def follow(self, commands: Floats, seconds: float) -> None:
        self.commands.append(commands)


class _Walkers:
    """A copy of the robot in MuJoCo for each gait, moved a tick at a time."""

    def __init__(self, rig: Rig, gaits: Gaits, start: Floats) -> None:
        self._rig, self._standing, self._sensors = rig, stand(rig), gaits.body.sensors
        self._data = mujoco.MjData(self._standing.model)
        self._on_the_way = np.tile(rig.rest, (len(gaits.parameters), rig.delay_steps, 1))
        self.states = [np.tile(start, (len(gaits.parameters), 1))]

    def read_sensors(self) -> Floats:
        return sensor_levels(self._sensors, self._standing, self.states[-1])

    def follow(self, commands: Floats, seconds: float) -> None:
        new = self._rig.aims(commands)[:, None].repeat(STEPS_A_TICK, axis=1)
        now, self._on_the_way = np.split(np.concatenate([self._on_the_way, new], axis=1), [STEPS_A_TICK], axis=1)
        self.states.append(rollout(self._standing.model, self._data, self.states[-1], now)[0][:, -1])


def run_walk(walk: Walk) -> Outcome:
    standing, states = stand(walk.rig), states_of(walk)
    # When a simulation becomes unstable, MuJoCo resets it or stops it. Either shows in its clock.
    blew_up = ~np.isclose(states[:, -1, 0], states.shape[1] * TICK_MS / 1000) | ~np.isfinite(states).all(axis=(1, 2))
    states = np.where(blew_up[:, None, None], standing.state, states)
    up = up_of(standing, states)
    lowest = states[..., 3] + (up @ standing.trunk.T).min(axis=-1)
    x, y = (states[:, -1, 1:3] - standing.state[1:3]).T
    fell = (up[..., 2] < math.cos(_FALLEN_TILT)).any(axis=1)
    dragging, rocking = (lowest < _TOUCHING_M).mean(axis=1), np.sqrt(up.var(axis=1).sum(axis=-1))
    return Outcome(x, y, fell.astype(float), dragging, rocking, blew_up.astype(float))


def turn_of(standing: Stand, states: Floats) -> Any:
    """Return how the trunk has turned from how the file has it, as a SciPy Rotation with an item for each state."""
    now = Rotation.from_quat(states[..., 4:8].reshape(-1, 4), scalar_first=True)
    return now * Rotation.from_quat(standing.upright, scalar_first=True).inv()


def up_of(standing: Stand, states: Floats) -> Floats:
    """Return which way is up, along the axes that the trunk has in the file."""
    up: Floats = turn_of(standing, states).as_matrix()[:, 2].reshape(*states.shape[:-1], 3)
    return up


def sensor_levels(sensors: Sequence[Sensor], standing: Stand, states: Floats) -> Floats:
    """Return each sensor's level, as the last axis. One of a kind that is not simulated reads 0."""
    levels = np.zeros((*states.shape[:-1], len(sensors)))
    if sensors:
        up = up_of(standing, np.where(np.isfinite(states).all(axis=-1, keepdims=True), states, standing.state))
        tilts = np.arcsin((up[..., :2] * (-1, 1)).clip(-1, 1))  # in radians, with an MPU6050's signs
        for number, sensor in enumerate(sensors):
            if sensor.kind in _TILTS:
                levels[..., number] = tilts[..., _TILTS.index(sensor.kind)]
    return levels
