"""Which genome ends up in best.json."""

import numpy as np
import pytest

from host.api import evolve
from host.evolution.winner import best_in_simulation, best_in_stand_in, best_on_robot
from host.runs.controllers import load_controller
from host.runs.history import open_history
from host.runs.records import Generation
from host.simulation.population import Conditions
from host.trials.records import RobotTrial
from tests.simulation.fakes import WrittenScores

A, B, C = 1.0, 2.0, 3.0  # genomes of one gene


def in_simulation(scores, luck=0):
    return best_in_simulation(WrittenScores(luck), np.array(scores), Conditions(np.random.default_rng(0)))


def on_robot(*trials):
    """The winning genome and its score, from trials given as (generation, genome, fitness[, simulated score])."""
    epoch = [
        RobotTrial(generation, i, fitness, sum(simulated), True, "bench", {}, np.array([genome]))
        for i, (generation, genome, fitness, *simulated) in enumerate(trials)
    ]
    winner = best_on_robot(epoch)
    return winner and (winner[0].genome[0], winner[1])


def test_the_best_of_a_large_population_wins_in_simulation():
    scores = np.random.default_rng(0).permutation(100)
    assert in_simulation(scores[:, None]) == scores.argmax()


def test_an_individual_is_as_good_as_its_worst_scenario():
    assert in_simulation([[99, 1], [5, 4], [3, 3]]) == 1


def test_one_lucky_round_does_not_win():
    assert in_simulation([[1], [5], [3]], luck=[50, 2, 0]) == 1


def test_the_highest_score_wins_on_the_robot_whatever_simulation_says():
    assert on_robot((0, A, -3, 9), (0, B, -1, 0), (0, C, -2, 5)) == (B, -1)


def test_simulation_breaks_a_tie_on_the_robot():
    assert on_robot((0, A, 4, 1), (0, B, 4, 3), (0, C, 4, 2)) == (B, 4)


def test_a_genome_is_judged_by_all_its_trials():
    assert on_robot((0, A, 0), (0, B, 7), (1, A, 10), (1, B, 9)) == (B, 8)


def test_repeated_good_trials_beat_a_single_slightly_better_one():
    steady_and_poor = [(generation, *each) for generation in range(3) for each in ((A, 10), (C, 0))]
    assert on_robot(*steady_and_poor, (2, B, 11)) == (A, 10)


def test_the_winner_comes_from_the_last_generation_that_has_a_score():
    assert on_robot((0, A, 100), (1, B, 2), (1, C, 1), (2, A, None)) == (B, 2)


def test_a_score_of_zero_counts_and_a_skipped_trial_does_not():
    assert on_robot((0, A, None), (0, B, 0), (0, C, -1)) == (B, 0)


@pytest.mark.parametrize("trials", [[], [(0, A, None)]])
def test_without_a_score_nobody_wins_on_the_robot(trials):
    assert on_robot(*trials) is None


def test_a_stand_in_chooses_from_the_scores_that_it_has():
    def generation(number, scores):
        fitness = np.array(list(scores.values()), float)
        return Generation(number, "emulated", True, fitness, fitness, None, "", tuple(scores))

    assert best_in_stand_in([generation(0, {A: 0, B: 7}), generation(1, {A: 10, B: 9})]) == (1, 8)


def test_a_run_that_ends_on_the_robot_saves_the_robots_winner(tmp_path):
    (tmp_path / "judge.py").write_text("def score(trial):\n    return -abs(trial.individual - 2)\n")
    (tmp_path / "e.toml").write_text(
        'format = 1\n[robot]\nkind = "rover"\nrobot_ticks = 5\n[optimiser]\npopulation = 4\n'
        '[trials]\nmeasure = "judge.py:score"\n'
    )
    evolve(tmp_path / "e.toml", tmp_path / "run", schedule="1robot", target="nxt-nxc", port="emulated")
    best = load_controller(tmp_path / "run")
    with open_history(tmp_path / "run") as history:
        assert list(best.genome) == history.checkpoint().population[2].tolist()
    assert best.origin.world == "robot"
