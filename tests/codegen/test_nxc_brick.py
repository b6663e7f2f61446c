"""What the real nbc makes of the runner, against the limits of LEGO's firmware: its ports, its sleep and its memory."""

import struct
from dataclasses import replace

import pytest

from host.boards.build import build
from host.body.description import Actuator, Body, Sensor
from host.codegen.firmware import generate
from host.hardware.target import load_target
from host.link import protocol
from host.link.protocol import Command, State
from host.network.builder import NetworkBuilder
from host.support.errors import BadInput
from tests.codegen.c_support import controller_of
from tests.codegen.nxc_support import TARGET, brick_with, build_for_nxt, feeler, fetch, order, start
from tests.codegen.nxt_bytecode import BATTERY_MV, Brick

LONGER_THAN_SLEEP_MS = 130_000


def dense(units):
    """A controller with a weight of its own between every two units."""
    net = NetworkBuilder(["eye"])
    for i in range(units):
        net.neuron(f"n{i}", net.bias(f"b{i}", -4, 4))
        for j in range(units):
            net.connect(f"n{j}", f"n{i}", net.weight(f"w{j}_{i}", -1, 1))
    net.output("wheel", "n0")
    body = Body(sensors=[Sensor(name="eye", kind="light")], actuators=[Actuator(name="wheel", kind="motor")])
    return controller_of(net.build(), body)


pytestmark = pytest.mark.xdist_group("feeler")


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    return build_for_nxt(feeler(), tmp_path_factory.mktemp("feeler"))


@pytest.fixture
def brick(image):
    return Brick(image.path.read_bytes())


@pytest.mark.parametrize("ids", [(0x7FFFFFFF, 0x80000000), (0xFFFFFFFF, 0x89ABCDEF)])
def test_the_greeting_has_all_32_bits_of_both_ids(ids, tmp_path):
    firmware = replace(generate(feeler(), load_target(TARGET)), build_id=ids[0], controller_id=ids[1])
    brick = Brick(build(firmware.with_limits(slots=1), tmp_path).path.read_bytes())
    assert protocol.GREETING.unpack(order(brick, Command.GREET))[1:3] == ids


def test_a_distance_sensor_is_sampled(brick):
    brick.levels[0] = 1023 - 400
    brick.wait(100)
    assert struct.unpack("<3H", order(brick, Command.SENSE, b"\0"))[:2] == (BATTERY_MV, 400)


def test_an_open_switch_is_not_read_as_closed_while_its_port_starts(brick):
    brick.wait(100)
    assert struct.unpack("<3H", order(brick, Command.SENSE, b"\0"))[2] == 0


def test_the_brick_stays_awake_in_a_long_trial(brick):
    controller = feeler()
    ticks = LONGER_THAN_SLEEP_MS // controller.network.tick_ms
    start(brick, controller, ticks)
    brick.wait(LONGER_THAN_SLEEP_MS + 100)
    assert fetch(brick, controller)[:2] == (State.DONE, ticks)


def test_the_brick_stays_awake_in_a_standalone_run(brick):
    for brick.button in (False, True, False):
        brick.wait(100)
    brick.wait(LONGER_THAN_SLEEP_MS)
    assert brick.running
    assert any(brick.powers)


def test_a_large_network_gets_fewer_slots_and_the_last_one_works(tmp_path):
    controller = dense(26)
    brick = brick_with(controller, tmp_path)
    _, _, _, slots, *_ = protocol.GREETING.unpack(order(brick, Command.GREET))
    assert 1 < slots < 20
    start(brick, controller, 1, slots - 1)
    brick.wait(2 * controller.network.tick_ms)
    assert fetch(brick, controller, slots - 1)[:2] == (State.DONE, 1)


def test_the_ram_figure_covers_all_that_the_program_keeps_in_the_pool(image, brick):
    order(brick, Command.GREET)
    full_mailboxes = 2 * 5 * 60
    assert 0 <= image.ram_bytes - brick.pool_bytes - full_mailboxes < 1000


def test_a_network_whose_tables_overfill_the_pool_is_refused_before_nbc_wraps_their_size(tmp_path):
    with pytest.raises(BadInput, match=r"tables alone need 66,\d+ bytes of RAM and nxt-nxc has 32,768"):
        build_for_nxt(dense(81), tmp_path)
