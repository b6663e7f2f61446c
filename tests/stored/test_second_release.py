"""What release 994df2d stored goes on where it stopped. `make.sh` beside the runs made them."""

import shutil
from pathlib import Path

import pytest

from host.api import open_run
from tests.support import gapwalk_in_process as gapwalk

RELEASE = Path(__file__).parent / "release-994df2d"
RUNS = ["calibrated", "own", "looped", "adapting", "ruled"]


@pytest.fixture
def stored(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASE, tmp_path / "robots"))


def scales(rows):
    return {row["scale"] for row in rows}


@pytest.mark.parametrize("name", RUNS)
def test_a_run_exports_what_the_release_exported_and_has_a_report(stored, name):
    assert gapwalk("export", name).stdout == Path(f"expected/{name}.csv").read_text()
    assert "Running the Python" not in gapwalk("report", name).stderr
    assert 'alt="Fitness by generation"' in Path(name, "report.html").read_text()


def test_a_generation_with_a_calibration_of_format_1_goes_on_at_its_next_trial(stored):
    gapwalk("resume", "calibrated", input="6\n7\n8\n")
    trials = open_run("calibrated").trials()
    assert ([row["fitness"] for row in trials], len(scales(trials))) == ([5, 6, 7, 8], 1)
    assert all(row["recording"] for row in trials)
    ticks = open_run("calibrated").recordings()
    assert (len(ticks), list(ticks[0])) == (40, list(ticks[-1]))


def test_an_edited_calibration_still_begins_a_new_scale(stored):
    Path("servos.toml").write_text(Path("servos.toml").read_text().replace("1480", "1470"))
    gapwalk("resume", "calibrated", input="6\n", expect=1)
    assert len(scales(open_run("calibrated").trials())) == 2


def test_a_generation_of_a_users_robot_and_measure_goes_on_at_its_next_trial(stored):
    Path("scores.txt").write_text("3 4")
    gapwalk("resume", "own")
    trials = open_run("own").trials()
    assert ([row["fitness"] for row in trials], len(scales(trials))) == ([1, 2, 3, 4], 1)


@pytest.mark.parametrize(("name", "world"), [("looped", "closed_loop"), ("adapting", "emulated")])
def test_a_stand_in_for_the_robot_keeps_its_scale(stored, name, world):
    gapwalk("resume", name, "--extend", f"1{world}")
    assert len(scales(row for row in open_run(name).evaluations() if row["world"] == world)) == 1


def test_a_rover_whose_rules_were_left_out_of_its_simulation_begins_a_new_scale(stored):
    gapwalk("resume", "ruled", "--extend", "1emulated")
    assert len(scales(row for row in open_run("ruled").evaluations() if row["world"] == "emulated")) == 2


def test_an_edit_of_the_robots_python_still_begins_a_new_scale(stored):
    Path("follower.py").write_text(Path("follower.py").read_text().replace("range(4)", "range(2)"))
    gapwalk("resume", "looped", "--extend", "1closed_loop")
    assert len(scales(row for row in open_run("looped").evaluations() if row["world"] == "closed_loop")) == 2


def test_an_adaptation_goes_on_at_its_next_trial_with_its_repertoire(stored):
    gapwalk("adapt", "adapting", "--trials", 3, input="5\n")
    trials = [(row["adaptation"], row["fitness"]) for row in open_run("adapting").adaptations()]
    assert trials == [(1, 3), (1, 4), (1, 5)]
    assert Path("adapting/repertoire.json").read_bytes() == (RELEASE / "adapting/repertoire.json").read_bytes()


def test_a_recording_replays_and_is_reported(stored):
    replayed = gapwalk("replay", "adapting", "--inputs", "trial.csv")
    assert replayed.stdout == Path("expected/replayed.csv").read_text()
    gapwalk("report", "adapting", "--recording", "trial.csv")
    assert "gives the recorded outputs at all 10 ticks" in Path("adapting/report.html").read_text()


def test_a_finished_study_repeats_no_run_and_has_a_report(stored):
    results = {path: path.stat().st_mtime_ns for path in Path().glob("study/*/*/result.json")}
    gapwalk("study", "study.toml", "--out", "study", "--workers", 1)
    assert {path: path.stat().st_mtime_ns for path in Path().glob("study/*/*/result.json")} == results
    assert Path("study/runs.csv").read_text() == (RELEASE / "study/runs.csv").read_text()
    gapwalk("report", "study")
    assert "Condition: truncated" in Path("study/report.html").read_text()
