import numpy as np
import pytest

from host.api import ONE, Actuator, BadInput, Batch, Body, BodyBatch, NetworkBuilder
from host.body.reference import BodyReference
from host.network.reference import Reference
from host.robots.catalog import preset_robot
from tests.codegen.test_c_body import lamp, random_body
from tests.support import parameter_sets

INDIVIDUALS = 3


def assert_same_as_reference(network, body, ticks):
    rng, sets = np.random.default_rng(0), parameter_sets(network, INDIVIDUALS)
    batch = BodyBatch(network, body, sets)
    references = [(BodyReference(network, body), Reference(network, each)) for each in sets]
    is_switch = [sensor.kind == "switch" for sensor in body.sensors]
    for _ in range(ticks):
        levels = rng.integers(0, ONE + 1, (INDIVIDUALS, len(body.sensors)))
        readings = np.where(is_switch, ONE * (levels > 0.97 * ONE), levels)
        outputs, counters = batch.step(readings), batch.counters
        for i, (rules, reference) in enumerate(references):
            expected = reference.step(rules.sense(readings[i]))
            rules.count(expected)
            assert outputs[i].tolist() == expected
            assert {name: values[i] for name, values in counters.items()} == rules.counters | {"missed_deadlines": 0}
    assert all(any(list(rules.counters.values())[1:]) for rules, _ in references[2:])


@pytest.mark.parametrize("preset", ["octopod", "rover"])
def test_the_built_in_bodies_count_as_the_reference_does(preset):
    robot = preset_robot(preset)
    assert_same_as_reference(robot.network, robot.body, 60)


@pytest.mark.parametrize("seed", range(5))
def test_random_rules_count_as_the_reference_does(seed):
    assert_same_as_reference(lamp(), random_body(seed), 10)


def rovers():
    robot = preset_robot("rover")
    return BodyBatch(robot.network, robot.body, parameter_sets(robot.network, INDIVIDUALS))


def test_readings_become_what_a_board_would_read_and_a_reset_forgets_them():
    wild, tame = rovers(), rovers()
    for wild_bumper, bumper in ((0.4 * ONE, 0), (0.6 * ONE, ONE)):
        assert (wild.step([-5000, np.inf, wild_bumper]) == tame.step([0, ONE, bumper])).all()
    assert wild.counters["bumps"].tolist() == [1] * INDIVIDUALS
    wild.reset()
    assert not np.any(list(wild.counters.values()))
    assert (wild.step([0, ONE, 0]) == rovers().step([0, ONE, 0])).all()


@pytest.mark.parametrize(("readings", "message"), [([0, 0], r"shape \(2,\). Give \(3, 3\)"), ([0, np.nan, 0], "NaN")])
def test_wrong_readings_are_refused(readings, message):
    with pytest.raises(BadInput, match=message):
        rovers().step(readings)


def test_a_users_arithmetic_on_the_outputs_does_not_wrap_round():
    net = NetworkBuilder([])
    net.neuron("cell", net.bias("bias", 15, 15))
    net.connect("one", "cell", net.weight("weight", 0, 0))
    net.output("out", "cell")
    network = net.build()
    parameters, body = [network.parameters_near_zero], Body(actuators=[Actuator(name="out", kind="motor")])
    for outputs in (Batch(network, parameters).step([]), BodyBatch(network, body, parameters).step([])):
        assert ((2 * outputs).item(), (outputs**3).item()) == (2 * ONE, ONE**3)
