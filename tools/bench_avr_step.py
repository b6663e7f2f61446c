"""Cycles for one octopod step on an ATmega2560 in simavr, beside the same network in floats with expf.

python tools/bench_avr_step.py
"""

import tempfile
from pathlib import Path

import jinja2
import numpy as np

from host.boards.tools import run
from host.body.controller import Controller
from host.codegen.firmware import generate
from host.hardware.target import load_target
from host.network.arithmetic import ONE, SCALES
from host.network.reference import Reference
from host.robots.catalog import preset_robot

SOURCES = Path(__file__).parent / "avr_step"
SETS, TICKS = 32, 20
AVR_GCC = ["avr-gcc", "-mmcu=atmega2560", "-Os", "-std=gnu99"]


def parameter_sets(network, rng):
    """The slowest steps have every gate open and no neuron saturated, so some sets have only their gates high."""
    low, high = np.array([(parameter.low, parameter.high) for parameter in network.parameters]).T
    gating = np.isin(np.arange(len(low)), [term.weight for gate in network.gates for term in gate.terms])
    sets = [low, high]
    while len(sets) < SETS:
        drawn = rng.integers(low, high + 1)
        sets += [drawn, np.where(gating, high, drawn), np.where(gating, high, np.clip(drawn // 8, low, high))]
    return np.array(sets[:SETS])


def measure(folder, source, **context):
    """Each step's cycles and outputs."""
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(SOURCES), undefined=jinja2.StrictUndefined)
    for name in ("main.c", "float_network.c"):
        (folder / name).write_text(templates.get_template(f"{name}.j2").render(context))
    run([*AVR_GCC, "main.c", source, "-lm", "-o", "step.elf"], folder=folder)
    lines = [line.split() for line in run([folder / "count_cycles", folder / "step.elf"]).splitlines()]
    marks = np.array([int(line[1]) for line in lines if line[0] == "cycle"])
    outputs = np.frombuffer(bytes(int(line[1]) for line in lines if line[0] == "byte"), "<i2")
    return marks[1::2] - marks[::2], outputs.reshape(SETS, TICKS, -1)


def main():
    robot, rng = preset_robot("octopod"), np.random.default_rng(0)
    network = robot.network
    sets, ticks = parameter_sets(network, rng), rng.integers(0, ONE + 1, (TICKS, len(network.inputs)))
    controller = Controller(name="octopod", robot={}, parameters=sets[0].tolist(), network=network, body=robot.body)
    context = {"network": network, "sets": sets, "ticks": ticks, "scales": SCALES}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        generate(controller, load_target("c")).write(folder)
        run(["gcc", "-O2", SOURCES / "count_cycles.c", "-lsimavr", "-lelf", "-o", folder / "count_cycles"])
        ours, outputs = measure(folder, "controller.c", floats=False, **context)
        theirs, float_outputs = measure(folder, "float_network.c", floats=True, **context)

    references = (Reference(network, parameters) for parameters in sets)
    if outputs.tolist() != [[reference.step(inputs) for inputs in ticks] for reference in references]:
        raise SystemExit("The chip's outputs differ from the reference's.")
    apart = np.abs(outputs - float_outputs)[:, 0].mean() / ONE
    print(f"{len(ours)} steps equal the reference; the peer's first outputs are {apart:.3f} from them on average")
    print(f"{'cycles':14}{'least':>10}{'mean':>10}{'worst':>10}")
    for label, cycles in (("gapwalk", ours), ("float, expf", theirs)):
        print(f"{label:14}{cycles.min():10,}{cycles.mean():10,.0f}{cycles.max():10,}")
    print(f"{'times fewer':14}{'':10}{theirs.mean() / ours.mean():10.1f}{theirs.max() / ours.max():10.1f}")


if __name__ == "__main__":
    main()
