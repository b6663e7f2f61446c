"""Real compilers and linkers. Those of leJOS run when LEJOS_HOME or NXJ_HOME is set."""

import os

import pytest

from host.boards.build import build
from host.codegen.firmware import generate
from host.hardware.target import load_target
from host.network.builder import NetworkBuilder
from host.robots.rover.robot import Rover
from host.robots.walker.robot import Walker
from host.runs.controllers import load_controller
from host.support.errors import BadInput
from tests.support import flashed, parameter_sets, random_controller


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
    firmware = generate(random_controller(Walker(), "walker"), load_target("uno-pca9685"))
    bare, whole = build(firmware.with_limits(recording_bytes=0), tmp_path / "bare"), build(firmware, tmp_path)
    assert whole.flash_bytes <= 11_600
    assert bare.ram_bytes <= 1450
    assert 0 <= whole.ram_bytes - bare.ram_bytes - firmware.target.runner.recording_bytes <= 16  # the queue's indices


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


@pytest.mark.parametrize(("target", "units"), [("rcx-lejos", 13), ("rcx-brickos", 26)])
def test_a_large_network_gets_fewer_slots_and_keeps_its_build_id(target, units):
    controller = rover_with(units)
    firmware = generate(controller, load_target(target))
    with flashed(controller, target) as board:
        assert 1 <= board.runner().greeting.slots < firmware.slots
        assert board.holds(firmware)


def test_the_nxc_program_has_no_shift_whose_meaning_differs_from_c(rover_run):
    files = generate(load_controller(rover_run), load_target("nxt-nxc")).files
    assert [name for name, text in files.items() if ">>" in text] == []
