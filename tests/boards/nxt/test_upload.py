import random

import nxt.locator
import pytest
from hypothesis import given
from hypothesis import strategies as st

from host.boards.emulation.server import serving
from host.boards.nxt import framing as nxt_framing
from host.boards.nxt.lejos.emulator import LejosNxt
from host.link.transport import NoReply
from host.support.errors import GapwalkError
from tests.boards.brick_support import NXT_LEJOS, NXT_MAILBOX, Parrot, bare_robot, connect, flash, image_of, repeats
from tests.boards.nxt.support import UsbCable, hurry, plug_in

PROGRAM = random.Random(0).randbytes(1000)
USERS_FILES = {f"mine{number}.nxj": bytes([number]) * 100 * number for number in range(1, 15)}


@pytest.fixture
def brick():
    with serving(LejosNxt(bare_robot(), Parrot)) as brick:
        hurry(brick)
        brick.files.update(USERS_FILES)
        yield brick


def test_the_real_nxt_python_uploads_to_the_emulated_nxt(brick):
    with nxt.locator.find(backends=["devfile"], filename=brick.port, config=None) as peer:
        with peer.open_file("theirs.nxj", "wb", len(PROGRAM), buffering=0) as file:
            for start in range(0, len(PROGRAM), 58):
                file.write(PROGRAM[start : start + 58])
        assert dict(peer.find_files())["theirs.nxj"] == len(PROGRAM)
    assert brick.files["theirs.nxj"] == PROGRAM


@pytest.mark.parametrize("cable", ["bluetooth", "usb"])
def test_a_program_is_uploaded_started_and_replaced_while_it_runs(brick, tmp_path, monkeypatch, cable):
    plug_in(monkeypatch, UsbCable(brick))
    port = brick.port if cable == "bluetooth" else NXT_LEJOS.find_ports()[0]
    for program in (PROGRAM, PROGRAM[::-1]):
        flash("nxt-lejos", image_of(tmp_path, program), port)
        with connect(NXT_LEJOS, port) as connection:
            assert repeats(connection, bytes(range(200)))
        assert brick.program.image == program
    assert brick.files == {**USERS_FILES, "gapwalk.nxj": PROGRAM[::-1]}


@pytest.mark.parametrize("cable", ["bluetooth", "usb"])
def test_the_link_opens_while_the_menu_still_beeps_after_an_upload(brick, tmp_path, monkeypatch, cable):
    plug_in(monkeypatch, UsbCable(brick))
    port = brick.port if cable == "bluetooth" else "usb"
    brick.beep_seconds = LejosNxt.beep_seconds
    flash("nxt-lejos", image_of(tmp_path, PROGRAM), port)
    assert brick.deaf
    with connect(NXT_LEJOS, port) as connection:
        assert repeats(connection)


def test_a_missing_program_is_not_started_which_would_hang_the_menu(brick):
    with pytest.raises(NoReply, match="does not have gapwalk's program"):
        connect(NXT_LEJOS, brick.port)
    assert not brick.hung


def test_full_storage_is_found_before_anything_changes(brick, tmp_path):
    brick.files["gapwalk.nxj"] = b"old"
    brick.storage_bytes -= brick.free_bytes - 900
    with pytest.raises(GapwalkError, match=r"storage is full.* needs 1,000 bytes and 903 are free.*'mine14.nxj'"):
        flash("nxt-lejos", image_of(tmp_path, PROGRAM), brick.port)
    assert brick.files == {**USERS_FILES, "gapwalk.nxj": b"old"}


def test_the_old_program_counts_as_free_space(brick, tmp_path):
    brick.files["gapwalk.nxj"] = bytes(len(PROGRAM))
    brick.storage_bytes -= brick.free_bytes
    flash("nxt-lejos", image_of(tmp_path, PROGRAM), brick.port)
    assert brick.files["gapwalk.nxj"] == PROGRAM


def test_a_full_directory(brick, tmp_path):
    brick.most_files = len(USERS_FILES)
    with pytest.raises(GapwalkError, match="storage is full"):
        flash("nxt-lejos", image_of(tmp_path, PROGRAM), brick.port)
    assert brick.files == USERS_FILES


def test_an_interrupted_or_damaged_upload_leaves_nothing_to_start(brick, tmp_path):
    def interrupt(done, total):
        raise KeyboardInterrupt

    def damage(done, total):
        brick.files["gapwalk.nxj"] = bytes(done)

    for on_progress, failure in ((interrupt, KeyboardInterrupt), (damage, GapwalkError)):
        with pytest.raises(failure):
            flash("nxt-lejos", image_of(tmp_path, PROGRAM), brick.port, on_progress=on_progress)
        assert brick.files == {**USERS_FILES, "gapwalk.nxj": b""}


def test_the_target_for_legos_firmware_names_the_one_that_fits(brick, tmp_path):
    for runner_is_running in (False, True):
        with pytest.raises(GapwalkError, match=r"runs leJOS.*Use the target nxt-lejos"):
            flash("nxt-nxc", image_of(tmp_path, PROGRAM), brick.port, install_firmware=True)
        with pytest.raises(GapwalkError, match="Use the target nxt-lejos"):
            connect(NXT_MAILBOX, brick.port)
        assert brick.program.running == runner_is_running
        flash("nxt-lejos", image_of(tmp_path, PROGRAM), brick.port)
        with connect(NXT_LEJOS, brick.port):
            pass


@given(st.lists(st.binary(max_size=255), max_size=5), st.integers(1, 64))
def test_packets_arrive_in_pieces_of_any_size(packets, size):
    wire, decoder = b"".join(map(nxt_framing.encode, packets)), nxt_framing.Decoder()
    assert [
        found for start in range(0, len(wire), size) for found in decoder.feed(wire[start : start + size])
    ] == packets


@given(st.lists(st.binary(max_size=40)))
def test_any_bytes_leave_the_decoder_able_to_find_its_step(pieces):
    decoder = nxt_framing.Decoder()
    for piece in pieces:
        decoder.feed(piece)
    assert any(decoder.feed(nxt_framing.encode(b"frame" * 4)) == [b"frame" * 4] for _ in range(15))
