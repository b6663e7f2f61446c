import numpy as np
import pytest

from host.body.reference import BodyReference
from host.network.arithmetic import ONE
from host.network.reference import Reference
from host.robots.rover.robot import Rover
from host.runs.controllers import load_controller
from host.simulation.population import Conditions
from host.simulation.tick import Controllers, Plants


def test_the_papers_sizes():
    robot = Rover()
    assert (robot.genes.count, len(robot.network.neurons), robot.sim_ticks, robot.robot_ticks) == (110, 10, 500, 300)


def test_genes_without_bound_decode_within_the_proven_ranges():
    robot = Rover()
    low, high = np.array([(each.low, each.high) for each in robot.network.parameters]).T
    parameters = robot.decode(np.array([[1e9] * 110, [-1e9] * 110]))
    assert (parameters == [high, low]).all()


def test_the_evolved_rover_keeps_moving_and_turns_away_before_the_walls(rover_run):
    robot, controller = Rover(), load_controller(rover_run)
    plant, path = robot.plant(1), []
    Controllers(robot.network, robot.body, [controller.parameters]).drive(
        Plants([plant]), 600, lambda: path.append(plant.sketch().position)
    )
    x, y = np.array(path).T
    to_wall = np.min([x, y, robot.arena.width - x, robot.arena.height - y], axis=0)
    assert np.hypot(np.diff(x), np.diff(y)).sum() > 5
    assert to_wall.min() < 0.3  # its sensors met the strip
    assert np.mean(to_wall < 0.095) < 0.1


def test_the_kernel_scores_the_emulated_rover_as_a_board_would(rover_run):
    """Both place the rover by the first draw of the same seed."""
    robot, controller = Rover(), load_controller(rover_run)
    for seed in range(3):
        plant, body_rules = robot.plant(seed), BodyReference(robot.network, robot.body)
        reference = Reference(robot.network, controller.parameters)
        for _ in range(robot.robot_ticks):
            outputs = reference.step(body_rules.sense([int(level * ONE) for level in plant.sense()]))
            body_rules.count(outputs)
            plant.move([0.5 + int(16 * output / ONE + np.copysign(0.5, output)) / 16 for output in outputs], 0.15)
        conditions = Conditions(np.random.default_rng(seed), "emulated")
        kernel = robot.simulate(np.array([controller.parameters], np.int16), conditions)[0]
        assert robot.fitness(body_rules.counters) == pytest.approx(kernel, rel=1e-9)
