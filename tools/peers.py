"""The two robots' trials in floating point, as a user of JAX would write them. `xp` is jax.numpy."""

from functools import partial

import numpy as np

from host.robots.rover import chassis
from host.robots.rover.arena import CELL, RADIUS
from host.robots.walker import model


def sigmoid(xp, x):
    return 1 / (1 + xp.exp(-x))


def octopod_parts(xp, parameters):
    """From the 177 parameters as real numbers."""
    links, across, along, gating, biases, rates, gains = xp.split(parameters, [36, 42, 48, 156, 165, 174], axis=-1)
    lead, senses = parameters.shape[:-1], np.array([0, 0, 1, 2])  # IR left, IR right, bumper, bias
    return {
        "links": links.reshape(*lead, 1, 6, 6),
        "gating": gating.reshape(*lead, 3, 36),
        "across": across[..., None, None, :],
        "along": along[..., None, None, :],
        "bias": biases[..., None, None, :6],
        "rate": rates[..., None, None, :6],
        "sense_bias": biases[..., 6 + senses],
        "sense_rate": rates[..., 6 + senses],
        "sense_gain": gains[..., senses],
    }


def octopod_tick(xp, p, state, given):
    """The legs' arrays are [side, place, neuron]. Gives the new state, and the tick's supported progress."""
    legs, senses, servos = state
    inputs, directions = given
    out, sensed = sigmoid(xp, legs + p["bias"]), sigmoid(xp, senses + p["sense_bias"])
    # Written out, these small sums are twice as quick in JAX as matrix products.
    senders = sensed[..., np.array([[1, 2, 3], [0, 2, 3]])]
    is_open = sum(senders[..., i, None] * p["gating"][..., None, i, :] for i in range(3)) > 0
    weights = p["links"] * is_open.reshape(*is_open.shape[:-1], 6, 6)
    drive = (weights[..., None, :, :] * out[..., None, :]).sum(-1) + p["across"] * out[..., ::-1, :, :]
    drive += p["along"] * (xp.roll(out, 1, -2) + xp.roll(out, -1, -2))
    legs = legs + p["rate"] * (drive - legs)
    senses = senses + p["sense_rate"] * (p["sense_gain"] * inputs - senses)

    commands = sigmoid(xp, (legs + p["bias"])[..., :2])
    travel = xp.clip(model.RESPONSE * (commands - servos), -model.TOP_SPEED, model.TOP_SPEED)
    speeds = (-travel[..., 0] * (servos + travel / 2)[..., 1]).sum(-1)
    servos = servos + travel
    low = servos[..., 1]
    support = xp.maximum(low[..., ::2], low[..., 1::2]).min((-1, -2))
    progress = (speeds * directions).sum(-1) / (4 * model.TOP_SPEED)
    return (legs, senses, servos), xp.minimum(progress * support, progress)


def octopod_trial(xp, scan, starts, ticks, parameters):
    """Each scenario's score."""
    scenario, lead = np.arange(ticks) * 4 // ticks, parameters.shape[:-1]
    given = [np.c_[model.SENSED, np.ones(4)][scenario], np.array(model.DIRECTIONS)[scenario]]
    state = [starts[4:].reshape(2, 4, 6), starts[:4], np.full((2, 4, 2), 0.5)]
    state = tuple(xp.broadcast_to(each.astype("f4"), lead + each.shape) for each in state)
    _, progress = scan(partial(octopod_tick, xp, octopod_parts(xp, parameters)), state, [x.astype("f4") for x in given])
    return progress.reshape(4, -1, *lead).mean(1)


def rover_trial(xp, scan, grid, strip, start, ticks, parameters):
    """The fitness of one individual."""
    weights, biases, gain = parameters[:100].reshape(10, 10), parameters[100:110], parameters[110]
    reach = chassis.TOP_SPEED * 0.15
    eyes = np.complex64(chassis.SENSOR_AHEAD + 1j * chassis.SENSOR_ASIDE * np.array([1, -1]))

    def clearance(place):
        return grid[(place.real / CELL).astype(int), (place.imag / CELL).astype(int)]

    def tick(state, _):
        out, place, heading, bumped, unrewarded = state
        white = (clearance(place + xp.exp(1j * heading) * eyes) - strip) / chassis.SENSOR_SPOT + 0.5
        out = sigmoid(xp, (weights @ out + biases).at[:2].add(gain * (1 - xp.clip(white, 0, 1)))) - 0.5
        left, right = out[8], out[9]
        pace = 100 * xp.sqrt(xp.maximum(left * right, 0))
        score = xp.where(left < 0, -pace, pace * (unrewarded == 0)) - 50 * bumped
        turn, travel = 2 * reach * (right - left) / chassis.TRACK_GAP, reach * (left + right)
        ahead = place + travel * xp.exp(1j * (heading + turn / 2))
        free, unrewarded = clearance(ahead) > RADIUS, xp.maximum(unrewarded - 1, 100 * bumped)
        return (out, xp.where(free, ahead, place), heading + turn, ~free & (travel > 0), unrewarded), score

    state = (sigmoid(xp, biases) - 0.5, np.complex64(start[0] + 1j * start[1]), np.float32(start[2]), False, 0)
    return xp.maximum(scan(tick, state, np.arange(ticks))[1].sum(), 0)
