"""Target `c`: the generated network against the reference, on this machine, an AVR and a Cortex-M4."""

import re

import numpy as np
import pytest

from host.boards.tools import run
from host.codegen.c import Table
from host.codegen.firmware import generate
from host.hardware.target import load_target
from host.link.protocol import pack_int16
from host.network.arithmetic import INT16_MAX, INT16_MIN, ONE
from host.network.builder import NetworkBuilder
from host.network.reference import Reference
from host.robots.catalog import preset_robot
from host.runs.controllers import load_controller
from tests.codegen.c_support import SOURCES, compile_for_host, controller_of, modular_network, output_of, run_on_avr
from tests.network.test_kernel import random_network
from tests.support import gapwalk_in_process as gapwalk
from tests.support import parameter_sets, random_controller


@pytest.fixture(scope="module")
def evolved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evolved") / "run"
    gapwalk("evolve", "octopod", "--out", folder, "--generations", 600, "--workers", 1)
    return folder


def write_c(controller, folder):
    generate(controller, load_target("c")).write(folder)


def assert_same_as_reference(controller, folder, sets, ticks):
    rng, network = np.random.default_rng(0), controller.network
    given, expected = [ticks], []
    for number, parameters in enumerate([controller.parameters, *sets]):
        reference = Reference(network, parameters)
        given += list(parameters) if number else []
        for tick in range(ticks):
            ends = [INT16_MIN, -ONE, 0, ONE, INT16_MAX]
            inputs = rng.choice(ends if tick % 2 else np.arange(-ONE, ONE), len(network.inputs)).tolist()
            given += inputs
            expected.append(reference.step(inputs) + reference.states)
    program = compile_for_host(folder, "controller.c", SOURCES / "step_network.c")
    printed = output_of(program, " ".join(map(str, given)))
    assert [list(map(int, line.split())) for line in printed.splitlines()] == expected


def test_generated_sources_of_an_evolved_octopod_build_alone_and_match_the_reference(evolved, tmp_path):
    gapwalk("generate", evolved, "--target", "c", "--out", tmp_path)
    written = sorted(path.name for path in tmp_path.glob("[!.]*"))
    assert written == ["controller.c", "controller.h", "controller_body.c", "controller_body.h"]
    assert_same_as_reference(load_controller(evolved), tmp_path, [], 400)


@pytest.mark.parametrize("preset", ["octopod", "hexapod", "rover"])
def test_random_and_extreme_genomes_match_the_reference(preset, tmp_path):
    controller = random_controller(preset_robot(preset), preset)
    write_c(controller, tmp_path)
    assert_same_as_reference(controller, tmp_path, parameter_sets(controller.network, 20), 20)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("draw", [random_network, modular_network])
def test_random_networks_match_the_reference(draw, seed, tmp_path):
    controller = controller_of(draw(seed), seed=seed)
    write_c(controller, tmp_path)
    assert_same_as_reference(controller, tmp_path, parameter_sets(controller.network, 8, seed), 10)


def test_a_leak_across_the_whole_of_16_bits_matches_the_reference(tmp_path):
    net = NetworkBuilder(["x"])
    net.neuron("n", net.bias("bias", 0, 0), net.rate("rate", 0, 1), start=-255)
    weight = net.weight("w", -63.9, 63.9)
    for _ in range(4):
        net.connect("x", "n", weight)
    net.output("y", "n")
    controller = controller_of(net.build())
    write_c(controller, tmp_path)
    assert_same_as_reference(controller, tmp_path, parameter_sets(controller.network, 100), 20)


@pytest.mark.parametrize("seed", range(8))
def test_random_networks_pass_their_self_test_with_the_avr_assembly(seed, tmp_path):
    write_c(controller_of(modular_network(seed), seed=seed), tmp_path)
    assert run_on_avr(tmp_path, "controller.c", SOURCES / "self_test.c") == "0"


def self_test_on_cortex_m4(folder):
    chip = ["-mcpu=cortex-m4", "-mthumb", "-O2", "--specs=rdimon.specs", "-I."]
    layout = (
        "-Wl,--section-start=.vectors=0x08000000,-Ttext=0x08001000,-Tdata=0x20000000,--section-start=.init=0x08000100"
    )
    sources = ["controller.c", SOURCES / "self_test.c", SOURCES / "cortex_m4.c"]
    run(["arm-none-eabi-gcc", *chip, layout, *sources, "-o", "self_test.elf"], folder=folder)
    machine = ["-M", "netduinoplus2", "-nodefaults", "-display", "none", "-semihosting"]
    return int(run(["qemu-system-arm", *machine, "-kernel", "self_test.elf"], folder=folder, seconds=120))


def test_the_self_test_passes_on_a_cortex_m4_and_fails_with_a_changed_weight(evolved, tmp_path):
    write_c(load_controller(evolved), tmp_path)
    assert self_test_on_cortex_m4(tmp_path) == 0
    source = tmp_path / "controller.c"
    first_weight = re.compile(r"(evolved_parameters\[\d+\] CONTROLLER_FLASH = \{\s+)(-?\d+)")
    source.write_text(first_weight.sub(lambda found: found[1] + str(int(found[2]) ^ 8), source.read_text(), count=1))
    assert self_test_on_cortex_m4(tmp_path) > 0


def test_the_network_needs_no_library_and_no_floats(tmp_path):
    write_c(random_controller(preset_robot("octopod"), "octopod"), tmp_path)
    # A Cortex-M0 has no floating point and no division, so either would show as a call.
    run(["arm-none-eabi-gcc", "-mcpu=cortex-m0", "-ffreestanding", "-Os", "-c", "controller.c"], folder=tmp_path)
    assert run(["arm-none-eabi-nm", "--undefined-only", "controller.o"], folder=tmp_path) == ""


@pytest.mark.parametrize(
    "name", ["*/ #error */", "a\n#error b\r#error c", "end??/", "back\\", "{{ 7 * 7 }}", "Zoë 蜘蛛"]
)
def test_a_name_stays_text(name, tmp_path):
    def code(controller_name):
        write_c(controller_of(random_network(0), name=controller_name), tmp_path)
        return run(["gcc", "-std=c99", "-Wall", "-Werror", "-E", "-P", "controller.c"], folder=tmp_path)

    assert code(name) == code("plain")


@pytest.mark.parametrize("values", [[0x21] * 3, [0x21, 0], [0, 0x21], [0x2121] * 2, [0x2100, 0x2121, -5]])
def test_no_table_can_call_up_the_bootloaders_monitor(values):
    table = Table("table", values)
    stored = bytes(table.stored) if table.type == "uint8_t" else pack_int16(table.stored)
    assert b"!!!" not in b"!!" + stored + b"!!"
    assert [value ^ table.mask for value in table.stored] == values


def test_masked_tables_give_the_same_outputs(tmp_path):
    network = preset_robot("octopod").network
    parameters = [min(max(0x2121, p.low), p.high) for p in network.parameters]
    controller = controller_of(network).model_copy(update={"parameters": parameters})
    write_c(controller, tmp_path)
    assert "Stored XOR" in (tmp_path / "controller.c").read_text()
    assert_same_as_reference(controller, tmp_path, [], 20)
