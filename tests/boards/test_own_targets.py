"""A user's target folder that was written for an earlier release."""

import pytest

from host.codegen.firmware import generate
from host.codegen.templates import TEMPLATES
from host.hardware.target import load_target
from host.robots.catalog import preset_robot
from host.support.errors import BadInput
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
