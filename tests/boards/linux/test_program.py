"""The program for Linux on its stand-ins: how it ends, how it starts, and what it asks of its devices."""

import fcntl
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from unittest import mock

import pytest

from host.boards.linux import linux_helpers as linux
from host.boards.linux.stand_ins.i2c import Pca9685
from host.boards.linux.toolchain import CC
from host.body.description import Actuator, Body, Sensor
from host.codegen.firmware import generate
from host.hardware.calibration import Calibration
from host.hardware.target import load_target
from host.link import protocol
from host.link.protocol import Command, State
from host.network.arithmetic import ONE
from host.network.builder import NetworkBuilder
from host.support.errors import BadInput
from tests.codegen.c_support import controller_of
from tests.runners.stepped_linux import SteppedLinux
from tests.support import flashed, wait_until

LINUX = load_target("linux")
CALIBRATION = Calibration(actuators={"left": {"pin": "CH3", "range_us": 900}, "right": {"pin": "CH21"}})


def two_servos(*sensors, kind="servo"):
    net = NetworkBuilder([])
    for name in ("left", "right"):
        net.neuron(f"{name}_cell", net.bias(f"{name}_bias", -1, 1), net.rate(f"{name}_rate", 0.1, 1))
        net.output(name, f"{name}_cell")
    actuators = [Actuator(name=name, kind=kind) for name in ("left", "right")]
    body = Body(sensors=[Sensor(name=f"my_{each}", kind=each) for each in sensors], actuators=actuators)
    return controller_of(net.build(), body)


def built(folder, **options):
    firmware = generate(two_servos(), LINUX, CALIBRATION, **options)
    return firmware, SteppedLinux.build(firmware, folder)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return built(tmp_path_factory.mktemp("linux"))


def runner_of(board):
    [runner] = set(board.lockstep.kernel.processes.values()) - {board.lockstep.process.pid}
    return runner


def to_guard(number):
    return lambda board: os.killpg(board.lockstep.process.pid, number)


def to_runner(number):
    return lambda board: os.kill(runner_of(board), number)


def to_both(number):
    def send(board):
        runner = runner_of(board)
        to_guard(number)(board)
        with suppress(ProcessLookupError):  # the guard may have ended it already
            os.kill(runner, number)

    return send


ENDINGS = {
    "lost pipe": lambda board: board.lockstep.hang_up(),
    **{f"both get {name}": to_both(signal.Signals[name]) for name in ("SIGTERM", "SIGUSR1", "SIGALRM")},
    **{f"guard gets {name}": to_guard(signal.Signals[name]) for name in ("SIGINT", "SIGHUP", "SIGTSTP", "SIGKILL")},
    **{f"runner gets {name}": to_runner(signal.Signals[name]) for name in ("SIGKILL", "SIGSTOP", "SIGUSR1")},
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_however_it_ends_the_servos_are_released(program, ending):
    with SteppedLinux(*program) as board:
        board.start(ticks=protocol.MAX_TICKS)
        board.wait(300)
        assert len(board.driven) == 2
        ENDINGS[ending](board)
        wait_until(lambda: board.wait(20) or not (board.lockstep.kernel.processes or board.running))
        assert board.driven == {}


def test_a_bus_too_slow_for_the_beat_does_not_hide_a_lost_pipe(program):
    with SteppedLinux(*program) as board, mock.patch("host.boards.linux.stand_ins.i2c._BYTE_US", 2000):
        board.start(ticks=protocol.MAX_TICKS, watch=3)
        board.wait(500)
        assert len(board.driven) == 2
        board.lockstep.hang_up()
        board.wait(500)
        assert board.driven == {}


def test_after_a_stall_of_half_the_clocks_range_the_button_still_stops_it(program):
    with SteppedLinux(*program, arguments=()) as board:
        board.press_button()
        assert len(board.driven) == 2
        kernel = board.lockstep.kernel
        kernel.spend(40e6)
        kernel.run(40, lambda: board.running)
        board.press_button()
        assert board.driven == {}


def test_a_second_host_is_refused_while_the_first_speaks_and_takes_over_once_it_is_silent(program):
    with SteppedLinux(*program) as board:
        [device] = Path(board.lockstep.kernel.environment["GAPWALK_STAND_INS"]).parent.glob("*i2c*")
        board.start(ticks=protocol.MAX_TICKS)
        with device.open("w") as second:
            fcntl.lockf(second, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, 1)  # as a host that waits does
            for _ in range(5):
                board.wait(1000)
                assert board.state() == State.RUNNING
                with pytest.raises(BlockingIOError):
                    fcntl.lockf(second, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, 0)
            board.wait(linux.SILENT_MS + 100)
            assert (board.driven, board.running) == ({}, False)
            fcntl.lockf(second, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, 0)
            assert "Another host has taken" in board.lockstep.messages()


def test_a_power_cut_alone_leaves_them_pulsing_and_the_next_start_ends_that(program):
    with SteppedLinux(*program) as board:
        board.start(ticks=1000)
        board.wait(300)
        board.lockstep.kill()
        board.wait(1000)
        assert len(board.driven) == 2
        board.lockstep.start([program[1]])
        board.wait(20)
        assert board.driven == {}


def test_alone_it_waits_for_its_button(program):
    with SteppedLinux(*program, arguments=()) as board:
        board.wait(5000)
        assert board.history == []
        board.press_button()
        assert len(board.driven) == 2
        board.press_button()
        assert board.driven == {}


def test_autostart_holds_only_for_a_program_that_is_started_alone(tmp_path):
    autostarting = built(tmp_path, autostart=True)
    for arguments, sets_off in (((), True), (("--link",), False), (("--after-host",), False)):
        with SteppedLinux(*autostarting, arguments) as board:
            board.wait(protocol.AUTOSTART_AFTER_MS + 500)
            assert (bool(board.driven), board.running) == (sets_off, True)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda kernel: kernel.devices.pop("/dev/i2c-1"), "raspi-config"),
        (lambda kernel: kernel.forbidden.add("/dev/i2c-1"), "no permission to open /dev/i2c-1"),
        (lambda kernel: kernel.forbidden.add("/dev/gpiochip4"), "no permission to open /dev/gpiochip4"),
        (lambda kernel: kernel.devices["/dev/gpiochip4"].lines.update({17: mock.Mock()}), "Cannot use GPIO 17"),
        (lambda kernel: kernel.devices.pop(linux.MODEL_FILE), "no button"),
    ],
)
def test_a_device_that_it_cannot_have_is_named(program, spoil, message):
    with SteppedLinux(*program, (), lambda board: spoil(board.lockstep.kernel)) as board:
        assert (board.lockstep.process.wait(), board.history) == (1, [])
        assert message in board.lockstep.messages()


@pytest.mark.parametrize("fault", ["dip", "loose wire"])
def test_a_servo_driver_that_fails_ends_the_trial_and_leaves_no_other_driving(program, fault):
    with SteppedLinux(*program) as board:
        board.start(ticks=1000)
        board.wait(300)
        chips = board.lockstep.computer.i2c.chips
        (chips[0x40] if fault == "dip" else chips.pop(0x40)).power_on()
        board.wait(100)
        assert (board.state(), board.driven) == (State.POWER_DIP, {})


class BusWithOneChip:
    """What Adafruit's libraries take for busio.I2C."""

    def __init__(self, chip):
        self.chip = chip
        self.try_lock = self.unlock = lambda: True

    def writeto(self, address, buffer, start=0, end=None):
        self.chip.write(bytes(buffer[start:end]))

    def writeto_then_readfrom(self, address, out, into, out_start=0, out_end=None, in_start=0, in_end=None):
        self.writeto(address, out, out_start, out_end)
        into[in_start:in_end] = self.chip.read(len(into[in_start:in_end]))


def test_a_pca9685_is_left_as_adafruits_library_leaves_it(program):
    with mock.patch.dict(sys.modules, {"busio": mock.Mock(), "circuitpython_typing": mock.Mock()}):
        sys.modules["circuitpython_typing.device_drivers"] = mock.Mock()
        from adafruit_pca9685 import PCA9685

    theirs = Pca9685(25_000_000)
    library = PCA9685(BusWithOneChip(theirs))
    library.frequency = 50
    with SteppedLinux(*program) as board:
        ours = board.lockstep.computer.i2c.chips[0x40]
        for microseconds in (700, 2300, 0):
            board.ask(*((Command.POSE, protocol.POSE.pack(0, microseconds)) if microseconds else (Command.STOP,)))
            board.wait(800)
            library.channels[3].duty_cycle = round(microseconds * library.frequency * 4096 / 1e6) << 4
            assert ours.registers[1:] == theirs.registers[1:]
            assert ours.registers[0] == theirs.registers[0] & 0x7F  # their RESTART is a command, and no setting
            assert ours.pulse_us(3) == pytest.approx(microseconds, abs=board.pulse_error_us)


class Leaning:
    def sense(self):
        return [0.25, 1]

    def move(self, actuators, seconds):
        pass


def test_an_mpu6050_and_a_switch_are_read():
    with flashed(two_servos("pitch", "switch"), "linux", Leaning()) as board:
        assert board.runner().sense()[1] == (pytest.approx(ONE / 4, rel=0.01), 1023)


@pytest.mark.parametrize(
    ("controller", "kind"),
    [*((two_servos(kind), kind) for kind in ("sonar", "encoder", "custom")), (two_servos(kind="h_bridge"), "h_bridge")],
)
def test_a_kind_that_linux_cannot_serve_is_refused_by_name(controller, kind):
    with pytest.raises(BadInput, match=f"linux cannot use .* of the kind {kind}"):
        generate(controller, LINUX)


def test_it_builds_with_a_c_library_that_does_not_name_termios2s_request(tmp_path):
    generate(two_servos(), LINUX, Calibration(bus={"family": "sts"})).write(tmp_path)
    (tmp_path / "check.c").write_text(
        "#define _GNU_SOURCE\n#include <sys/ioctl.h>\n#include <asm/termbits.h>\nenum { KERNELS = TCSETSF2 };\n"
        '#undef _GNU_SOURCE\n#undef TCSETSF2\n#include "devices.c"\n_Static_assert(TCSETSF2 == KERNELS, "");\n'
    )
    CC.run(*linux.CC_FLAGS, "-fsyntax-only", "check.c", folder=tmp_path)


def test_a_devices_path_stays_a_path(tmp_path):
    (tmp_path / "target.toml").write_text('format = 1\nextends = "linux"\nvalues.i2c_device = \'/dev/i2c"); f("\'\n')
    with pytest.raises(BadInput, match=r"values\.i2c_device"):
        generate(two_servos(), load_target(tmp_path))
