"""A robot whose counters depend on its parameters alone, so that a result shows which genome it belongs to."""

from contextlib import contextmanager

import numpy as np

from host.api import ONE, Actuator, Batch, Body, NetworkBuilder, Robot, Sensor, Variable
from host.boards.board import open_board
from host.boards.emulation.robot import emulated_robot
from host.body.controller import Controller
from host.body.reference import BodyReference
from host.codegen.firmware import generate
from host.hardware.calibration import Calibration
from host.hardware.target import load_target
from host.network.reference import Reference

WITH_BATTERY = Calibration(low_battery_mv=6000)


class Treadmill:
    """Counts the times that the robot sets off."""

    def __init__(self):
        self.walks, self.moving = 0, False

    def move(self, actuators, seconds):
        moving = any(command is not None for command in actuators)
        self.walks += moving and not self.moving
        self.moving = moving

    def sense(self):
        return [0.5]

    def put_back(self):
        pass


class Probe(Robot):
    sim_ticks = 5

    def __init__(self, robot_ticks=10, neurons=4):
        self.robot_ticks = robot_ticks
        net = NetworkBuilder(["light"])  # which no neuron listens to
        for i in range(neurons):
            net.neuron(f"n{i}", net.bias(f"b{i}", -1, 1), net.rate(f"r{i}", 0.2, 1))
            for j in range(neurons):
                net.connect(f"n{j}", f"n{i}", net.weight(f"w{j}_{i}", -1.5, 1.5))
        net.output("left", "n0")
        net.output("right", "n1")
        self.network = net.build()
        self.body = Body(
            sensors=[Sensor(name="light", kind="light")],
            actuators=[Actuator(name="left", kind="motor"), Actuator(name="right", kind="motor")],
            after=[Variable(name=f"{side}_sum", rule=f"{side}_sum + {side}") for side in ("left", "right")],
            counters=["left_sum", "right_sum"],
        )

    def simulate(self, parameters, conditions):
        batch = Batch(self.network, parameters)
        outputs = np.mean([batch.step([0]) for _ in range(self.sim_ticks)], axis=0)
        return (outputs[:, 0] - outputs[:, 1]) / ONE + conditions.rng.normal(0, 0.01, len(parameters))

    def fitness(self, counters):
        return (counters["left_sum"] - counters["right_sum"]) / ONE / counters["ticks"]

    def plant(self, seed, physics=False):
        return Treadmill()

    def expected(self, parameters):
        """The counters that a trial must give."""
        reference, body_rules = Reference(self.network, parameters), BodyReference(self.network, self.body)
        for _ in range(self.robot_ticks):
            body_rules.count(reference.step(body_rules.sense([0])))
        return body_rules.counters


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
