"""A search that fails starts again, and a result says what is weak about it."""

import json
import shutil

import pytest

from host.evolution.search import KEPT, SCORES
from host.experiments.experiment import load_experiment
from host.robots.assessment import weak_scenarios
from host.runs.controllers import load_controller
from host.runs.history import open_history
from host.workflows import evolution
from tests.evolution.kills import outcome
from tests.support import Log
from tests.support import gapwalk_in_process as gapwalk

NEVER = 1e9


def evolve(folder, good_enough, tries=4, **options):
    experiment = load_experiment("rover", schedule="3sim", search={"tries": tries, "good_enough": good_enough})
    evolution.run_experiment(experiment, folder, **options)
    return folder


def search_of(run):
    with open_history(run) as history:
        return history.fact(SCORES), history.fact(KEPT)


def test_the_best_try_is_kept_if_none_is_good_enough_and_the_result_says_so(tmp_path):
    scores, kept = search_of(evolve(tmp_path / "run", NEVER))
    assert len(set(scores)) == 4
    assert scores[kept] == max(scores) > scores[0]
    assert "None of the search's 4 tries" in " ".join(load_controller(tmp_path / "run").origin.warnings)
    assert sorted(path.name for path in (tmp_path / "run").glob("[!r]*")) == ["best.json", "experiment.toml"]


def test_the_first_good_try_is_kept_whatever_the_cores(tmp_path):
    scores, best = search_of(evolve(tmp_path / "all", NEVER))
    one, three = (evolve(tmp_path / str(workers), scores[best], workers=workers) for workers in (1, 3))
    assert search_of(one) == search_of(three) == (scores[: best + 1], best)
    assert outcome(one) == outcome(three)
    assert outcome(one)[:2] == outcome(tmp_path / "all")[:2]


def test_a_good_first_try_is_the_single_run(tmp_path):
    assert outcome(evolve(tmp_path / "search", 0)) == outcome(evolve(tmp_path / "single", None, tries=1))


@pytest.mark.parametrize("workers", [1, 3])
def test_a_search_that_is_stopped_goes_on_to_the_same_result(tmp_path, workers):
    class Impatient(Log):
        def tell(self, event):
            if str(event).startswith("Try 2"):
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        evolve(tmp_path / "broken", NEVER, workers=workers, operator=Impatient())
    for run in (tmp_path / "broken", evolve(tmp_path / "unbroken", NEVER)):
        evolution.resume(run, extend="2sim")
    assert outcome(tmp_path / "broken") == outcome(tmp_path / "unbroken")


def test_trials_on_a_stand_in_for_the_robot_are_never_spent_twice(tmp_path):
    experiment = load_experiment("rover", schedule="2emulated", search={"tries": 3, "good_enough": NEVER})
    assert evolution.run_experiment(experiment, tmp_path / "run").robot_steps == 2 * 20 * 300


def test_the_seed_whose_first_try_fails_ends_well(tmp_path):
    result = json.loads(
        gapwalk("evolve", "octopod", "--seed", 2, "--workers", 1, "--out", tmp_path / "run", "--json").stdout
    )
    assert search_of(tmp_path / "run")[0][0] == pytest.approx(0.139, abs=0.001)
    assert (min(result["scenarios"].values()) > 0.3, result["warnings"]) == (True, [])


@pytest.mark.parametrize(
    ("turn", "words"), [(0.3, []), (0.2, ["weak: turn 0.2"]), (-6e-6, ["weak: turn 0,", "barely manages turn"])]
)
def test_a_weak_scenario_is_named(turn, words):
    said = "".join(weak_scenarios({"walk": 0.4, "turn": turn}, 0.3, "Here"))
    assert all(each in said for each in words)
    assert ("weak" in said, "barely" in said, "walk" in said) == (bool(words), len(words) == 2, False)


def test_a_short_run_shows_its_scenarios_and_its_weakness_everywhere(tmp_path):
    (tmp_path / "e.toml").write_text('format = 1\nschedule = "3sim"\n[robot]\nkind = "walker"\nlegs = 4\n')
    evolved = gapwalk("evolve", tmp_path / "e.toml", "--out", tmp_path / "run").stdout
    for said in (evolved, gapwalk("evaluate", tmp_path / "run").stdout):
        assert all(words in said for words in ("turn_left", "it is weak", "belly"))


def test_a_rover_that_scores_as_well_blindfolded_is_told_so(rover_run, tmp_path):
    seeing = json.loads(gapwalk("evaluate", rover_run, "--json").stdout)
    assert (seeing["controls"]["blindfolded"] < 0.8 * seeing["worst"], seeing["warnings"]) == (True, [])
    (tmp_path / "e.toml").write_text('format = 1\nschedule = "5sim"\n[robot]\nkind = "rover"\ninput_gain = 0\n')
    assert "blindfolded, so it is not clearly" in gapwalk("evolve", tmp_path / "e.toml", "--out", tmp_path / "r").stdout


def test_a_walkers_counters_leave_the_best_of_simulation_and_say_why(octopod_run, tmp_path):
    run = shutil.copytree(octopod_run, tmp_path / "run")
    settings = (run / "experiment.toml").read_text()
    (run / "experiment.toml").write_text(settings.replace("best = 5", "best = 2").replace("fresh = 3", "fresh = 0"))
    said = gapwalk("resume", run, "--extend", "2robot", "--target", "mega2560", "--port", "emulated").stdout
    assert load_controller(run).parameters == load_controller(octopod_run).parameters
    assert "cannot see motion" in said
