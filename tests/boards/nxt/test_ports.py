import errno
import os
import termios
import time

import pytest
import usb.core

from host.boards.emulation.pty_port import PtyPort
from host.boards.emulation.server import serving
from host.boards.nxt.lego.emulator import LegoNxt
from host.boards.nxt.lejos.emulator import LejosNxt
from host.boards.nxt.port import NxtPort
from host.boards.ports import claimed
from host.boards.rcx import tower as rcx_tower
from host.hardware.target import load_target
from host.link.transport import LinkLost
from host.support.errors import BadInput, GapwalkError
from host.workflows import doctor
from tests.boards.brick_support import NXT_LEJOS, NXT_MAILBOX, RCX_LEJOS, bare_robot, connect, repeats
from tests.boards.nxt.support import Greeter, UsbCable, hurry, plug_in
from tests.support import run_until


@pytest.fixture
def lejos():
    with serving(LejosNxt(bare_robot(), Greeter)) as brick:
        hurry(brick)
        brick.files["gapwalk.nxj"] = b"program"
        yield brick


@pytest.fixture
def lego():
    with serving(LegoNxt(bare_robot(), LegoGreeter)) as brick:
        brick.files["gapwalk.rxe"] = b"program"
        yield brick


class LegoGreeter(Greeter):
    def deliver(self, message):
        super().deliver(message[:-1])

    def reply(self, frame):
        self.send(frame + b"\0")


@pytest.fixture
def cable(lejos, monkeypatch):
    cable = UsbCable(lejos)
    plug_in(monkeypatch, cable)
    return cable


def end_program(brick):
    brick.program.stop()
    run_until(brick, lambda: brick.in_menu)


def port_findings(target):
    findings = doctor.examine(load_target(target))
    return [(finding.state, finding.text) for finding in findings if finding.check.startswith("port")]


def test_a_link_on_usb_can_be_opened_again_at_once(cable):
    for _ in range(3):
        with connect(NXT_LEJOS, "usb") as connection:
            assert repeats(connection)


@pytest.mark.parametrize("over_usb", [False, True])
def test_the_link_opens_while_the_menu_is_coming_back(lejos, cable, over_usb):
    port = "usb" if over_usb else lejos.port
    with connect(NXT_LEJOS, port):
        lejos.menu_start_seconds = lejos.program_start_seconds = 0.3
    end_program(lejos)
    with connect(NXT_LEJOS, port) as connection:
        assert repeats(connection)


@pytest.mark.parametrize("over_usb", [False, True])
def test_a_request_restarts_a_lejos_program_that_has_just_ended(lejos, cable, over_usb):
    with connect(NXT_LEJOS, "usb" if over_usb else lejos.port) as connection:
        lejos.menu_start_seconds = 0.3
        end_program(lejos)
        assert repeats(connection)


def test_a_request_restarts_the_program_on_legos_firmware(lego):
    with connect(NXT_MAILBOX, lego.port) as connection:
        lego.program.stop()
        assert repeats(connection)


@pytest.mark.parametrize("asks", [True, False])
def test_after_long_idleness_on_usb_no_packet_reaches_the_menu_which_it_would_hang(lejos, cable, monkeypatch, asks):
    with connect(NXT_LEJOS, "usb") as connection:
        end_program(lejos)
        run_until(lejos, lambda: not lejos.deaf)
        monkeypatch.setattr(time, "time", lambda now=time.time: now() + 700)
        assert not asks or repeats(connection)
    lejos.clock.sleep(0.1)
    assert not lejos.hung


def test_a_restarted_program_of_another_build_is_refused(lejos):
    with connect(NXT_LEJOS, lejos.port) as connection:
        connection.greet()
        lejos.program.build_id = 2
        lejos.reset()
        with pytest.raises(GapwalkError, match="has build 00000002"):
            repeats(connection)


@pytest.mark.parametrize("vanishings", [1, 100])
def test_a_brick_that_comes_back_from_a_reset_as_a_new_device_is_found(cable, vanishings):
    cable.vanishings = vanishings
    with connect(NXT_LEJOS, "usb") as connection:
        assert repeats(connection)


def test_a_named_brick_is_followed_to_its_new_address_and_its_neighbour_left_alone(lejos, monkeypatch):
    neighbour, ours = UsbCable(lejos, address=6, socket=2), UsbCable(lejos)
    plug_in(monkeypatch, neighbour, ours)
    ours.vanishings = 1
    with connect(NXT_LEJOS, "usb:1:7") as connection:
        assert repeats(connection)
    assert (ours.address, neighbour.resets) == (17, 0)


def test_a_brick_that_another_program_holds_is_not_reset(cable):
    cable.taken = True
    with pytest.raises(GapwalkError, match="busy"):
        NxtPort("usb")
    assert cable.resets == 0


@pytest.mark.parametrize(("first", "second"), [("usb", "usb:1:7"), ("usb:1:7", "usb"), ("USB", "usb")])
def test_each_name_of_a_brick_claims_it(cable, first, second):
    with claimed(NXT_LEJOS, first), pytest.raises(GapwalkError, match="another gapwalk"), claimed(NXT_LEJOS, second):
        pass
    with claimed(NXT_LEJOS, second):
        pass


def test_a_second_brick_has_a_claim_of_its_own(lejos, cable, monkeypatch):
    with claimed(NXT_LEJOS, "usb"):
        plug_in(monkeypatch, cable, UsbCable(lejos, address=8, socket=2))
        with (
            claimed(NXT_LEJOS, "usb:1:8"),
            pytest.raises(GapwalkError, match="another gapwalk"),
            claimed(NXT_LEJOS, "usb:1:7"),
        ):
            pass


def test_doctor_resets_no_brick_and_leaves_a_claimed_one_alone(cable):
    assert port_findings("nxt-nxc") == [("ok", "")]
    cable.refusal = errno.EIO
    with claimed(NXT_LEJOS, "usb:1:7"):
        [(state, text)] = port_findings("nxt-nxc")
    assert (state, cable.resets) == ("note", 0)
    assert "nother gapwalk" in text


def test_doctor_does_not_open_a_claimed_tower(tmp_path, monkeypatch):
    monkeypatch.setattr(rcx_tower, "USB_TOWERS", tmp_path)
    with PtyPort() as pty:
        (tmp_path / "legousbtower0").symlink_to(pty.path)
        with claimed(RCX_LEJOS, pty.path):
            assert [state for state, _ in port_findings("rcx-brickos")] == ["note"]
        assert not pty.was_opened()


@pytest.mark.parametrize("opener", [NXT_LEJOS.check_port, NxtPort])
@pytest.mark.parametrize(
    ("number", "message"), [(errno.EACCES, "no permission.*udev"), (errno.EBUSY, "busy"), (errno.EIO, "lug it in")]
)
def test_each_failure_to_open_usb_has_its_message(cable, opener, number, message):
    cable.refusal = number
    with pytest.raises(GapwalkError, match=message):
        opener("usb")


def test_no_brick_several_bricks_and_no_libusb(monkeypatch):
    plug_in(monkeypatch)
    with pytest.raises(LinkLost, match="no NXT on usb"):
        NXT_LEJOS.check_port("USB")
    plug_in(monkeypatch, UsbCable(None, address=2), UsbCable(None, address=3))
    with pytest.raises(BadInput, match="usb:1:2, usb:1:3"):
        NXT_LEJOS.check_port("usb")

    def no_backend(**wanted):
        raise usb.core.NoBackendError

    monkeypatch.setattr(usb.core, "find", no_backend)
    with pytest.raises(GapwalkError, match="install libusb"):
        NXT_LEJOS.find_ports()


def test_a_bluetooth_address_is_told_how_to_become_a_port():
    with pytest.raises(BadInput, match="rfcomm bind 0 00:16:53:01:02:03"):
        NXT_LEJOS.check_port("00:16:53:01:02:03")


def test_an_unpaired_brick_is_no_cable_fault(lego):
    lego.paired = False
    with pytest.raises(LinkLost, match=r"Bluetooth.*paired"):
        connect(NXT_MAILBOX, lego.port)


@pytest.mark.parametrize(
    ("module", "call", "error"),
    [
        *((os, "open", OSError(getattr(errno, name), name)) for name in ("ECONNREFUSED", "EHOSTDOWN", "EACCES")),
        *((termios, call, termios.error(errno.EIO, "hung up")) for call in ("tcgetattr", "tcflush")),
    ],
)
def test_each_way_that_bluetooth_fails_to_connect_is_named_so(monkeypatch, module, call, error):
    def fail(*arguments):
        raise error

    with PtyPort() as pty, monkeypatch.context() as patch:
        patch.setattr(module, call, fail)
        with pytest.raises(LinkLost, match=r"Bluetooth.*paired"):
            NxtPort(pty.path)


def test_an_unbound_port_and_a_plain_file_are_told_apart(tmp_path):
    port = tmp_path / "rfcomm0"
    with pytest.raises(LinkLost, match=r"no port.*rfcomm bind"):
        NxtPort(str(port))
    port.touch()
    with pytest.raises(BadInput, match="not a serial port"):
        NxtPort(str(port))
