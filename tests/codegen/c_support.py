"""Building generated C for this machine under the sanitizers, and for an AVR, whose int has 16 bits."""

import re
import subprocess
from pathlib import Path

import numpy as np

from host.boards.tools import run
from host.body.controller import Controller
from host.body.description import Actuator, Body, Sensor
from host.network.builder import NetworkBuilder
from tests.support import parameter_sets

SOURCES = Path(__file__).parent / "c"
STRICT = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
UBSAN = ["-fsanitize=undefined,bounds-strict", "-fno-sanitize-recover=all"]


def compile_for_host(folder, *sources, flags=()):
    run(["gcc", *STRICT, *UBSAN, *flags, "-I.", *sources, "-o", "program"], folder=folder)
    return folder / "program"


def output_of(program, given=""):
    done = subprocess.run([program], input=given, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def serial_lines(printed):
    """What a chip sent, from the lines that simavr prints: it is green, with a dot for each line-end character."""
    return (found[1].rstrip(".") for line in printed if (found := re.search(r"\x1b\[32m(.*)", line)))


def run_on_avr(folder, *sources):
    flags = ["-mmcu=atmega2560", "-std=gnu99", "-Os", "-I."]
    run(["avr-gcc", *flags, *sources, SOURCES / "avr_console.c", "-o", "program.elf"], folder=folder)
    printed = run(["simavr", "-m", "atmega2560", "-f", "16000000", "program.elf"], folder=folder, seconds=120)
    return "\n".join(serial_lines(printed.splitlines()))


def controller_of(network, body=None, seed=0, name="test"):
    body = body or Body(
        sensors=[Sensor(name=name, kind="light") for name in network.inputs],
        actuators=[Actuator(name=name, kind="servo") for name in network.output_names],
    )
    parameters = parameter_sets(network, 3, seed)[2].tolist()
    return Controller(name=name, robot={}, parameters=parameters, network=network, body=body)


def modular_network(seed):
    """Copies of a random module, some a little different, so that loops, look-up tables and shared gates all occur."""
    rng = np.random.default_rng(seed)
    inputs = [f"in{i}" for i in range(rng.integers(1, 5))]
    copies, size = int(rng.choice([1, 2, 3, 9])), int(rng.integers(1, 8))
    net = NetworkBuilder(inputs, centred=seed % 2 == 1)
    reach = min(62, 240 / (size + 3))  # sums come close to the limit of 16 bits
    weights = [net.weight(f"w{i}", -reach, reach) for i in range(size * size + 4)]
    biases = [net.bias(f"b{i}", -4, 4) for i in range(size)]
    rates = [None if rng.random() < 0.3 else net.rate(f"r{i}", 0, 1) for i in range(size)]
    gated = rng.random((size, size + 3)) < rng.choice([0, 0.5, 1])
    for copy in range(copies):
        cells = [f"n{copy}_{i}" for i in range(size)]
        neighbour = f"n{rng.integers(copies)}_0"
        gates = [net.gate({inputs[0]: weights[k], cells[0]: weights[-1], "one": weights[-2]}) for k in range(2)]
        gates.append(net.gate({}))
        for i, cell in enumerate(cells):
            net.neuron(cell, biases[i], rates[i], start=rng.uniform(-250, 250))
            for k, source in enumerate([*cells, neighbour, inputs[i % len(inputs)], "one"]):
                if rng.random() < 0.98:
                    gate = gates[2 if rng.random() < 0.02 else i % 2] if gated[i, k] else None
                    net.connect(source, cell, weights[i * size + k], gate)
        net.output(f"out{copy}", str(rng.choice(cells)))
    return net.build()
