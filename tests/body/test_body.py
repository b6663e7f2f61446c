import pytest
from hypothesis import given
from hypothesis import strategies as st

from host.body import rules
from host.body.description import Actuator, Body, Sensor, Variable
from host.body.reference import BodyReference
from host.network.arithmetic import ONE
from host.network.builder import NetworkBuilder

SPANS = {"a": (-300, 70), "b": (5, 1000)}


def lamp():
    builder = NetworkBuilder(["seen"])
    builder.neuron("cell", builder.bias("b", 0, 0))
    builder.output("lamp", "cell")
    return builder.build()


def body(*after, seen="ONE if eye > 100 else 0", counters=()):
    return Body(
        sensors=[Sensor(name="eye", kind="light")],
        actuators=[Actuator(name="lamp", kind="servo")],
        before=[Variable(name="seen", rule=seen, low=0, high=ONE)],
        after=after,
        counters=counters,
    )


@pytest.mark.parametrize(
    "rule", ["a * b - a", "-a >> 3", "abs(a) * -b", "max(a, b, 9) - min(a, 3)", "a if b > 9 else a * a", "(a < b) + 2"]
)
@given(a=st.integers(*SPANS["a"]), b=st.integers(*SPANS["b"]))
def test_a_rule_means_what_python_means_and_stays_in_its_span(rule, a, b):
    values = {"a": a, "b": b}
    result = rules.evaluate(rules.parse(rule), values)
    low, high = rules.span(rules.parse(rule), SPANS)
    assert result == eval(rule, {}, values)
    assert low <= result <= high


@pytest.mark.parametrize("rule", ["a / 2", "a >> b", "1.5", "a.real", "print(a)", "1 < a < 3", "a +", "'x'", ""])
def test_other_python_is_no_rule(rule):
    with pytest.raises(ValueError, match=r"cannot hold|not an expression"):
        rules.parse(rule)


def test_the_reference_runs_its_rules_in_order_and_saturates():
    counted = body(
        Variable(name="flashes", rule="flashes + (seen > was)"),
        Variable(name="was", rule="seen"),
        Variable(name="glow", rule="glow + lamp", high=25),
        counters=["flashes", "glow"],
    )
    counted.check(lamp())
    body_rules = BodyReference(lamp(), counted)
    inputs = []
    for eye in (0, 200, 200, 0, 200):
        inputs += body_rules.sense([eye])
        body_rules.count([10])
    assert inputs == [0, ONE, ONE, 0, ONE]
    assert body_rules.counters == {"ticks": 5, "flashes": 2, "glow": 25}


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (body(Variable(name="big", rule="big * 4")), "rule for big.*overflow"),
        (body(Variable(name="ticks", rule="0")), "ticks is used twice"),
        (body(seen="lamp"), "lamp is no sensor"),
        (body(counters=["laps"]), "counter laps"),
    ],
)
def test_a_body_that_does_not_fit_is_refused_by_name(wrong, message):
    with pytest.raises(ValueError, match=message):
        wrong.check(lamp())
