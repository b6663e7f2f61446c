"""What happens to users' projects in everyday use: they are moved, passed on, stopped, damaged and written into."""

import io
import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from host.api import load_controller, open_run
from host.cli.terminal import Terminal
from host.evolution.loop import Loop
from host.experiments.experiment import Experiment
from host.experiments.schedule import Schedule
from host.runs.board import real_board_settings
from host.runs.history import open_history
from host.trials.scoring import Scorer
from tests.support import ROOT
from tests.support import gapwalk_in_process as gapwalk

STORED = ROOT / "tests" / "stored"
HILL = (ROOT / "tests" / "evolution" / "hill.py").read_text()
OPTIMISER = """
class Guess:
    def __init__(self, genes, rng): self.genes, self.rng = genes, rng
    def ask(self): return self.rng.uniform(0, 99, (4, self.genes.count))
    def tell(self, scores): pass
"""


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "project"
    folder.mkdir()
    (folder / "hill.py").write_text(HILL)
    (folder / "guess.py").write_text(OPTIMISER)
    (folder / "levels.toml").write_text("format = 1\n")
    (folder / "e.toml").write_text(
        'schedule = "2sim"\nrobot.kind = "hill.py:Hill"\noptimiser.kind = "guess.py:Guess"\n'
    )
    gapwalk("evolve", "e.toml", "--out", "runs/a", "--calibration", "levels.toml", cwd=folder)
    return folder


def ran(*arguments, **options):
    """The Python files that a command says it runs."""
    said = gapwalk(*arguments, **options).stderr.splitlines()
    return {line.removeprefix("Running the Python in ") for line in said if line.startswith("Running the Python")}


@pytest.mark.parametrize("carry", [shutil.copytree, shutil.move])
def test_a_copied_or_moved_project_runs_its_own_files_and_names_them(project, carry):
    carry(project, new := project.with_name("elsewhere") / "new")
    run = new / "runs" / "a"
    assert ran("evaluate", run) == ran("report", run, "--run-code") == {str(new / "hill.py")}
    assert ran("resume", run, "--extend", "1sim") == {str(new / "hill.py"), str(new / "guess.py")}
    with open_history(run) as history:
        assert real_board_settings(history).calibration == str(new / "levels.toml")
    assert 'kind = "../../hill.py:Hill"' in (run / "experiment.toml").read_text()


def test_a_run_or_a_controller_that_moves_alone_still_finds_its_python(project, tmp_path):
    shutil.copy(project / "runs" / "a" / "best.json", tmp_path / "winner.json")
    shutil.move(project / "runs" / "a", tmp_path / "alone")
    assert (
        ran("evaluate", tmp_path / "winner.json") == ran("evaluate", tmp_path / "alone") == {str(project / "hill.py")}
    )
    assert ran("resume", tmp_path / "alone", "--extend", "1sim") == {
        str(project / "hill.py"),
        str(project / "guess.py"),
    }


def test_a_controller_that_changed_its_depth_is_not_misled_by_a_file_of_the_same_name(project, tmp_path):
    shutil.copy(project / "runs" / "a" / "best.json", project / "runs" / "keep.json")
    (tmp_path / "hill.py").write_text("raise SystemExit('this one is where ../../hill.py now leads')")
    copy = shutil.copytree(project, tmp_path / "copy")
    for folder in (project, copy):
        assert ran("evaluate", folder / "runs" / "keep.json") == {str(folder / "hill.py")}
    (copy / "hill.py").write_text(HILL + "# edited")
    assert "not the nearer" in gapwalk("evaluate", copy / "runs" / "keep.json").stderr
    shutil.rmtree(project)
    assert f"is missing. Using {copy / 'hill.py'}" in gapwalk("evaluate", copy / "runs" / "keep.json").stderr
    assert ran("evaluate", copy / "runs" / "keep.json") == {str(copy / "hill.py")}


def test_a_run_that_is_moved_into_another_project_says_whose_python_it_uses(project, tmp_path):
    run = shutil.copytree(project / "runs" / "a", tmp_path / "other" / "runs" / "a")
    (tmp_path / "other" / "hill.py").write_text(HILL + "# another")
    assert f"in place of {project / 'hill.py'}" in gapwalk("evaluate", run).stderr


def test_correcting_the_runs_experiment_is_enough_for_every_command(project):
    (project / "hill.py").rename(project / "renamed.py")
    run = project / "runs" / "a"
    assert "experiment.toml" in gapwalk("evaluate", run, expect=2).stderr
    (run / "experiment.toml").write_text((run / "experiment.toml").read_text().replace("hill.py", "renamed.py"))
    assert ran("evaluate", run) == ran("evaluate", run / "best.json") == {str(project / "renamed.py")}
    assert str(project / "renamed.py") in ran("resume", run)


def test_looking_at_a_run_runs_none_of_its_code(project):
    for name in ("hill.py", "guess.py"):
        (project / name).write_text("raise SystemExit('it ran')")
    run = project / "runs" / "a"
    assert (
        ran("report", run) == ran("export", run) == ran("generate", run, "--target", "c", "--out", run / "c") == set()
    )
    assert len(open_run(run).evaluations()) == 8
    assert "it ran" in gapwalk("evaluate", run, expect=2).stderr


@pytest.mark.parametrize("command", ["generate", "build"])
def test_sources_replace_only_what_gapwalk_wrote_and_nobody_changed(command, rover_run, tmp_path):
    main, mine = tmp_path / "main.c", "/* mine */\n"

    def write(run, *options, expect=0):
        return gapwalk(command, run, "--target", "uno", "--out", tmp_path, *options, expect=expect).stderr

    main.write_text(mine)
    assert "main.c" in write(rover_run, expect=2)
    assert ([path.name for path in tmp_path.iterdir()], main.read_text()) == (["main.c"], mine)
    (tmp_path / ".gapwalk-files.json").touch()  # as a power cut leaves it
    write(rover_run, "--force")
    first = (tmp_path / "controller.c").read_text()
    (tmp_path / "controller.c").write_text(first, newline="\r\n")  # as git on Windows would
    gapwalk("generate", STORED / "run-1", "--target", "uno", "--out", tmp_path)
    assert (tmp_path / "controller.c").read_text() != first
    for text in (mine, main.read_text() + mine):
        main.write_text(text)
        assert "main.c" in write(rover_run, expect=2)
        assert main.read_text() == text


def test_repeating_a_stopped_extension_extends_once_and_repeating_a_finished_one_twice(tmp_path, monkeypatch):
    def generations(*options):
        return json.loads(gapwalk("resume", tmp_path, *options, "--json").stdout)["generations"]

    def stop(*_):
        raise KeyboardInterrupt

    gapwalk("evolve", "rover", "--generations", 2, "--out", tmp_path)
    assert "--extend" in gapwalk("resume", tmp_path).stderr
    with monkeypatch.context() as patch:
        patch.setattr(Loop, "run", stop)
        for _ in range(2):
            gapwalk("resume", tmp_path, "--extend", "3sim", expect=130)
    assert generations("--extend", "3 SIM") == 5
    assert generations("--extend", "3sim") == 8


def zero_genes(data):
    at = data.rindex(b'"bit_generator"') - 1000
    return data[:at] + bytes(400) + data[at + 400 :]


@pytest.mark.parametrize("damage", [lambda data: data[:-2000], lambda data: data[:-4096], zero_genes])
def test_a_damaged_run_is_refused_and_left_as_it_is(damage, rover_run, tmp_path):
    database = shutil.copytree(rover_run, tmp_path / "run") / "run.sqlite"
    database.write_bytes(damaged := damage(database.read_bytes()))
    assert "damaged" in gapwalk("resume", database.parent, "--extend", "1sim", expect=2).stderr
    assert database.read_bytes() == damaged


@pytest.mark.parametrize("table", ["notes", "facts"])
@pytest.mark.parametrize("version", [0, 1, 2])
def test_another_programs_database_is_not_blamed_on_the_disk(tmp_path, version, table):
    with closing(sqlite3.connect(tmp_path / "run.sqlite")) as database:
        database.executescript(f"CREATE TABLE {table} (text); PRAGMA user_version = {version}")
    for command in ("resume", "export", "report"):
        said = gapwalk(command, tmp_path, expect=2).stderr
        assert "not gapwalk's" in said or "damaged" in said


@pytest.mark.parametrize(
    ("typed", "score"),
    [("1,25", 1.25), ("0,250", 0.25), ("1.250", 1.25), ("1250,500", 1250.5), ("1,250", 7), ("-12,500", 7)],
)
def test_a_typed_score_that_could_be_thousands_is_asked_for_again(typed, score, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{typed}\n7\n"))
    assert Scorer("typed", Terminal())(None).score == score
    assert capsys.readouterr().err.count("ambiguous") == (score == 7)


def test_a_schedule_of_many_epochs_is_read_no_more_often_than_one_of_few(tmp_path, monkeypatch):
    def readings(epochs):
        counts = []
        for owner, name in ((Schedule, "_join"), (Experiment, "model_validate")):
            read = getattr(owner, name)
            monkeypatch.setattr(owner, name, staticmethod(lambda *a, read=read, **k: counts.append(1) or read(*a, **k)))
        gapwalk("evolve", "rover", "--schedule", f"{epochs}x(1sim,1emulated)", "--out", tmp_path / str(epochs))
        monkeypatch.undo()
        return len(counts)

    assert readings(30) <= readings(3) + 1
    assert load_controller(tmp_path / "30").origin.generation == 59
