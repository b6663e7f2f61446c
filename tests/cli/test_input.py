"""Files as users write them, and input that is wrong."""

import errno
import os
import subprocess
import sys

import pytest

from host.experiments.experiment import load_experiment
from host.hardware.calibration import load_calibration
from host.robots.catalog import presets
from host.support.errors import BadInput
from tests.support import ROOT, gapwalk, gapwalk_in_process

STORED = ROOT / "tests" / "stored"
ROVER = 'format = 1\nname = "café"\n[robot]\nkind = "rover"\n'


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (ROVER + "tick_mss = 100\n", "tick_mss"),
        (ROVER + "tick_ms = 5000\n", "tick_ms"),
        (ROVER + "[robot.arena]\nwalls = [[0, 0, 9, 9]]\n", "leaves the arena"),
        (ROVER + "[optimiser]\npopulation = 10_000_000\n", "population"),
        (ROVER + '[optimiser]\nkind = "annealing"\n', "annealing"),
        ('schedule = "5sim,3moon"\n' + ROVER, "moon"),
        ('schedule = "4x(5sim"\n' + ROVER, "schedule"),
        ('schedule = "1robot"\n' + ROVER, "--target"),
        ("format = \n", "line 1"),
    ],
)
def test_a_wrong_experiment_is_refused_by_name_and_leaves_no_run(tmp_path, text, named):
    (tmp_path / "e.toml").write_text(text, "utf-8")
    assert named in gapwalk_in_process("evolve", tmp_path / "e.toml", "--out", tmp_path / "run", expect=2).stderr
    assert not (tmp_path / "run").exists()


def test_files_from_windows_in_a_folder_with_spaces_and_accents(tmp_path):
    folder = tmp_path / "mes expériences"
    folder.mkdir()
    for load, text in ((load_experiment, ROVER), (load_calibration, (STORED / "calibration-1.toml").read_text())):
        (tmp_path / "clean.toml").write_text(text, "utf-8")
        (folder / "clean.toml").write_text(text, "utf-8-sig", newline="\r\n")
        assert load(folder / "clean.toml") == load(tmp_path / "clean.toml")


def test_a_models_experiment_from_windows_names_its_file_with_backslashes(tmp_path):
    (tmp_path / "models").mkdir()
    (tmp_path / "models" / "dog.xml").write_text(
        presets()["quadruped"].with_suffix(".xml").read_text(), "utf-8-sig", newline="\r\n"
    )
    text = presets()["quadruped"].read_text().replace('file = "quadruped"', r"file = 'models\dog.xml'")
    (tmp_path / "e.toml").write_text(text, "utf-8-sig", newline="\r\n")
    assert (
        load_experiment(tmp_path / "e.toml").robot["stored"]["mjcf"]
        == load_experiment("quadruped").robot["stored"]["mjcf"]
    )
    (tmp_path / "e.toml").write_text(text, "utf-16")  # as Windows PowerShell's > saves it
    with pytest.raises(BadInput, match="UTF-8"):
        load_experiment(tmp_path / "e.toml")


def test_a_kind_may_have_any_letter_case(tmp_path):
    (tmp_path / "clean.toml").write_text(ROVER + '[optimiser]\nkind = "tournament"\n', "utf-8")
    typed = ROVER.replace("rover", "Rover") + '[optimiser]\nkind = "TOURNAMENT"\n'
    (tmp_path / "typed.toml").write_text(typed, "utf-8")
    assert load_experiment(tmp_path / "typed.toml") == load_experiment(tmp_path / "clean.toml")


def test_a_format_in_quotes_is_not_told_to_become_another(tmp_path):
    (tmp_path / "c.toml").write_text('format = "1"')
    with pytest.raises(BadInput, match="no quotes"):
        load_calibration(tmp_path / "c.toml")


def test_an_empty_calibration_file_is_not_taken_for_the_defaults(tmp_path):
    (tmp_path / "c.toml").touch()
    with pytest.raises(BadInput, match="empty"):
        load_calibration(tmp_path / "c.toml")


def test_replay_does_not_take_a_spreadsheet_error_for_a_comment(tmp_path):
    (tmp_path / "in.csv").write_text("dark_left,dark_right\n# a comment\n#DIV/0!,0\n")
    assert "line 3" in gapwalk_in_process("replay", STORED / "run-1", "--inputs", tmp_path / "in.csv", expect=2).stderr


def test_replay_reads_what_a_spreadsheet_saves(tmp_path):
    text = (STORED / "inputs.csv").read_text()
    (tmp_path / "in.csv").write_text(
        "My inputs;\n" + text.upper().replace(",", ";") + ";\n", "utf-8-sig", newline="\r\n"
    )
    replayed = gapwalk_in_process("replay", STORED / "run-1", "--inputs", tmp_path / "in.csv")
    assert replayed.stdout == (STORED / "outputs.csv").read_text()


def test_a_damaged_controller_a_missing_compiler_and_a_missing_port(tmp_path):
    run = STORED / "run-1"
    (tmp_path / "cut.json").write_text((run / "best.json").read_text()[:500])
    assert "cut.json" in gapwalk("evaluate", tmp_path / "cut.json", expect=2).stderr
    bare = {**os.environ, "PATH": str(tmp_path), "LEJOS_HOME": ""}
    assert (
        "apt-get install" in gapwalk("build", run, "--target", "nxt-nxc", "--out", tmp_path, env=bare, expect=1).stderr
    )
    no_lejos = {**os.environ, "LEJOS_HOME": ""}
    assert (
        "docs/lejos.md"
        in gapwalk("build", run, "--target", "rcx-lejos", "--out", tmp_path, env=no_lejos, expect=1).stderr
    )
    assert "ttyNone" in gapwalk("flash", run, "--target", "mega2560", "--port", tmp_path / "ttyNone", expect=1).stderr
    assert "apt-get install nbc" in gapwalk("doctor", "--target", "nxt-nxc", env=bare, expect=1).stdout


def test_a_pin_used_twice_is_refused(tmp_path):
    (tmp_path / "pins.toml").write_text('format = 1\n[actuators]\nleft.pin = "A"\nright.pin = "a"\n')
    options = ("--target", "nxt-nxc", "--calibration", tmp_path / "pins.toml", "--out", tmp_path / "out")
    refusal = gapwalk_in_process("generate", STORED / "run-1", *options, expect=2).stderr
    assert "left" in refusal
    assert "right" in refusal


def test_a_file_that_cannot_be_written_is_named_and_leaves_no_draft(tmp_path, monkeypatch):
    def init(out, expect):
        return gapwalk_in_process("init", "octopod", "--out", out, "--force", cwd=tmp_path, expect=expect).stderr

    def full_disk(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    os.mkfifo(tmp_path / "pipe")
    assert all("is a folder or a device" in init(out, 2) for out in (".", "pipe"))
    monkeypatch.setattr(os, "fsync", full_disk)
    assert "e.toml: No space left" in init("e.toml", 1)
    assert os.listdir(tmp_path) == ["pipe"]


def test_the_bench_refuses_a_wrong_measure_before_it_evolves(tmp_path):
    options = "--target", "nxt-nxc", "--port", "emulated", "--measure", "wrong"
    assert "measure = 'wrong'" in gapwalk_in_process("bench", "rover", *options, cwd=tmp_path, expect=2).stderr
    assert not os.listdir(tmp_path)


def test_a_file_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "huge.toml").open("wb") as file:
        file.truncate(1 << 32)
    with pytest.raises(BadInput, match="limit"):
        load_experiment(tmp_path / "huge.toml")


@pytest.mark.parametrize("arguments", [["--help"], ["flash", STORED / "run-1", "--target", "mega2560", "--port", "x"]])
def test_help_and_flash_start_without_the_heavy_libraries(arguments, tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "host", *arguments]
    lines = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "typer" in imported
    assert not imported & {"numba", "matplotlib", "mujoco"}


def test_a_missing_extra_names_its_install_command(tmp_path):
    (tmp_path / "mujoco.py").write_text("raise ModuleNotFoundError(name='mujoco')")
    hidden = {**os.environ, "PYTHONPATH": str(tmp_path)}
    done = gapwalk("evolve", "octopod", "--schedule", "1physics", "--out", tmp_path / "run", env=hidden, expect=1)
    assert "pip install" in done.stderr
    assert "[physics]" in done.stderr


def test_a_run_without_out_gets_a_folder_and_names_it(tmp_path):
    said = gapwalk_in_process("evolve", "rover", "--generations", 1, cwd=tmp_path).stdout
    (best,) = tmp_path.glob("runs/rover-*/best.json")
    assert str(best.relative_to(tmp_path)) in said
