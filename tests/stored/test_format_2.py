"""Files of format 2, and repertoires and adaptations of format 1, still open. `make.sh` beside them made them."""

import json
import shutil
from pathlib import Path

import pytest

from host.api import adapt, load_controller
from tests.support import gapwalk_in_process as gapwalk


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(Path(__file__).parent / "format-2", tmp_path / "robots")


@pytest.mark.parametrize(("name", "population"), [("filmed", 6), ("model", 4), ("adapted", 12)])
def test_a_run_goes_on_and_keeps_its_rows(quick_judging, stored, name, population):
    before = (stored / f"{name}.csv").read_text()
    assert gapwalk("export", stored / name).stdout == before
    gapwalk("resume", stored / name, "--extend", "1sim", "--workers", 1)
    assert gapwalk("export", stored / name).stdout.removeprefix(before).count("\n") == population


def test_a_repertoire_is_used_again_and_an_adaptation_is_kept(stored):
    run = stored / "adapted"
    kept = {path: path.read_bytes() for path in (run / "repertoire.json", run / "adaptations/1.json")}
    assert load_controller(run / "adapted.json").origin.emulated
    adapt(run, trials=1, score=lambda controller: 1.0)
    assert {path: path.read_bytes() for path in kept} == kept
    first, second = (json.loads((run / f"adaptations/{number}.json").read_text()) for number in (1, 2))
    assert second["trials"][0]["genome"] == first["trials"][0]["genome"]


def test_a_finished_study_repeats_no_run(stored):
    table = (stored / "study/runs.csv").read_text()
    results = {path: path.stat().st_mtime_ns for path in stored.glob("study/*/*/result.json")}
    gapwalk("study", stored / "study.toml", "--out", stored / "study", "--workers", 1)
    assert {path: path.stat().st_mtime_ns for path in stored.glob("study/*/*/result.json")} == results
    assert (stored / "study/runs.csv").read_text() == table
