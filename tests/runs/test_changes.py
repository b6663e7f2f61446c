"""What may be changed before a resume, and what may not."""

import shutil

import numpy as np
import pytest

from host.api import evolve
from host.runs.history import open_history
from host.runs.store import open_store
from host.support.errors import BadInput
from host.trials.records import RobotTrial
from host.workflows import evolution
from tests.evolution.kills import outcome
from tests.support import ROOT

EXPERIMENT = 'format = 1\nschedule = "2sim,1closed_loop"\n[robot]\nkind = "own.py:Own"\n[optimiser]\npopulation = 4\n'


@pytest.fixture
def run(tmp_path):
    (tmp_path / "e.toml").write_text(EXPERIMENT)
    follower = (ROOT / "tests/stored/release-b2d573b/follower.py").read_text()
    (tmp_path / "own.py").write_text(follower.replace("= 100", "= 5") + "\nOwn = Other = Follower\n")
    evolve(tmp_path / "e.toml", tmp_path / "run")
    return tmp_path / "run"


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def stored(run):
    with open_history(run) as history:
        return history.experiment


def refusal(run, **options):
    """Why a resume is refused. It must leave the run as it was."""
    before = outcome(run), stored(run), (run / "experiment.toml").read_text()
    with pytest.raises(BadInput) as refused:
        evolution.resume(run, **options)
    assert (outcome(run), stored(run), (run / "experiment.toml").read_text()) == before
    return str(refused.value)


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("seed = 1", "seed = 2", "seed (1 to 2)"),
        ("population = 4", "population = 6", "optimiser.population (4 to 6)"),
        ("[robot]", "[robot]\nspeed = 3", "robot.speed (None to 3)"),
        ("own.py:Own", "own.py:Other", "robot.kind"),
    ],
)
def test_a_setting_that_decides_the_scores_is_refused_by_name(run, old, new, named):
    edit(run / "experiment.toml", old, new)
    assert f"cannot change {named}" in refusal(run, extend="1sim")


def test_an_option_cannot_change_the_seed_either(run):
    assert "seed (1 to 5)" in refusal(run, seed=5)


def test_the_name_the_trials_and_the_coming_generations_may_be_edited(run):
    for old, new in [('name = "e"', 'name = "f"'), ("attempts = 3", "attempts = 5"), ("1closed_loop", "2closed_loop")]:
        edit(run / "experiment.toml", old, new)
    assert evolution.resume(run).generations == 4
    assert (stored(run).name, stored(run).trials.attempts, stored(run).schedule) == ("f", 5, "2sim,2closed_loop")


def test_a_python_file_may_move(run):
    (run.parent / "own.py").rename(run / "moved.py")
    assert "missing" in refusal(run)
    edit(run / "experiment.toml", "../own.py", "moved.py")
    assert evolution.resume(run, extend="1sim").generations == 4
    assert stored(run).robot["kind"] == f"{run / 'moved.py'}:Own"


@pytest.mark.parametrize("schedule", ["2sim", "3sim", "1sim,2closed_loop", "3sim,1closed_loop"])
def test_generations_that_are_done_cannot_change(run, schedule):
    assert "already begun with 2sim,1closed_loop," in refusal(run, schedule=schedule)


def test_the_same_generations_may_be_written_another_way(run):
    assert evolution.resume(run, schedule="2x(1sim),1closed_loop,1sim").generations == 4


def test_a_robot_generation_has_begun_with_its_first_trial(run):
    with open_store(run) as store:
        store.set_facts({"experiment": store.experiment.changed(schedule="2sim,1closed_loop,2robot").model_dump()})
    unbegun = shutil.copytree(run, run.parent / "unbegun")
    with open_store(run) as store:
        store.add_trial(RobotTrial(3, 0, 1.0, 1.0, True, "mega2560", {}, np.zeros(6)))
    for schedule in ("2sim,1closed_loop", "2sim,1closed_loop,1sim"):
        assert "already begun with 2sim,1closed_loop,1robot," in refusal(run, schedule=schedule)
    assert evolution.resume(unbegun, schedule="2sim,1closed_loop,1sim").generations == 4


def test_an_extension_is_written_to_the_runs_file_and_a_lost_file_is_written_again(run):
    evolution.resume(run, extend="1sim")
    text = (run / "experiment.toml").read_text()
    assert 'schedule = "2sim,1closed_loop,1sim"' in text
    (run / "experiment.toml").unlink()
    assert evolution.resume(run).generations == 4
    assert (run / "experiment.toml").read_text() == text


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("-8, 8", "-8, 7"),
        ('counters=["travel"]', 'counters=["travel", "on_line"]'),
        ("    sim_ticks =", "    from host.api import Genes\n    genes = Genes(6, 0, 50)\n    sim_ticks ="),
    ],
    ids=["network", "counters", "genes"],
)
def test_a_robot_whose_code_gives_genomes_another_meaning_is_refused(run, old, new):
    edit(run.parent / "own.py", old, new)
    assert "network, genes or counters" in refusal(run, extend="1sim")


def test_the_rest_of_a_robots_code_may_change(run):
    edit(run.parent / "own.py", "range(4)", "range(2)")
    assert evolution.resume(run, extend="1sim").generations == 4
