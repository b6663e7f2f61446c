"""Trials in MuJoCo. If a gait heeds no sensor, all its commands are worked out first and the physics runs alone."""

import math
from typing import Any, NamedTuple

import numpy as np

from host.network.arithmetic import ONE
from host.network.description import Network
from host.network.kernel import Batch
from host.robot import Parameters
from host.robots.model.design import Design
from host.robots.model.engine import Rotation, mujoco, rollout
from host.robots.model.network import TICK_MS
from host.robots.model.rig import STEP_MS, Floats, Rig, Stand, stand

STEPS_A_TICK = TICK_MS // STEP_MS
_FALLEN_TILT = math.radians(60)
_TOUCHING_M = 0.0005


class SensingGaits(NamedTuple):
    """Networks that sense the trunk's tilt, so that their commands cannot be known beforehand."""

    network: Network
    parameters: Parameters
    ticks: int
    most_change: Floats


class Walk(NamedTuple):
    """Some gaits to try on one body."""

    rig: Rig
    commands: Floats | SensingGaits  # by gait, tick and output, from 0 to 1
    nudge: Floats  # added to the start's speeds, since no two real trials begin alike


class Outcome(NamedTuple):
    """What came of walks. Each field has a value for each gait."""

    x_m: Floats
    y_m: Floats
    fell: Floats  # 1 or 0
    dragging: Floats  # the share of the time with the trunk on the floor
    rocking: Floats  # how far the trunk swings about its usual tilt: the root mean square, in radians
    blew_up: Floats  # 1 or 0


def most_change(design: Design) -> Floats:
    """Return the share of its range by which the firmware lets each servo's command change in a tick."""
    ranges_deg = 2 * np.array(list(design.travel_deg.values()))
    shares: Floats = design.servo.limit_deg_s * TICK_MS / 1000 / ranges_deg.clip(1e-6)
    return shares


def commands_of(network: Network, parameters: Parameters, ticks: int, most: Floats) -> Floats:
    """Return what the firmware sends to the servos: the network's outputs, at no more than its speed limit."""
    batch, commands = Batch(network, parameters), np.empty((len(parameters), ticks, len(network.outputs)))
    last = np.full(commands[:, 0].shape, 0.5)
    for tick in range(ticks):
        commands[:, tick] = last = np.clip(batch.step(()) / ONE, last - most, last + most)
    return commands


def gaits_of(network: Network, parameters: Parameters, ticks: int, design: Design) -> Floats | SensingGaits:
    return (SensingGaits if network.inputs else commands_of)(network, parameters, ticks, most_change(design))


def states_of(walk: Walk) -> Floats:
    """Run the walks, and return the state after each tick, by gait and tick."""
    rig, standing = walk.rig, stand(walk.rig)
    start = standing.state.copy()
    start[1 + standing.model.nq :][: len(walk.nudge)] += walk.nudge
    if isinstance(walk.commands, SensingGaits):
        return _states_with_feedback(rig, walk.commands, start)
    aims = rig.aims(walk.commands).repeat(STEPS_A_TICK, axis=1)
    waiting = np.broadcast_to(rig.rest, (len(aims), rig.delay_steps, len(rig.rest)))
    late = np.concatenate([waiting, aims], axis=1)[:, : aims.shape[1]]
    states: Floats = rollout(standing.model, mujoco.MjData(standing.model), start, late)[0]
    return states[:, STEPS_A_TICK - 1 :: STEPS_A_TICK]


def _states_with_feedback(rig: Rig, gaits: SensingGaits, start: Floats) -> Floats:
    standing, count, most = stand(rig), len(gaits.parameters), gaits.most_change
    batch, data = Batch(gaits.network, gaits.parameters), mujoco.MjData(standing.model)
    states, commands = [np.tile(start, (count, 1))], np.full((count, len(gaits.network.outputs)), 0.5)
    on_the_way = np.tile(rig.rest, (count, rig.delay_steps, 1))
    for _ in range(gaits.ticks):
        tilts = np.rint(np.nan_to_num(tilts_of(standing, states[-1])).clip(-1, 1) * ONE)
        commands = np.clip(batch.step(tilts) / ONE, commands - most, commands + most)
        aims = np.concatenate([on_the_way, rig.aims(commands)[:, None].repeat(STEPS_A_TICK, axis=1)], axis=1)
        states.append(rollout(standing.model, data, states[-1], aims[:, :STEPS_A_TICK])[0][:, -1])
        on_the_way = aims[:, STEPS_A_TICK:]
    return np.stack(states[1:], axis=1)


def run_walk(walk: Walk) -> Outcome:
    standing, states = stand(walk.rig), states_of(walk)
    # MuJoCo answers a blow-up by starting again or by standing still, and either shows in the time.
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


def tilts_of(standing: Stand, states: Floats) -> Floats:
    """Return the pitch and the roll in radians, as the last axis, with an MPU6050's signs."""
    tilts: Floats = np.arcsin((up_of(standing, states)[..., :2] * (-1, 1)).clip(-1, 1))
    return tilts
