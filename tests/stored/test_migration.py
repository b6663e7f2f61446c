"""Migrating a run puts nothing at risk, and stored hashes do not change with the code."""

import ast
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from host.api import evolve, open_run, resume
from host.evolution.optimisers import Cmaes
from host.migrations import runs
from host.runs.history import open_history
from host.runs.store import open_store
from host.support.hashing import stable_hash
from tests.support import ROOT
from tests.support import gapwalk_in_process as gapwalk

STORED = Path(__file__).parent
OLD_RUNS = ["release-b2d573b/walker", "release-994df2d/calibrated"]


def contents(path):
    with closing(sqlite3.connect(path)) as database:
        return database.execute("PRAGMA user_version").fetchone(), list(database.iterdump())


@pytest.mark.parametrize("name", OLD_RUNS)
def test_reading_writes_nothing_and_does_not_wait_for_a_writer(tmp_path, name):
    run = shutil.copytree(STORED / name, tmp_path / "run")
    before = {path: path.read_bytes() for path in run.glob("*.*")}
    with closing(sqlite3.connect(run / "run.sqlite")) as writer:
        writer.execute("DELETE FROM generations")  # not committed, so this holds the only right to write
        assert open_run(run).evaluations() == open_run(STORED / name).evaluations() != []
    assert {path: path.read_bytes() for path in run.glob("*.*")} == before


@pytest.mark.parametrize(("name", "format"), [(OLD_RUNS[0], 1), (OLD_RUNS[1], 2)])
def test_writing_migrates_once_and_keeps_the_original(tmp_path, name, format):
    run = shutil.copytree(STORED / name, tmp_path / "run")
    for _ in range(2):
        with open_store(run) as store:
            store.set_facts({"written": store.completed})
        assert contents(run / "run.sqlite")[0] == (runs.FORMAT,)
    assert open_run(run).evaluations() == open_run(STORED / name).evaluations() != []
    [original] = run.glob("run.format-*")
    assert (original.name, contents(original)) == (
        f"run.format-{format}.sqlite",
        contents(STORED / name / "run.sqlite"),
    )


@pytest.mark.parametrize("name", OLD_RUNS)
@pytest.mark.parametrize(
    "command",
    ["resume --seed 99", "resume --schedule 1robot", "resume --extend nonsense", "adapt --target nowhere"],
)
def test_a_refused_command_leaves_a_run_that_its_release_still_opens(tmp_path, name, command):
    folder = shutil.copytree(STORED / name.split("/")[0], tmp_path / "work")
    run, (verb, *options) = folder / name.split("/")[1], command.split()
    before = {path: path.read_bytes() for path in run.glob("*.*")}
    gapwalk(verb, run, *options, expect=2)
    assert {path: path.read_bytes() for path in run.glob("*.*") if path.suffix != ".lock"} == before


def test_an_interrupted_migration_leaves_the_run_as_it_was(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    run = shutil.copytree(STORED / OLD_RUNS[0], tmp_path / "run")
    monkeypatch.setattr(runs, "_complete_checkpoint", interrupt)
    with pytest.raises(KeyboardInterrupt), open_store(run):
        pass
    assert contents(run / "run.sqlite") == contents(STORED / OLD_RUNS[0] / "run.sqlite")


def test_cmaes_that_learnt_from_ties_is_replayed_as_it_ran(tmp_path, monkeypatch):
    def learn_from_ties(self, scores):
        self._search.tell(list(zip(self._asked, -scores, strict=True)))

    hill = (ROOT / "tests/evolution/hill.py").read_text()
    (tmp_path / "flat.py").write_text(hill.replace("return -((", "return 0 * (("))
    (tmp_path / "e.toml").write_text('robot.kind = "flat.py:Hill"\noptimiser = { kind = "cmaes", population = 4 }\n')
    with monkeypatch.context() as patch:
        patch.setattr(Cmaes, "tell", learn_from_ties)
        evolve(tmp_path / "e.toml", tmp_path / "run", schedule="4sim")
    with closing(sqlite3.connect(tmp_path / "run/run.sqlite")) as database:
        database.execute("PRAGMA user_version = 2")
    for total in (6, 8):
        resume(tmp_path / "run", generations=total)
    with open_history(tmp_path / "run") as history:
        assert history.completed == 8


def test_syntax_is_hashed_the_same_by_every_python():
    code = 'class A:\n    def f(self, *, b=None):\n        from . import c\n        return f"{b[\'é\']:>{c}}", 0, ""\n'
    assert stable_hash(ast.parse(code)) == "cd908da48bd3"


# In each file, the line after which a model that is stored or hashed gains a field.
GROWING = {
    "experiments/trial_settings.py": "class TrialSettings(Model):\n",
    "experiments/optimiser_settings.py": "class TournamentSettings(OptimiserSettings):\n",
    "network/description.py": "class Output(Model):\n",
    "body/description.py": "    start: int = 0\n",
    "devices/base.py": "    pin: str | None = None\n",
    "study/design.py": "    value: str = WORST\n",
}
LATER_COMMANDS = """
import sys, host
from tests.support import gapwalk_in_process
assert host.__file__.startswith(sys.argv[1])
for folder in sys.argv[2:]:
    gapwalk_in_process("resume", "calibrated", input="6\\n7\\n8\\n", cwd=folder)
    gapwalk_in_process("study", "study.toml", "--out", "study", "--workers", 1, cwd=folder)
"""


def test_stored_work_goes_on_after_the_settings_gain_optional_fields(tmp_path):
    later = tmp_path / "later"
    shutil.copytree(ROOT / "host", later / "host")
    for name in ("targets", "firmware_templates", "tests"):
        (later / name).symlink_to(ROOT / name)
    for file, line in GROWING.items():
        path = later / "host" / file
        assert path.read_text().count(line) == 1
        path.write_text(path.read_text().replace(line, f"{line}    added: int = 7\n"))
    folders = [shutil.copytree(STORED / name, tmp_path / name) for name in ("release-994df2d", "format-3")]
    results = set(tmp_path.glob("*/study/*/*/result.json"))
    program = f"import sys; sys.path.insert(0, {str(later)!r})\n{LATER_COMMANDS}"
    subprocess.run([sys.executable, "-c", program, later, *folders], cwd=tmp_path, check=True, timeout=300)
    for folder in folders:
        with open_history(folder / "calibrated") as history:
            assert [trial.fitness for trial in history.trials()] == [5, 6, 7, 8]
    assert set(tmp_path.glob("*/study/*/*/result.json")) == results


def test_a_recording_of_format_2_replays():
    folder = STORED / "format-3"
    said = gapwalk("replay", folder / "looped/best.json", "--inputs", folder / "simulated.csv").stderr
    assert said.splitlines() == ["The reference gives the recorded outputs at all 100 ticks compared."]
