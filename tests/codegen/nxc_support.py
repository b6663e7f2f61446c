"""Building the NXC program with the real nbc, and speaking gapwalk's protocol to the result."""

import struct

from host.boards.build import build
from host.body.description import Actuator, Body, Sensor
from host.codegen.firmware import generate
from host.devices.analog import AnalogSetup
from host.hardware.calibration import Calibration
from host.hardware.target import load_target
from host.link import protocol
from host.link.protocol import Command, Status
from host.network.builder import NetworkBuilder
from tests.codegen.c_support import controller_of
from tests.codegen.nxt_bytecode import Brick

TARGET = "nxt-nxc"


def feeler():
    """A controller that always drives forward, with a distance sensor on port 1 and a switch."""
    net = NetworkBuilder(["nose", "bumper"], tick_ms=1000)
    net.neuron("cell", net.bias("b", 3, 4))
    net.output("wheel", "cell")
    sensors = [Sensor(name="nose", kind="distance"), Sensor(name="bumper", kind="switch")]
    return controller_of(net.build(), Body(sensors=sensors, actuators=[Actuator(name="wheel", kind="motor")]))


def build_for_nxt(controller, folder):
    whole_scale = {sensor.name: AnalogSetup(zero=0, full=1023) for sensor in controller.body.sensors}
    return build(generate(controller, load_target(TARGET), Calibration(sensors=whole_scale)), folder)


def brick_with(controller, folder):
    return Brick(build_for_nxt(controller, folder).path.read_bytes())


def order(brick, command, arguments=b""):
    """The results of a command that must succeed."""
    _, status, results = protocol.unseal(brick.ask(protocol.seal(1, command, arguments)))
    assert status == Status.OK
    return results


def start(brick, controller, ticks, slot=0):
    checksum = protocol.checksum([controller.parameters])
    order(brick, Command.START, protocol.START.pack(1, slot, 1, ticks, checksum, 0, 0))


def fetch(brick, controller, slot=0):
    """A slot's state, ticks and counters."""
    counters = []
    while True:
        results = order(brick, Command.FETCH, bytes([slot, len(counters)]))
        counters += [counter for (counter,) in struct.iter_unpack("<i", results[protocol.RESULT.size :])]
        if len(counters) == len(controller.body.counters):
            _, state, ticks, _, _ = protocol.RESULT.unpack_from(results)
            return state, ticks, counters
