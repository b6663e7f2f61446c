import subprocess
from contextlib import closing

import bincopy
import pytest

from host.boards.base import no_progress
from host.boards.emulation.server import serving
from host.boards.rcx.download import FirmwareImage, download_firmware, read_firmware, require_firmware
from host.boards.rcx.emulator import EmulatedRcx
from host.boards.rcx.tower import Tower
from host.link.transport import NoReply
from host.support.errors import BadInput, GapwalkError
from tests.boards.brick_support import BRICKOS, bare_robot, losing


def bare_rcx(**wires):
    return serving(EmulatedRcx(bare_robot(**wires), lambda image: None, None))


def write_srec(path, segments):
    records = bincopy.BinFile()
    for address, data in segments.items():
        records.add_binary(data, address)
    path.write_text(records.as_srec(address_length_bits=16))
    return path


def test_nqc_firmdl3_and_gapwalk_leave_the_same_image():
    images = []
    with bare_rcx() as rcx:
        for command in (["nqc", f"-S{rcx.port}", "-firmware"], ["firmdl3", f"--tty={rcx.port}", "--slow"]):
            subprocess.run([*command, BRICKOS], check=True, capture_output=True, timeout=200)
            images.append(rcx.image)
            rcx.image = None
        with closing(Tower(rcx.port)) as tower:
            download_firmware(tower, read_firmware(BRICKOS), no_progress)
        assert b"Do you byte, when I knock?" in rcx.image
        assert images == [rcx.image, rcx.image]


def test_a_high_segment_follows_the_low_one_and_gaps_are_zeros(tmp_path):
    path = write_srec(tmp_path / "two.srec", {0x8000: b"ab", 0x8004: b"c", 0xF004: b"high"})
    assert read_firmware(path) == FirmwareImage(b"ab\0\0chigh", 0x8000)


def test_a_file_that_is_no_firmware_is_refused(tmp_path):
    path = tmp_path / "wrong.srec"
    for text in ("", "hello", BRICKOS.read_text().replace("S113", "S114", 1)):
        path.write_text(text)
        with pytest.raises(BadInput, match=r"wrong\.srec"):
            read_firmware(path)
    with pytest.raises(BadInput, match="not an RCX firmware"):
        read_firmware(write_srec(path, {0: b"for another chip"}))


@pytest.mark.parametrize("wire", ["to_robot", "to_host"])
def test_a_download_survives_a_loss_at_every_stage(wire):
    image = FirmwareImage(bytes(range(250)) + bytes(100) + b"end", 0x8000)
    with bare_rcx(**{wire: losing(*range(1, 30, 2))}) as rcx, closing(Tower(rcx.port)) as tower:
        download_firmware(tower, image, no_progress)
        assert rcx.image == image.data


def test_a_missing_firmware_is_downloaded_only_when_asked():
    with bare_rcx() as rcx, closing(Tower(rcx.port)) as tower:
        with pytest.raises(GapwalkError, match=r"has no firmware.*--install-firmware"):
            require_firmware(tower, "brickos", lambda: BRICKOS, False, no_progress)
        assert rcx.image is None
        require_firmware(tower, "brickos", lambda: BRICKOS, True, no_progress)
        assert rcx.image == read_firmware(BRICKOS).data


def test_a_brick_out_of_sight_is_told_from_a_missing_tower():
    with bare_rcx() as rcx, closing(Tower(rcx.port)) as tower:
        rcx.in_sight = False
        with pytest.raises(NoReply, match="is there, but no RCX answers"):
            require_firmware(tower, "lejos", lambda: BRICKOS, True, no_progress)
