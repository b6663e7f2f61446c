"""A body's rules as generated C against BodyReference, with a 32-bit and a 16-bit int."""

import random

import pytest

from host.body import rules
from host.body.description import Actuator, Body, Sensor, Variable
from host.body.reference import BodyReference
from host.devices.analog import AnalogSetup
from host.hardware.calibration import Calibration
from host.network.arithmetic import ONE
from host.network.builder import NetworkBuilder
from host.network.reference import Reference
from host.robots.catalog import preset_robot
from tests.codegen.c_support import SOURCES, compile_for_host, controller_of, output_of, run_on_avr
from tests.codegen.scripted_board import runner_firmware
from tests.support import random_controller

FORMS = [
    *(f"({{}} {operator} {{}})" for operator in ("+", "+", "-", "-", "*", "*", "<", "<=", ">", ">=", "==", "!=")),
    *(f"({{}} >> {bits})" for bits in (0, 1, 7, 15, 16, 30)),
    *("({} and {})", "({} or {})", "(not {})", "(-{})", "({} if {} else {})"),
    *("min({}, {})", "max({}, {})", "abs({})", "isqrt({})", "({0} + ({1} - {0} >> 2))"),
]
NUMBERS = ["0", "1", "(-1)", "3", "255", "ONE", "32767", "32768", "(-32768)", "65536", "(-100000)"]
# Names that C, or the templates, use for something else.
AWKWARD = ["int", "sensors", "inputs", "network", "i", "main"]


def on_host(folder, *sources):
    # Random rules compare things that are always equal, which is no fault of the generator's.
    return output_of(compile_for_host(folder, *sources, flags=["-Wno-error"]))


def counters_on(platform, controller, readings, folder, calibration=None):
    runner_firmware(controller, calibration).write(folder)
    (folder / "readings.h").write_text("".join(f"{{{', '.join(map(str, row))}}},\n" for row in readings))
    return list(map(int, platform(folder, "controller.c", "body.c", SOURCES / "tick_body.c").split()))


def assert_same_as_reference(platform, controller, folder, ticks):
    rng, body = random.Random(0), controller.body
    readings = []
    while len(readings) < ticks:
        analog = [0, 0, 0, 1023, rng.randrange(1024)]
        row = [rng.choice([0] * 15 + [1023] if s.kind == "switch" else analog) for s in body.sensors]
        readings += [row] * rng.randint(1, 1 + ticks // 20)
    body_rules, reference = (
        BodyReference(controller.network, body),
        Reference(controller.network, controller.parameters),
    )
    expected = []
    for row in readings:
        body_rules.count(reference.step(body_rules.sense([min(raw * 16_401 >> 10, ONE) for raw in row])))
        expected += [body_rules.values[name] for name in body.counters]
    assert len(set(expected)) > 20
    assert counters_on(platform, controller, readings, folder, Calibration()) == expected


def lamp():
    net = NetworkBuilder(["eye"], centred=True)
    net.neuron("cell", net.bias("b", 0, 0))
    net.connect("eye", "cell", net.weight("w", -4, 4))
    net.output("lamp", "cell")
    return net.build()


def random_body(seed):
    rng = random.Random(seed)
    ranges = [
        (-1, 1),
        (-127, 127),
        (0, 128),
        (0, ONE),
        (-32_767, 32_767),
        (-32_768, 32_768),
        (-(2**30), 2**30),
        (1 - 2**31, 2**31 - 1),
    ]
    held = {name: rng.choice(ranges) for name in AWKWARD + [f"x{number}" for number in range(60)]}
    spans = held | {"eye": (0, ONE), "ear": (0, ONE), "lamp": lamp().output_range}

    def rule(depth):
        if depth == 0:
            return rng.choice(rng.choice([NUMBERS, list(held), ["eye", "ear", "lamp"]]))
        text = rng.choice(FORMS).format(*(rule(rng.randrange(depth)) for _ in range(3)))
        try:
            rules.span(rules.parse(text), spans)
        except ValueError:
            return rule(depth)
        return text

    return Body(
        sensors=[Sensor(name="eye", kind="light"), Sensor(name="ear", kind="distance")],
        actuators=[Actuator(name="lamp", kind="servo")],
        after=[Variable(name=name, rule=rule(4), low=low, high=high) for name, (low, high) in held.items()],
        counters=list(held),
    )


@pytest.mark.parametrize("platform", [on_host, run_on_avr])
@pytest.mark.parametrize("preset", ["octopod", "hexapod", "rover"])
def test_built_in_bodies_count_as_the_reference_does(preset, platform, tmp_path):
    assert_same_as_reference(platform, random_controller(preset_robot(preset), preset), tmp_path, 200)


@pytest.mark.parametrize("platform", [on_host, run_on_avr])
@pytest.mark.parametrize("seed", range(4))
def test_random_rules_count_as_the_reference_does(seed, platform, tmp_path):
    assert_same_as_reference(platform, controller_of(lamp(), random_body(seed)), tmp_path, 25)


@pytest.mark.parametrize(("zero", "full"), [(0, 1023), (900, 300), (500, 516)])
def test_calibrated_levels_read_as_zero_and_one_with_a_line_between(zero, full, tmp_path):
    body = Body(
        sensors=[Sensor(name="eye", kind="light")],
        actuators=[Actuator(name="lamp", kind="servo")],
        after=[Variable(name="seen", rule="eye")],
        counters=["seen"],
    )
    calibration = Calibration(sensors={"eye": AnalogSetup(zero=zero, full=full)})
    seen = counters_on(on_host, controller_of(lamp(), body), [[raw] for raw in range(1024)], tmp_path, calibration)
    assert (seen[zero], seen[full]) == (0, ONE)
    line = [ONE * min(max((raw - zero) / (full - zero), 0), 1) for raw in range(1024)]
    assert seen == pytest.approx(line, abs=1)
