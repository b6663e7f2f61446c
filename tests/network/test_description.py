import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from host.network.arithmetic import INT16_MAX, ONE, STATE_ONE, leak, sigmoid
from host.network.builder import NetworkBuilder
from host.network.reference import Reference
from host.support.errors import BadInput

int16 = st.integers(-INT16_MAX, INT16_MAX)


def fan_in(count, reach):
    builder = NetworkBuilder(["eye"])
    weight = builder.weight("w", -reach, reach)
    builder.neuron("hub", builder.bias("b", -4, 4))
    for _ in range(count):
        builder.connect("eye", "hub", weight)
    builder.output("out", "hub")
    return builder


def test_sigmoid_rises_from_zero_to_one_close_to_the_logistic_curve():
    inputs = range(-1000, 1001)
    outputs = [sigmoid(x) for x in inputs]
    assert outputs == sorted(outputs)
    assert (sigmoid(-INT16_MAX), sigmoid(0), sigmoid(INT16_MAX)) == (0, ONE // 2, ONE)
    assert max(abs(sigmoid(x) / ONE - 1 / (1 + math.exp(-x / STATE_ONE))) for x in inputs) < 0.022


@given(int16, int16, st.integers(0, ONE))
def test_a_leak_never_overshoots(state, drive, rate):
    assert min(state, drive) <= leak(state, drive, rate) <= max(state, drive)
    assert leak(state, drive, ONE) == drive


def test_the_proof_refuses_a_network_just_past_the_limit_by_name():
    fan_in(15, 16).build()
    with pytest.raises(BadInput, match=r"neuron hub could overflow.*260"):
        fan_in(16, 16).build()


def test_inputs_are_clamped_so_the_proof_holds_for_any_input():
    network = fan_in(15, 16).build()
    reference = Reference(network, [parameter.high for parameter in network.parameters])
    reference.step([INT16_MAX])
    assert reference.states == [15 * 16 * STATE_ONE]


def test_a_gate_passes_its_synapse_only_above_zero():
    builder = NetworkBuilder(["key"])
    unit = builder.weight("unit", 4, 4)
    builder.neuron("lamp", builder.bias("b", 0, 0))
    builder.connect("one", "lamp", unit, builder.gate({"key": unit}))
    builder.output("light", "lamp")
    network = builder.build()
    reference = Reference(network, [parameter.low for parameter in network.parameters])
    assert [reference.step([key]) for key in (0, ONE, -ONE)] == [[ONE // 2], [ONE], [ONE // 2]]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda builder: builder.connect("ear", "hub", 0), "no signal named 'ear'"),
        (lambda builder: builder.connect("eye", "hub", 1), "used as a weight"),
        (lambda builder: builder.connect("eye", "hub", 0, gate=3), "gate that does not exist"),
        (lambda builder: builder.neuron("hub", 1), "hub is used twice"),
        (lambda builder: builder.neuron("x */ y", 1), "should match pattern"),
        (lambda builder: builder.rate("fast", 0, 1.5), "between 0 and 1"),
    ],
)
def test_a_wrong_description_is_refused(spoil, message):
    builder = fan_in(1, 1)
    spoil(builder)
    with pytest.raises(BadInput, match=message):
        builder.build()
