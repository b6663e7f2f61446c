"""A flashed robot moves only when it is asked. The real images run in simavr, on a clock that the test moves."""

import pytest

from host.boards.build import build
from host.codegen.firmware import generate
from host.hardware.calibration import Calibration
from host.hardware.target import load_target
from host.link.protocol import Command, OptionalCommand
from host.support.errors import BadInput
from tests.probe import Probe, probe_controller
from tests.runners.stepped_sketch import SteppedSketch
from tests.support import flashed, run_until

ARDUINOS = ["mega2560", "sketch:arduino:avr:uno"]  # both bootloaders, and both kinds of firmware
CONTROLLER = probe_controller(Probe(), 0)


def arduino(name, folder, **options):
    firmware = generate(CONTROLLER, load_target(name), **options)
    return SteppedSketch(firmware, build(firmware, folder, emulated=True).path)


def is_walking(board):
    board.wait(500)
    return len(board.driven) == 2


@pytest.mark.parametrize("name", ARDUINOS)
def test_after_a_reset_it_waits_for_its_button(name, tmp_path):
    with arduino(name, tmp_path) as board:
        board.wait(10_000)
        assert board.history == []
        board.press_button()
        assert is_walking(board)
        board.reset()  # a brown-out in mid stride
        board.wait(10_000)
        assert board.history == []

        board.ask(Command.GREET)
        board.press_button()  # while a host is in charge, the button only stops
        assert board.history == []
        board.ask(OptionalCommand.LEAVE)
        board.wait(4000)
        assert board.history == []
        board.press_button()
        assert is_walking(board)
        board.press_button()
        assert not is_walking(board)


@pytest.mark.parametrize("name", ARDUINOS)
def test_with_autostart_it_sets_off_unless_its_button_is_pressed_first(name, tmp_path):
    with arduino(name, tmp_path, autostart=True) as board:
        board.press_button()
        board.wait(4000)
        assert board.history == []
        board.reset()
        board.wait(5000)
        assert is_walking(board)


@pytest.mark.bootloader
def test_opening_the_port_moves_nothing_and_the_button_works_once_the_host_has_gone():
    with flashed(CONTROLLER, "uno", plant := Probe().plant(0)) as board:
        emulator = board.emulator
        board.close()
        emulator.press_button()
        run_until(emulator, lambda: plant.walks == 1)
        with open(board.port, "rb"):  # as a serial monitor does, which resets the board
            run_until(emulator, lambda: not plant.moving)
            emulator.clock.sleep(10)
        assert plant.walks == 1


def test_a_sketchs_setting_means_autostart_which_changes_no_build_id(tmp_path):
    (tmp_path / "target.toml").write_text('format = 1\nextends = "sketch"\nvalues.starts_by_itself = true')
    waiting, starting = (generate(CONTROLLER, load_target("sketch"), autostart=each) for each in (False, True))
    trial = "gapwalk_robot/trial.c"
    assert generate(CONTROLLER, load_target(tmp_path)).files[trial] == starting.files[trial] != waiting.files[trial]
    assert waiting.build_id == starting.build_id
    assert waiting.controller_id != starting.controller_id


@pytest.mark.parametrize("name", ["c", "rcx-brickos", "nxt-lejos"])
def test_autostart_is_refused_where_it_could_not_work(name):
    with pytest.raises(BadInput, match="--autostart"):
        generate(CONTROLLER, load_target(name), autostart=True)


@pytest.mark.parametrize("name", ["uno", "nxt-nxc"])
def test_a_calibrated_board_is_sent_no_default_pulses_unless_they_are_asked_for(name):
    with flashed(CONTROLLER, name, calibration=Calibration(actuators={"left": {"reversed": True}})) as board:
        forgotten = generate(CONTROLLER, board.target)
        for attempt in (board.flash, board.holds):
            with pytest.raises(BadInput, match="--calibration none"):
                attempt(forgotten)
        assert not board.holds(generate(CONTROLLER, board.target, Calibration()))
