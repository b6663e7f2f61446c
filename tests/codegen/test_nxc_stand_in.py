"""The stand-in for LEGO's firmware fails a faulty program as the firmware does."""

import struct
from dataclasses import replace

import pytest

from host.boards.build import build
from host.codegen.firmware import generate
from host.hardware.target import load_target
from host.link.protocol import Command
from tests.codegen.nxc_support import TARGET, feeler
from tests.runners.stepped_brick import SteppedBrick

FAULTS = {"LIGHT_INACTIVE": "NONE", "Wait(SENSOR_START_MS);": "", "ResetSleepTimer();": ""}


@pytest.mark.parametrize(("faulty", "readings", "stays_on"), [(False, (400, 0), True), (True, (1023, 1023), False)])
def test_unsampled_ports_read_zero_and_the_brick_sleeps_unless_kept_awake(faulty, readings, stays_on, tmp_path):
    firmware = generate(feeler(), load_target(TARGET))
    for right, wrong in FAULTS.items() if faulty else ():
        firmware = replace(firmware, files={name: text.replace(right, wrong) for name, text in firmware.files.items()})
    with SteppedBrick(firmware, build(firmware, tmp_path, emulated=True).path) as brick:
        brick.set_sensor("nose", 400)
        assert struct.unpack("<2x2H", brick.ask(Command.SENSE, b"\0")) == readings
        brick.press_button()
        brick.wait(130_000)
        assert brick.running == stays_on
