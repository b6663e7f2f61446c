import pickle
import time
from copy import deepcopy

import numpy as np
import pytest

from host.network import kernel_source, lanes
from host.network.arithmetic import ONE
from host.network.builder import NetworkBuilder
from host.network.kernel import Batch, Kernel
from host.network.layout import LANES
from host.network.reference import Reference
from host.network.sharing import run_parallel
from host.robots.catalog import preset_robot
from host.support.errors import BadInput, GapwalkError
from tests.support import parameter_sets


def random_network(seed):
    """Any mix of gates, shared weights and leaks, with sums that come close to the limit of 16 bits."""
    rng = np.random.default_rng(seed)
    inputs = [f"in{i}" for i in range(rng.integers(1, 4))]
    neurons = [f"n{i}" for i in range(rng.integers(1, 7))]
    signals = ["one", *inputs, *neurons]
    net = NetworkBuilder(inputs, centred=seed % 2 == 1)
    weights = [net.weight(f"w{i}", -62, 62) for i in range(5)]
    bias, rates = net.bias("bias", -4, 4), [None, net.rate("rate", 0, 1), net.rate("other", 0, 1)]
    gates = [None] + [
        net.gate({signal: weights[rng.integers(5)] for signal in rng.choice(signals, rng.integers(4)).tolist()})
        for _ in range(rng.integers(4))
    ]
    for name in neurons:
        net.neuron(name, bias, rates[rng.integers(3)], start=rng.uniform(-250, 250))
        net.output(f"{name}_out", name)
        for source in rng.choice(signals, rng.integers(5)).tolist():
            net.connect(source, name, weights[rng.integers(5)], gates[rng.integers(len(gates))])
    return net.build()


def assert_same_as_reference(network, parameters, ticks):
    rng = np.random.default_rng(0)
    batch, references = Batch(network, parameters), [Reference(network, row) for row in parameters]
    for tick in range(ticks):
        shape = (len(parameters), len(network.inputs))
        inputs = rng.integers(-ONE, ONE, shape) if tick % 2 else rng.choice([-99_999, -ONE, 0, ONE, 32_767], shape)
        expected = [reference.step(row) for reference, row in zip(references, inputs, strict=True)]
        assert batch.step(inputs).tolist() == expected


@pytest.mark.parametrize("preset", ["octopod", "hexapod", "rover"])
def test_built_in_networks_match_the_reference(preset):
    network = preset_robot(preset).network
    assert_same_as_reference(network, parameter_sets(network, LANES + 3), 20)


@pytest.mark.parametrize("seed", range(30))
def test_random_networks_match_the_reference(seed):
    network = random_network(seed)
    assert_same_as_reference(network, parameter_sets(network, 1 + 2 * seed, seed), 15)


def test_a_leak_across_the_whole_of_16_bits_matches_the_reference():
    net = NetworkBuilder(["x"])
    net.neuron("n", net.bias("bias", 0, 0), net.rate("rate", 0, 1), start=-250)
    weight = net.weight("w", 63, 63)
    for _ in range(4):
        net.connect("x", "n", weight)
    net.output("y", "n")
    network = net.build()
    # Half way from one extreme to the other is where the sigmoid can show a wrong bit.
    parameters = np.array([(0, rate, 63 * 512) for rate in range(8100, 8230)])
    outputs = Batch(network, parameters).step([ONE])
    assert outputs.tolist() == [Reference(network, row).step([ONE]) for row in parameters]
    assert len(np.unique(outputs)) > 100


def test_a_kernel_that_differs_from_the_reference_is_refused(monkeypatch):
    monkeypatch.setattr(kernel_source, "_leak", lambda state, drive, rate: drive)
    with pytest.raises(GapwalkError, match="reference's numbers"):
        Kernel(preset_robot("hexapod").network)


def test_vector_operations_that_differ_from_numpys_are_refused(monkeypatch):
    lanes.check_lanes.__wrapped__()
    monkeypatch.setattr(lanes, "_exercise", lambda rows, totals: None)
    with pytest.raises(GapwalkError, match="reference's numbers"):
        lanes.check_lanes.__wrapped__()


@pytest.mark.parametrize("copy", [deepcopy, lambda batch: pickle.loads(pickle.dumps(batch))])
def test_a_copy_goes_on_from_the_same_state_by_itself(copy):
    network = preset_robot("hexapod").network
    batch = Batch(network, parameter_sets(network, LANES + 1))
    batch.step([0, ONE, 0])
    twin = copy(batch)
    assert [twin.step([0, 0, 0]).tolist() for _ in range(2)] == [batch.step([0, 0, 0]).tolist() for _ in range(2)]


def test_reset_starts_again():
    network = preset_robot("hexapod").network
    batch = Batch(network, parameter_sets(network, 5))
    first = batch.step([0, ONE, 0])
    assert not np.array_equal(batch.step([0, ONE, 0]), first)
    batch.reset()
    assert np.array_equal(batch.step([0, ONE, 0]), first)


@pytest.mark.parametrize(("inputs", "cause"), [(np.zeros((3, 5)), "shape"), (0, "shape"), ([0, np.nan, 0], "NaN")])
def test_wrong_inputs_are_refused(inputs, cause):
    network = preset_robot("hexapod").network
    with pytest.raises(BadInput, match=cause):
        Batch(network, parameter_sets(network, 5)).step(inputs)


def test_parameters_of_another_network_are_refused():
    with pytest.raises(BadInput, match="row of 177"):
        Batch(preset_robot("hexapod").network, np.zeros((4, 176)))


@pytest.mark.parametrize("population", [1, LANES, 100, 1000])
@pytest.mark.parametrize("workers", [1, 2, 7])
def test_spread_covers_everyone_once_in_whole_blocks(population, workers):
    shares = []
    run_parallel(lambda first, last: shares.append(range(first, last)), population, workers)
    assert sorted(i for share in shares for i in share) == list(range(population))
    assert all(share.start % LANES == 0 for share in shares)


def test_a_failure_in_any_share_reaches_the_caller_and_later_work_is_whole():
    def fail_at_the_end(first, last):
        time.sleep(0.001)  # lets the helpers in
        if last == 1000:
            raise ValueError("the last share")

    for _ in range(20):
        with pytest.raises(ValueError, match="last share"):
            run_parallel(fail_at_the_end, 1000, 3)
        done = []
        run_parallel(lambda first, last, done=done: time.sleep(0.001) or done.append(last - first), 1000, 3)
        assert sum(done) == 1000
