"""A user's target folder: one that was written for an earlier release, and one with mistakes."""

import pytest

from host.boards.emulation.pty_port import PtyPort
from host.codegen.firmware import generate
from host.codegen.templates import TEMPLATES
from host.hardware.calibration import Calibration
from host.hardware.target import load_target
from host.link.serial_port import open_serial
from host.robots.catalog import preset_robot
from host.support.errors import BadInput
from tests.bus.support import swaying
from tests.support import random_controller


def rover_on(folder, settings, extends="uno-pca9685"):
    (folder / "target.toml").write_text(f'format = 1\nextends = "{extends}"\n{settings}')
    return generate(random_controller(preset_robot("rover"), "rover"), load_target(folder))


@pytest.mark.parametrize(
    "settings",
    [
        'pins.actuator = ["CH7", "CH2"]',
        'pins.actuator = ["L", "R"]\nvalues.channels = { L = 7, R = 2, A0 = 0, A1 = 1 }',
    ],
)
def test_its_own_order_of_channels_is_kept(tmp_path, settings):
    assert [each.pin for each in rover_on(tmp_path, settings).calibration.actuators.values()] == ["CH7", "CH2"]


def test_a_channel_name_that_meant_another_output_is_refused(tmp_path):
    with pytest.raises(BadInput, match=r"makes CH0 another output.*called CH5"):
        rover_on(tmp_path, "values.channels = { CH0 = 5 }")


def test_a_copy_of_a_template_with_the_earlier_helpers_gives_the_same_code(tmp_path):
    expected = rover_on(tmp_path, "", "nxt-nxc").files
    today = (TEMPLATES / "nxc/brick.nxc.j2").read_text()
    earlier = today.replace('devices.actuators | map(attribute="drive") | list', "c.drives(body, calibration, target)")
    earlier = earlier.replace("pulsed.BRICK_", "c.MOTOR_").replace("pulsed.", "c.")
    assert "c.drives" in earlier
    (copy := tmp_path / "copy/nxc/brick.nxc.j2").parent.mkdir(parents=True)
    copy.write_text('{% set c = helpers("c") %}\n' + earlier)
    files = rover_on(tmp_path / "copy", "", "nxt-nxc").files
    assert files["brick.nxc"] == expected["brick.nxc"]


def test_a_copy_that_cannot_be_rendered_is_named_with_the_remedy(tmp_path):
    (tmp_path / "servos.c.j2").write_text('{{ helpers("c").gone() }}')
    with pytest.raises(BadInput, match=r"servos\.c\.j2.*copy that again"):
        rover_on(tmp_path, "")


@pytest.mark.parametrize(
    ("extends", "setting", "tables", "users"),
    [
        ("mega2560", "button_pin = 18", {"bus": {"family": "sts"}}, "the stop button and the servo bus"),
        ("sketch", "button_pin = 19", {"bus": {"family": "sts"}}, "the stop button and the servo bus"),
        ("uno-pca9685", 'button_pin = "A4"', {}, "the stop button and the I2C bus"),
        ("linux", "button_pin = 3", {}, "the stop button and the I2C bus"),
        ("uno-pca9685", 'battery_pin = "A5"', {"low_battery_mv": 6000}, "the I2C bus and the battery"),
    ],
)
def test_the_button_the_battery_and_the_buses_share_no_pin(tmp_path, extends, setting, tables, users):
    (tmp_path / "target.toml").write_text(f'format = 1\nextends = "{extends}"\nvalues.{setting}')
    with pytest.raises(BadInput, match=f"used twice, for {users}"):
        generate(swaying(["hip"]), load_target(tmp_path), Calibration(**tables))


@pytest.mark.parametrize(
    ("extends", "key", "value"),
    [
        ("sketch", "values.sda_pin", '"4; f()"'),
        ("sketch", "values.scl_pin", '"5; f()"'),
        ("sketch", "pins.analog", '["A0; f()"]'),
        ("nxt-nxc", "pins.switch", '["1); f("]'),
        ("nxt-nxc", "values.slot_bytes", '"many"'),
        ("mega2560", "values.bus_reply_bytes", 300),
        ("mega2560", "link.baud", '"fast"'),
        ("sketch", "link.baud", -1),
    ],
)
def test_a_pin_or_a_number_that_goes_into_the_sources_is_checked(tmp_path, extends, key, value):
    with pytest.raises(BadInput, match=key):
        rover_on(tmp_path, f"{key} = {value}", extends)


@pytest.mark.parametrize("baud", [-1, 2**40])
def test_a_speed_that_the_port_cannot_have_is_named(baud):
    with PtyPort() as pty, pytest.raises(BadInput, match=f"cannot be opened at {baud:,} baud"):
        open_serial(pty.path, baud)
