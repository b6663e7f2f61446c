"""Nothing that a run has stored is lost."""

import csv
import io
import json
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys

import pytest

from host.api import evolve
from host.runs.history import is_run, open_history
from host.runs.store import open_store
from host.support.errors import GapwalkError
from host.workflows import evolution
from tests.evolution.kills import Evolving, kill_and_resume, outcome
from tests.support import ROOT, emulating, gapwalk, gapwalk_in_process, wait_until

STORED = ROOT / "tests" / "stored"
SHORT_TRIALS = 'format = 1\n[robot]\nkind = "rover"\nrobot_ticks = 20\n[optimiser]\nkind = "truncation"\n'


def trials_of(run):
    with open_history(run) as history:
        return [(trial.generation, trial.individual, trial.fitness) for trial in history.trials()]


def test_an_existing_run_is_never_overwritten(rover_run):
    before = outcome(rover_run)
    assert "resume" in gapwalk_in_process("evolve", "rover", "--out", rover_run, expect=2).stderr
    assert outcome(rover_run) == before


def test_a_killed_run_resumes_to_the_unbroken_history(octopod_run, tmp_path):
    work = Evolving("octopod", "--generations", "600")
    work.go_on = lambda run: gapwalk_in_process("resume", run)
    assert [same for _, same in kill_and_resume(tmp_path, 2, work)] == [True, True]


def test_a_full_disk_loses_nothing(tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (250_000, 250_000))

    evolve("octopod", tmp_path / "unbroken", schedule="400sim")
    full = gapwalk("evolve", "octopod", "--generations", 400, "--out", tmp_path / "run", expect=1, preexec_fn=limit)
    assert "disk has room" in full.stderr
    evolution.resume(tmp_path / "run")
    assert outcome(tmp_path / "run") == outcome(tmp_path / "unbroken")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_robot_generation_goes_on_at_the_next_trial_on_another_brick(rover_run, tmp_path, how):
    (tmp_path / "short.toml").write_text(SHORT_TRIALS)
    run = tmp_path / "run"
    with emulating("nxt-nxc") as port:
        arguments = ["evolve", tmp_path / "short.toml", "--out", run, "--schedule", "2sim,2robot"]
        board = ["--target", "nxt-nxc", "--port", port]
        gapwalk_in_process("flash", rover_run, *board)
        with subprocess.Popen([sys.executable, "-m", "host", *arguments, *board], stderr=subprocess.DEVNULL) as process:
            wait_until(lambda: is_run(run) and len(trials_of(run)) >= 3)
            process.send_signal(how)
    kept = trials_of(run)
    assert len(kept) < 40
    gapwalk_in_process("resume", run, "--target", "rcx-brickos", "--port", "emulated")
    trials = trials_of(run)
    assert trials[: len(kept)] == kept
    assert [trial[:2] for trial in trials] == [(generation, i) for generation in (2, 3) for i in range(20)]


def test_two_processes_cannot_write_one_run(tmp_path):
    evolve("rover", tmp_path / "run", schedule="1sim")
    with open_store(tmp_path / "run"):
        assert "nother" in gapwalk("resume", tmp_path / "run", expect=1).stderr


def test_a_measured_score_replaces_the_counters_and_only_the_best_are_tried(tmp_path):
    (tmp_path / "camera.py").write_text("def metres(trial):\n    return trial.individual + trial.counters['ticks']\n")
    (tmp_path / "short.toml").write_text(SHORT_TRIALS + '[trials]\nbest = 3\nmeasure = "camera.py:metres"\n')
    evolve(tmp_path / "short.toml", tmp_path / "run", schedule="1sim,1robot", target="nxt-nxc", port="emulated")
    rows = [row for row in csv.DictReader(io.StringIO(gapwalk_in_process("export", tmp_path / "run").stdout))]
    assert [row["world"] for row in rows] == ["sim"] * 20 + ["robot"] * 3
    assert all(float(row["fitness"]) == int(row["individual"]) + 20 for row in rows[20:])


def test_typed_scores_and_a_pause_before_each_trial(tmp_path):
    (tmp_path / "short.toml").write_text(SHORT_TRIALS + '[trials]\nbest = 2\npause = true\nmeasure = "typed"\n')
    board = ("--target", "nxt-nxc", "--port", "emulated", "--schedule", "1robot")
    gapwalk_in_process("evolve", tmp_path / "short.toml", "--out", tmp_path / "run", *board, input="\nfar\n12.5\n\n7\n")
    assert [fitness for *_, fitness in trials_of(tmp_path / "run")] == [12.5, 7]


def test_a_run_and_a_controller_of_format_1_open_whole(tmp_path):
    run = shutil.copytree(STORED / "run-1", tmp_path / "run")
    assert gapwalk_in_process("export", run).stdout == (STORED / "run-1.csv").read_text()
    replayed = gapwalk_in_process("replay", run / "best.json", "--inputs", STORED / "inputs.csv")
    assert replayed.stdout == (STORED / "outputs.csv").read_text()
    gapwalk_in_process(
        "generate", run, "--target", "nxt-nxc", "--calibration", STORED / "calibration-1.toml", "--out", tmp_path / "c"
    )
    assert "OnFwd(OUT_B" in (tmp_path / "c" / "brick.nxc").read_text()
    assert evolution.resume(run, extend="2sim").generations == 15


def test_a_newer_format_is_refused_by_name(tmp_path):
    run = shutil.copytree(STORED / "run-1", tmp_path / "run")
    (run / "best.json").write_text(json.dumps(json.loads((run / "best.json").read_text()) | {"format": 99}))
    assert "format 99" in gapwalk_in_process("evaluate", run, expect=2).stderr
    with sqlite3.connect(run / "run.sqlite") as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(GapwalkError, match="format 99"):
        evolution.resume(run)
