"""Real compilers and linkers. Those of leJOS run when LEJOS_HOME or NXJ_HOME is set."""

import os
import re
import subprocess

import pytest

from host.codegen.firmware import generate
from host.controller import load_controller
from host.errors import BadInput
from host.network.builder import NetworkBuilder
from host.robots.rover.robot import Rover
from host.robots.walker.robot import Walker
from host.target import load_target
from host.toolchain.image import build
from host.toolchain.lejos_rcx import estimate_linked_bytes
from tests.support import parameter_sets, random_controller


def needs(variable):
    return pytest.mark.skipif(not os.environ.get(variable), reason=f"leJOS is the user's to install: set {variable}")


def rover_with(units):
    net = NetworkBuilder(["dark_left", "dark_right"], centred=True)
    for i in range(units):
        net.neuron(f"n{i}", net.bias(f"b{i}", -4, 4))
        for j in range(units):
            net.connect(f"n{j}", f"n{i}", net.weight(f"w{j}_{i}", -4, 4))
    net.output("left", "n0")
    net.output("right", "n1")
    network = net.build()
    parameters = tuple(parameter_sets(network, 3)[2].tolist())
    return random_controller(Rover(), "rover").model_copy(update={"network": network, "parameters": parameters})


@pytest.mark.parametrize(
    ("target", "suffix", "start"),
    [
        ("rcx-brickos", ".lx", b"brickOS\0"),
        ("nxt-nxc", ".rxe", b"MindstormsNXT\0"),
        pytest.param("rcx-lejos", ".bin", b"\xca\xf6", marks=needs("LEJOS_HOME")),
        pytest.param("nxt-lejos", ".nxj", b"\xf7\xca", marks=needs("NXJ_HOME")),
    ],
)
def test_an_evolved_rover_becomes_a_real_image(target, suffix, start, rover_run, tmp_path):
    image = build(generate(load_controller(rover_run), load_target(target)), tmp_path / "a b é")
    assert image.path.suffix == suffix
    assert image.path.read_bytes().startswith(start)


def test_the_octopod_fits_an_unos_budget(tmp_path):
    image = build(generate(random_controller(Walker(), "walker"), load_target("mega2560")), tmp_path)
    assert image.flash_bytes <= 12_000
    assert image.ram_bytes <= 1500


@needs("LEJOS_HOME")
@pytest.mark.parametrize("units", [None, 3, 10, 14])
def test_the_emulators_estimate_is_near_the_linked_size(units, tmp_path):
    target = load_target("rcx-lejos")
    controller = rover_with(units) if units else random_controller(Rover(), "rover")
    firmware = generate(controller, target.model_copy(update={"memory": None}))
    assert estimate_linked_bytes(firmware) == pytest.approx(build(firmware, tmp_path).flash_bytes, rel=0.01)


@pytest.mark.parametrize(
    ("target", "units", "sizes"),
    [
        ("rcx-lejos", 20, r"needs [\d,]+ bytes of RAM and rcx-lejos has 13,888"),
        ("rcx-lejos", 23, "552 parameters.*511"),
        ("rcx-brickos", 40, r"needs [\d,]+ bytes of RAM"),
    ],
)
def test_a_network_too_large_for_the_brick_is_refused_with_the_sizes(target, units, sizes, tmp_path):
    with pytest.raises(BadInput, match=sizes):
        build(generate(rover_with(units), load_target(target)), tmp_path, emulated=True)


def test_the_rcx_classes_keep_to_tinyvms_limits(rover_run, tmp_path):
    image = build(generate(load_controller(rover_run), load_target("rcx-lejos")), tmp_path, emulated=True)
    names = [path.stem for path in tmp_path.glob("*.java")]
    listing = subprocess.check_output(["javap", "-c", "-p", "-constants", "-cp", image.path, *names], text=True)
    code = re.findall(r"^ +\d+: (\w+) *(.*)", listing, re.MULTILINE)
    opcodes = {opcode for opcode, _ in code}
    assert "imul" in opcodes
    assert not opcodes & {"tableswitch", "lookupswitch", "iinc_w", "invokedynamic", "new"}
    assert not [each for each in opcodes if re.fullmatch("[lfd](add|sub|mul|div|rem|neg|cmp.?|u?sh.|and|x?or)", each)]
    assert len({argument for opcode, argument in code if opcode.startswith("ldc")}) < 200  # of 256, with the library's
    assert not re.search("// String|java/lang/Math", listing)
    for members in listing.split("Compiled from"):
        assert len(re.findall(r"^  \S", members, re.MULTILINE)) <= 255
    for method in re.split(r"\n(?=  \S)", listing):
        assert "newarray" not in method or method.startswith("  static {}"), "The RCX has no garbage collector."


def test_the_nxc_program_has_no_shift_whose_meaning_differs_from_c(rover_run):
    files = generate(load_controller(rover_run), load_target("nxt-nxc")).files
    assert [name for name, text in files.items() if ">>" in text] == []
