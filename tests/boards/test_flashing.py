"""What `Board` does and says around a flash, on a port that it takes for a real one."""

from contextlib import contextmanager

import pytest

from host.api import ONE, Actuator, Body, NetworkBuilder, Sensor, Variable
from host.boards import board as boards
from host.boards import known_builds
from host.boards.board import open_board
from host.boards.emulation.server import serving
from host.boards.nxt.lejos.emulator import LejosNxt
from host.boards.rcx.emulator import EmulatedRcx
from host.boards.rcx.framing import LEJOS_MAGIC
from host.boards.rcx.lejos.emulator import Lejos
from host.boards.rcx.lejos.link import BlockTransport
from host.codegen.firmware import generate
from host.hardware.calibration import Calibration
from host.hardware.target import load_target
from host.robots.rover.robot import Rover
from host.robots.walker.robot import Walker
from host.support.errors import GapwalkError
from tests.boards.brick_support import RCX_LEJOS, Parrot, RcxParrot, bare_robot, connect, repeats
from tests.codegen.c_support import controller_of
from tests.support import Log, random_controller
from tests.support import gapwalk_in_process as gapwalk


class Deaf(Parrot):
    """Someone else's program, or a broken one of ours."""

    def deliver(self, frame):
        pass


def rover_firmware(target, calibration=None):
    return generate(random_controller(Rover(), "rover"), load_target(target), calibration)


@contextmanager
def idle_brick(target, program):
    """A brick that stores a program which has been ended by hand. Gives its port and that program."""
    if target == "rcx-lejos":
        lejos = Lejos(program)
        lejos.stored = LEJOS_MAGIC
        with serving(EmulatedRcx(bare_robot(), None, lejos)) as rcx:
            yield rcx.port, lejos.program
    else:
        with serving(LejosNxt(bare_robot(), program)) as nxt:
            nxt.files["gapwalk.nxj"] = b"old"
            yield nxt.port, nxt.program


@pytest.fixture(autouse=True)
def nothing_flashed_yet(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(BlockTransport, "reply_seconds", 0.1)


@pytest.mark.parametrize("target", ["rcx-lejos", "nxt-lejos"])
def test_a_stored_program_of_unknown_origin_is_not_started(target):
    firmware = rover_firmware(target)
    with idle_brick(target, Deaf) as (port, program), open_board(firmware.target, port, None, Log()) as board:
        assert not board.holds(firmware)
        assert not program.running


def test_a_program_that_should_be_ours_is_started_but_never_twice_in_vain(monkeypatch):
    monkeypatch.setattr(boards, "_PROBE_SECONDS", 1.5)
    firmware = rover_firmware("rcx-lejos")
    known_builds.set_stored(firmware.target, firmware.build_id)
    with idle_brick("rcx-lejos", Deaf) as (port, program):
        for is_started in (True, False):
            with open_board(firmware.target, port, None, Log()) as board:
                assert not board.holds(firmware)
            assert program.running == is_started
            program.stop()


def test_a_program_that_falls_silent_may_have_run_out_of_memory():
    with idle_brick("rcx-lejos", RcxParrot) as (port, program), connect(RCX_LEJOS, port) as connection:
        assert connection.ask(8, b"") == (0, b"")
        program.deliver = lambda message: None
        with pytest.raises(GapwalkError, match="ends in 5 or 7"):
            repeats(connection)


MEASURED = {"light_left": {"zero": 250, "full": 400}, "light_right": {"zero": 240, "full": 390}}


@pytest.mark.parametrize(
    ("robot", "target", "calibration", "guessed"),
    [
        (Rover(), "rcx-brickos", {}, "light_left, light_right,"),
        (Rover(), "rcx-brickos", {"sensors": {**MEASURED, "light_left": {"zero": 0, "full": 1023}}}, "light_left,"),
        (Rover(), "rcx-brickos", {"sensors": MEASURED}, None),
        (Walker(), "mega2560", {}, "ir_front_left, ir_side_left, ir_front_right, ir_side_right, the servos,"),
    ],
)
def test_a_real_board_is_not_flashed_with_guessed_levels_unannounced(robot, target, calibration, guessed):
    firmware, log = generate(random_controller(robot, "any"), load_target(target), Calibration(**calibration)), Log()
    with open_board(firmware.target, "/nowhere", None, log) as board, pytest.raises(GapwalkError, match="no port"):
        board.flash(firmware)
    assert [line.partition(" so ")[0] for line in log.lines] == [
        f"Warning: No calibration gives the levels of {guessed}"
    ] * bool(guessed)


def test_a_brick_says_that_it_cannot_keep_to_a_pulse_range():
    calibration = Calibration(sensors=MEASURED, actuators={"left": {"range_us": 100}, "right": {"reversed": True}})
    firmware, log = rover_firmware("rcx-brickos", calibration), Log()
    with open_board(firmware.target, "/nowhere", None, log) as board, pytest.raises(GapwalkError, match="no port"):
        board.flash(firmware)
    assert [line.partition(" say ")[2] for line in log.lines] == ["for left. Remove those keys from the calibration."]


@pytest.mark.parametrize(("inputs", "verdict", "exit_code"), [(25, "and verified", 0), (26, "not verified", 2)])
def test_a_network_with_more_inputs_than_a_request_holds_is_flashed_but_not_verified(
    inputs, verdict, exit_code, tmp_path
):
    names = [f"input_{i}" for i in range(inputs)]
    net = NetworkBuilder(names)
    net.neuron("cell", net.bias("b", -1, 1))
    net.connect(names[-1], "cell", net.weight("w", 1, 2))
    net.output("wheel", "cell")
    body = Body(
        sensors=[Sensor(name="eye", kind="light")],
        actuators=[Actuator(name="wheel", kind="motor")],
        before=[Variable(name=name, rule="eye", low=0, high=ONE) for name in names],
    )
    controller_of(net.build(), body).save(tmp_path / "wide.json")
    board = (tmp_path / "wide.json", "--target", "nxt-nxc", "--port", "emulated")
    assert verdict in gapwalk("flash", *board).stdout
    assert ("at most 25 network inputs" in gapwalk("verify", *board, expect=exit_code).stderr) == bool(exit_code)
