"""What a new owner meets first: `init`, `calibrate` and `flash`."""

import json

from host.experiments.experiment import load_experiment
from host.hardware.calibration import load_calibration
from tests.robots.model.dog import SERVO, urdf
from tests.support import ROOT
from tests.support import gapwalk_in_process as gapwalk

UNO = ("--target", "uno", "--port", "emulated")


def test_init_writes_utf_8_that_finds_its_model_from_any_folder_and_replaces_no_edit(tmp_path):
    (tmp_path / "Zoë.urdf").write_text(urdf())
    command, out = ("init", "Zoë.urdf", *SERVO, "--out", "work/dog.toml"), tmp_path / "work/dog.toml"
    gapwalk(*command, cwd=tmp_path)
    assert 'file = "../Zoë.urdf"'.encode() in out.read_bytes()
    assert load_experiment(out).name == "Zoë"
    gapwalk(*command, cwd=tmp_path)  # the same again loses nothing
    out.write_text("# mine")
    assert "--force" in gapwalk(*command, cwd=tmp_path, expect=2).stderr
    assert out.read_text() == "# mine"


def test_flash_ends_by_saying_how_to_start_the_robot():
    run = ROOT / "tests/stored/run-1"
    assert "press the button on pin 12" in gapwalk("flash", run, *UNO).stdout.splitlines()[-1]
    assert json.loads(gapwalk("flash", run, *UNO, "--autostart", "--json").stdout)["autostart"]


def test_servos_of_270_degrees_and_a_cut_joint_reach_the_firmware(tmp_path):
    options = ("--robot", "quadruped", "--servo-deg", 270, "--only", "rear_left_hip")
    gapwalk("calibrate", *UNO, *options, "--out", "c.toml", input="\n\n+111\n\n", cwd=tmp_path)
    hip = load_calibration(tmp_path / "c.toml").actuators["rear_left_hip"]
    assert (hip.us_per_deg, hip.min_us, hip.max_us, hip.range_us) == (7.407, 1389, None, None)
    model = ROOT / "tests/stored/format-2/model/best.json"
    (tmp_path / "best.json").write_bytes(model.read_bytes())
    said = gapwalk("generate", "best.json", "--target", "c", "--out", "src", "--calibration", "c.toml", cwd=tmp_path)
    assert "of rear_left_hip, the travel is cut from 30 to 15 degrees" in said.stderr
