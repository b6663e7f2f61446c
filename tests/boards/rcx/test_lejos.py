import errno
import os
from contextlib import closing

import pytest

from host.boards.base import no_progress
from host.boards.emulation.pty_port import PtyPort
from host.boards.emulation.server import serving
from host.boards.rcx import tower as rcx_tower
from host.boards.rcx.download import require_firmware
from host.boards.rcx.emulator import EmulatedRcx, Receiver, Rom, reply_to
from host.boards.rcx.framing import LEJOS_MAGIC, TOGGLE, Opcode
from host.boards.rcx.lejos.emulator import Lejos
from host.boards.rcx.tower import Tower
from host.link.transport import LinkLost
from host.support.errors import BadInput, GapwalkError
from tests.boards.brick_support import (
    BRICKOS,
    RCX_LEJOS,
    RcxParrot,
    bare_robot,
    connect,
    flash,
    image_of,
    losing,
    repeats,
)

PROGRAM = LEJOS_MAGIC + bytes(range(250)) + bytes(40) + b"end"
BLOCKS = 3


def lejos_rcx(firmware=None, **wires):
    return serving(EmulatedRcx(bare_robot(**wires), lambda image: Lejos(RcxParrot), firmware or Lejos(RcxParrot)))


class LegoFirmware(Rom):
    """It answers as the ROM does, but has a version of its own."""

    program, deleted = RcxParrot(None), False

    def __init__(self):
        super().__init__(on_unlock=None)
        self.requests = Receiver()

    def receive(self, data):
        for request in self.requests.feed(data):
            self.deleted = request[0] & ~TOGGLE == Opcode.DELETE_FIRMWARE
            if request[0] & ~TOGGLE == Opcode.VERSIONS:
                return reply_to(request, bytes([0, 3, 0, 1, 0, 3, 3, 2]))
        return super().receive(data)


def test_a_program_is_downloaded_started_and_replaced_while_it_runs(tmp_path):
    with lejos_rcx() as rcx:
        for program in (PROGRAM, LEJOS_MAGIC + b"short enough for one block"):
            flash("rcx-lejos", image_of(tmp_path, program), rcx.port)
            assert rcx.firmware.program.image == program
        with connect(RCX_LEJOS, rcx.port) as connection:
            assert repeats(connection, bytes(range(190)))
            rcx.reset()
            assert repeats(connection)


@pytest.mark.parametrize("lost", range(3, 4 + BLOCKS), ids=["begin", "first", "middle", "last"])
def test_a_lost_reply_does_not_start_the_download_over(tmp_path, lost):
    progress = []
    with lejos_rcx(to_host=losing(lost)) as rcx:
        flash("rcx-lejos", image_of(tmp_path, PROGRAM), rcx.port, on_progress=lambda done, total: progress.append(done))
        assert rcx.firmware.program.image == PROGRAM
    assert progress == sorted(set(progress))


def test_the_usb_tower_has_no_echo(tmp_path, monkeypatch):
    monkeypatch.setattr(rcx_tower, "USB_TOWERS", tmp_path)
    with lejos_rcx() as rcx:
        rcx.echoes = False
        (tmp_path / "legousbtower0").symlink_to(rcx.port)
        (port,) = RCX_LEJOS.find_ports()
        flash("rcx-lejos", image_of(tmp_path, PROGRAM), port)
        with connect(RCX_LEJOS, port) as connection:
            assert repeats(connection)
            rcx.unplug()
            with pytest.raises(LinkLost):
                repeats(connection)


@pytest.mark.parametrize(
    ("number", "message"), [(errno.ENOENT, "no infrared tower"), (errno.EACCES, "udev rules"), (errno.EBUSY, "busy")]
)
def test_each_failure_of_the_usb_tower_has_its_message(tmp_path, monkeypatch, number, message):
    def refuse(*arguments):
        raise OSError(number, os.strerror(number))

    with monkeypatch.context() as patch, pytest.raises(GapwalkError, match=message):
        patch.setattr(os, "open", refuse)
        RCX_LEJOS.check_port(str(tmp_path / "legousbtower0"))


def test_a_file_named_like_a_tower_is_left_alone(tmp_path):
    path = tmp_path / "legousbtower.txt"
    path.write_text("notes")
    with pytest.raises(BadInput, match="not a device"):
        flash("rcx-lejos", image_of(tmp_path, PROGRAM), str(path))
    assert path.read_text() == "notes"


def test_a_serial_port_without_a_tower(tmp_path):
    with PtyPort() as pty, pytest.raises(LinkLost, match="No infrared tower answers"):
        flash("rcx-lejos", image_of(tmp_path, PROGRAM), pty.path)


def test_a_brick_that_loses_its_firmware_says_so_and_gets_it_back(tmp_path, monkeypatch):
    image = image_of(tmp_path, PROGRAM)
    with lejos_rcx() as rcx:
        flash("rcx-lejos", image, rcx.port)
        with connect(RCX_LEJOS, rcx.port) as connection:
            assert repeats(connection)
            rcx.remove_batteries()
            with pytest.raises(GapwalkError, match="has no firmware"):
                repeats(connection)
        monkeypatch.setenv("LEJOS_HOME", str(tmp_path))
        with pytest.raises(GapwalkError, match="Set LEJOS_HOME"):
            flash("rcx-lejos", image, rcx.port, install_firmware=True)
        (tmp_path / "bin").mkdir()
        (tmp_path / "bin" / "lejos.srec").symlink_to(BRICKOS)  # the ROM takes any firmware
        flash("rcx-lejos", image, rcx.port, install_firmware=True)
        assert rcx.firmware.program.image == PROGRAM


def test_legos_firmware_is_named_and_kept(tmp_path):
    with lejos_rcx(lego := LegoFirmware()) as rcx:
        with pytest.raises(GapwalkError, match="runs LEGO's firmware, and this target needs leJOS"):
            flash("rcx-lejos", image_of(tmp_path, PROGRAM), rcx.port)
        with connect(RCX_LEJOS, rcx.port) as connection, pytest.raises(GapwalkError, match="LEGO's firmware"):
            repeats(connection)
        assert rcx.firmware is lego


def test_lejos_is_replaced_only_when_asked(tmp_path):
    with lejos_rcx() as rcx:
        flash("rcx-lejos", image_of(tmp_path, PROGRAM), rcx.port)
        with closing(Tower(rcx.port)) as tower:
            with pytest.raises(GapwalkError, match="Use the target rcx-lejos"):
                require_firmware(tower, "brickos", lambda: BRICKOS, False, no_progress)
            assert rcx.firmware.program.running
            require_firmware(tower, "brickos", lambda: BRICKOS, True, no_progress)
        assert rcx.image is not None


def test_a_program_that_does_not_start(tmp_path):
    with lejos_rcx() as rcx, pytest.raises(GapwalkError, match="does not start"):
        flash("rcx-lejos", image_of(tmp_path, b"no magic number"), rcx.port)
