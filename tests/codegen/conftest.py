import pytest

from host.devices.pulsed import PulseSetup
from host.hardware.calibration import Calibration
from host.robots.catalog import preset_robot
from tests.codegen.scripted_board import ScriptedBoard, build_runner, runner_firmware
from tests.support import random_controller


def board_maker(folder, preset, calibration=None, **limits):
    firmware = runner_firmware(random_controller(preset_robot(preset), preset), calibration, **limits)
    program = build_runner(firmware, folder)
    return lambda: ScriptedBoard(firmware, program)


@pytest.fixture(scope="session")
def new_walker(tmp_path_factory):
    """Servos, one slot and a cable, as on an Arduino."""
    odd_one = PulseSetup(centre_us=1000, range_us=450, reversed=True, speed_us_per_s=500)
    calibration = Calibration(actuators={preset_robot("hexapod").network.output_names[0]: odd_one})
    return board_maker(tmp_path_factory.mktemp("walker"), "hexapod", calibration)


@pytest.fixture(scope="session")
def new_rover(tmp_path_factory):
    """Motors, several slots and no cable, as on a brick."""
    return board_maker(tmp_path_factory.mktemp("rover"), "rover", slots=3, tethered=False)


@pytest.fixture
def walker(new_walker):
    with new_walker() as board:
        yield board


@pytest.fixture
def rover(new_rover):
    with new_rover() as board:
        yield board
