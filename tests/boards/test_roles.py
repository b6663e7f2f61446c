"""The classes that a target.toml names: built-in ones under their released names, and a user's own."""

import pytest

from host.boards.catalog import emulator_of, flasher_of, link_of, toolchain_of
from host.hardware.target import load_target
from host.support.errors import BadInput
from tests.support import ROOT
from tests.support import gapwalk_in_process as gapwalk

RUN = ROOT / "tests" / "stored" / "run-1"
ROLES = {"toolchain": toolchain_of, "flash": flasher_of, "link": link_of, "emulator": emulator_of}
RELEASED_NAMES = {
    "toolchain": ["avr_gcc", "brickos", "lejos_nxt", "lejos_rcx", "nbc"],
    "flash": ["avrdude", "nxt_lego", "nxt_lejos", "rcx_brickos", "rcx_lejos"],
    "link": ["serial", "nxt_lejos", "nxt_mailbox", "rcx_brickos", "rcx_lejos"],
    "emulator": ["simavr", "nxt_lego", "nxt_lejos", "rcx_brickos", "rcx_lejos"],
}
MINE = """
import subprocess
from host.api import Flasher, GapwalkError, Image, Toolchain

class Make(Toolchain):
    def compile_image(self, firmware, folder):
        subprocess.run(["make", "--silent", self.options["goal"]], cwd=folder, check=True)
        return Image(folder / self.options["goal"], 1234, 567)

class Dude(Flasher):
    def check_tools(self):
        if "unready" in self.options:
            raise GapwalkError("Buy a programmer.")

    def flash(self, job):
        subprocess.run(["make", "--silent", "flash", f"PORT={job.port}"], cwd=job.image.path.parent, check=True)
"""
TARGET = """format = 1
extends = "mega2560"
[toolchain]
module = "mine.py:Make"
goal = "firmware.hex"
[flash]
module = "mine.py:Dude"
"""


def target_folder(folder, toml=TARGET, python=MINE):
    (folder / "target.toml").write_text(toml)
    (folder / "mine.py").write_text(python)
    return folder


def naming(role, module, folder):
    return load_target(target_folder(folder, f'format = 1\nextends = "mega2560"\n[{role}]\nmodule = "{module}"\n'))


@pytest.mark.parametrize("role", ROLES)
def test_each_released_module_name_gives_a_class_of_its_own(role, tmp_path):
    found = {type(ROLES[role](naming(role, name, tmp_path))) for name in RELEASED_NAMES[role]}
    assert [each.table for each in found] == [role] * 5


@pytest.mark.parametrize(
    ("role", "module", "message"),
    [
        ("toolchain", "java", "'java', which gapwalk lacks. Choose one of avr_gcc, "),
        ("link", "protocol", "'protocol', which gapwalk lacks. Choose one of serial, "),
        ("flash", "mine.py:Make", "subclass of host.api.Flasher"),
        ("flash", "mine.py:Flasher", "abstract method flash"),
        ("flash", "mine.py:Other", "defines no Other"),
        ("emulator", "gone.py:Mine", "which is missing"),
    ],
)
def test_a_wrong_module_is_refused_by_name(role, module, message, tmp_path):
    with pytest.raises(BadInput, match=message):
        ROLES[role](naming(role, module, tmp_path))


def test_a_users_toolchain_and_flasher_put_a_program_on_a_board(tmp_path):
    flashed = gapwalk("flash", RUN, "--target", target_folder(tmp_path), "--port", "emulated")
    assert "flashed and verified: 1,234 bytes, 567 of RAM" in flashed.stdout


def test_doctor_asks_a_users_role(tmp_path):
    checked = gapwalk("doctor", "--target", target_folder(tmp_path, TARGET + "unready = true\n"), expect=1)
    assert "Buy a programmer." in checked.stdout


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ('"--silent", self.options["goal"]', 'self.options["aim"]', "mine.py, line 7) failed with KeyError"),
        ("return Image", "Image", "Make returned None"),
    ],
)
def test_a_mistake_in_a_users_role_is_named_with_no_traceback(right, wrong, message, tmp_path):
    folder = target_folder(tmp_path, python=MINE.replace(right, wrong))
    assert message in gapwalk("build", RUN, "--target", folder, "--out", tmp_path / "out", expect=2).stderr


def test_a_whole_target_of_format_1_with_its_own_templates_still_works():
    verified = gapwalk("verify", RUN, "--target", RUN.with_name("target-1"), "--port", "emulated", "--steps", 10)
    assert "equals the reference" in verified.stdout
