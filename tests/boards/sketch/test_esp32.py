"""The sketch's code for ESP32s, built for this PC with the core in pc/."""

from pathlib import Path

import pytest

from host.boards.tools import run
from host.codegen.firmware import generate
from host.hardware.calibration import Calibration
from host.hardware.target import load_target
from host.support.errors import GapwalkError
from tests.boards.sketch.test_sketch import own_target
from tests.bus.support import swaying
from tests.probe import Probe, probe_controller

S3 = "sketch:esp32:esp32:esp32s3"
RELEASE = """
#include "devices.cpp"
static uint8_t is_released;
uint8_t actuators_released(void) { return is_released; }
int main()
{
    board_set_pulse(1, 1500);
    devices_watch();
    printf("%u ", duties[1]);
    board_release(1);
    is_released = 1;
    for (int i = 0; i < 100; i++)
        delay(1), devices_watch();
    printf("%u %u", duties[1], board_battery_mv());
}
"""
PORTS = """
#define Serial0 Serial1
#include "link.cpp"
void devices_watch() {}
int main()
{
    link_begin();
    printf("%d", listeners[0].stream == &Serial && listeners[1].stream == &Serial0);
}
"""
STREAM = """
#include "link.cpp"
void devices_watch() {}
int main()
{
    link_begin();
    printf("%d %d %d", listeners[1].stream == &Serial1, Serial1.rx_pin, Serial1.tx_pin);
}
"""


def compiled(folder, target, main, *flags, **tables):
    generate(probe_controller(Probe(), 0), load_target(target), Calibration(**tables)).write(folder)
    (source := folder / "gapwalk_robot/main.cpp").write_text(main)
    core = Path(__file__).with_name("pc")
    run(["g++", "-Wall", "-Werror", "-DESP32", "-I", core, *flags, source, "-o", folder / "main"])
    return folder / "main"


def test_a_release_that_the_pwm_loses_is_repeated_and_the_battery_is_read_in_millivolts(tmp_path):
    assert run([compiled(tmp_path, "esp32", RELEASE, low_battery_mv=5000)]).split() == ["1229", "0", "6001"]


def test_a_chip_with_its_own_usb_port_listens_on_its_serial_port_too(tmp_path):
    assert run([compiled(tmp_path, S3, PORTS, "-DARDUINO_USB_CDC_ON_BOOT=1")]).strip() == "1"


def test_a_servo_bus_on_the_serial_ports_pins_keeps_them():
    on_bus = {"bus": {"family": "sts", "tx_pin": 43, "rx_pin": 44}}
    link = generate(swaying(["hip"]), load_target(S3), Calibration(**on_bus)).files["gapwalk_robot/link.cpp"]
    assert "Serial0.begin" not in link and "serial port's pins have another use" in link


def test_a_stream_is_started_on_the_pins_that_the_sketch_lists(tmp_path):
    target = own_target(tmp_path / "mine", 'values = { board = "esp32:esp32:esp32", stream = "Serial1" }')
    assert run([compiled(tmp_path, target, STREAM)]).split() == ["1", "26", "27"]
    assert "26, 27      Serial1" in (tmp_path / "gapwalk_robot/gapwalk_robot.ino").read_text()


@pytest.mark.parametrize(
    ("target", "pin", "file", "says"),
    [
        ("sketch", 7, "devices.cpp", "Pin 7 belongs to the flash chip"),
        (S3, 7, "devices.cpp", "for the ESP32-S3, and this board has another chip"),
        (S3, 43, "link.cpp", "serial port's pins have another use"),
    ],
)
def test_the_wrong_board_or_setting_in_the_ide_fails_the_build(tmp_path, target, pin, file, says):
    classic = ("-fsyntax-only", "-DCONFIG_IDF_TARGET", "-DCONFIG_IDF_TARGET_ESP32")
    with pytest.raises(GapwalkError, match=says):
        compiled(tmp_path, target, f'#include "{file}"', *classic, actuators={"left": {"pin": pin}})
