"""What the real nbc makes of rules and networks, against BodyReference and the reference."""

import random
import struct

import pytest

from host.body.description import Actuator, Body, Sensor, Variable
from host.body.reference import BodyReference
from host.link import protocol
from host.link.protocol import Command
from host.network.arithmetic import INT32_MAX, ONE
from host.network.reference import Reference
from tests.codegen.c_support import controller_of, modular_network
from tests.codegen.nxc_support import brick_with, fetch, order, start
from tests.codegen.test_c_body import lamp, random_body

TICK_MS = 200  # long enough to fetch all counters between two ticks
EYE_PORT, EAR_PORT = 0, 2
GATED_SEED = 1
# These, and rules like them, did not compile when they were printed as one expression each.
ORDINARY = {
    "travel": "travel + min(eye, ear)",
    "gap": "abs(abs(eye - 9000) - abs(lamp))",
    "dark": "dark + (min(eye, ear) < 8192)",
    "halved": "(eye - ear >> 2) - lamp >> 1",
}
EXTREME = {
    "far": f"{INT32_MAX} if eye > ear else -{INT32_MAX}",
    "opposite": "-far",
    "below": "far < opposite",
    "sign": "far >> 30",
    "half": "far >> 1",
    "root": "isqrt(far)",
    "size": "abs(far) - 16777217",
    "folded": "eye + (46339 * 46339 - (-7 >> 1) + (3 and 4) + (not 5) - 1000000)",
    "logic": "(eye and 256) + 2 * (65536 and ear) + 4 * (far or 0) + 8 * (not 256 * eye)",
    "addresses": "3 * ONE - eye + min(49664, 4 * ear) + (4 * eye < 49175)",  # of ports, to nbc
    "started": "started + 1",
    "quoted": "(eye  # */ \\\n + True * 0x10)",
    "chain": " + ".join(["eye", "ear"] * 60),
}
# Words of NXC, of its assembler and of the templates, and names that look like nbc's own temporaries.
AWKWARD = ["task", "sub", "mov", "long", "na", "sizeof", "part0", "one", "e5", "a__d0main", "a__signed_stack_001", "a_"]


def body_of(rules):
    widest = {"low": -INT32_MAX, "high": INT32_MAX}
    settings = dict.fromkeys(["far", "opposite", "size", "folded"], widest) | {"started": {"start": 3 * ONE}}
    return Body(
        sensors=[Sensor(name="eye", kind="light"), Sensor(name="ear", kind="light")],
        actuators=[Actuator(name="lamp", kind="motor")],
        after=[Variable(name=name, rule=rule, **settings.get(name, {})) for name, rule in rules.items()],
        counters=list(rules),
    )


def counting_controller(body):
    return controller_of(lamp().model_copy(update={"tick_ms": TICK_MS}), body)


def assert_same_as_reference(brick, controller, ticks):
    rng, body = random.Random(0), controller.body
    body_rules, reference = (
        BodyReference(controller.network, body),
        Reference(controller.network, controller.parameters),
    )
    for tick in range(ticks):
        readings = [rng.choice([0, 1023, rng.randrange(1024), rng.randrange(1024)]) for _ in body.sensors]
        brick.levels[EYE_PORT], brick.levels[EAR_PORT] = (1023 - reading for reading in readings)
        if tick == 0:
            start(brick, controller, ticks)
            start_ms = brick.ms
        brick.wait(start_ms + tick * TICK_MS - brick.ms)
        body_rules.count(reference.step(body_rules.sense([min(reading * 16_401 >> 10, ONE) for reading in readings])))
        _, counted_ticks, counters = fetch(brick, controller)
        assert {"ticks": counted_ticks} | dict(zip(body.counters, counters, strict=True)) == body_rules.counters


def test_ordinary_extreme_and_awkwardly_named_rules_count_as_the_reference_does(tmp_path):
    awkward = {name: f"max({before}, ear) - eye" for before, name in zip(["lamp", *AWKWARD], AWKWARD, strict=False)}
    controller = counting_controller(body_of(ORDINARY | EXTREME | awkward))
    assert_same_as_reference(brick_with(controller, tmp_path), controller, 20)


@pytest.mark.parametrize("seed", range(2))
def test_random_rules_count_as_the_reference_does(seed, tmp_path):
    controller = counting_controller(random_body(seed))
    assert_same_as_reference(brick_with(controller, tmp_path), controller, 12)


def test_gates_and_leaks_equal_the_reference(tmp_path):
    controller = controller_of(modular_network(GATED_SEED))
    brick, reference = brick_with(controller, tmp_path), Reference(controller.network, controller.parameters)
    rng = random.Random(0)
    for number in range(20):
        inputs = [rng.randint(-20_000, 20_000) for _ in controller.network.inputs]
        results = order(brick, Command.STEP, protocol.STEP.pack(0, number, 0) + protocol.pack_int16(inputs))
        assert [output for (output,) in struct.iter_unpack("<h", results)] == reference.step(inputs)
