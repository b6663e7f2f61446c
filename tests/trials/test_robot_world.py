"""Who is tried on the robot, and how the optimiser hears of it."""

import numpy as np
import pytest

from host.simulation.population import Conditions
from host.simulation.scales import UNKNOWN
from host.simulation.world import GenomesChanged, Population, best_first
from host.trials.scoring import Measurement
from host.trials.world import RobotWorld, ranks
from tests.simulation.fakes import WrittenScores

NAN = np.nan
# Two scenarios each. By the worse one, the order is 3, 1, 4, 0, 2; by the mean or the better one, 2 would lead.
SIMULATED = np.array([[2, 3], [7, 6], [99, 1], [8, 9], [4, 5]])


class Bench:
    """A trial runner and a log in one. It gives each individual the score listed for it; None skips it."""

    emulated, target_name, scale = True, "bench", UNKNOWN

    def __init__(self, scores):
        self.scores, self.tried, self.stored = scores, [], []

    def run(self, pending):
        for individual, parameters in list(pending.sets.items()):
            assert list(parameters) == SIMULATED[individual].tolist()
            self.tried.append(individual)
            score = self.scores[individual]
            pending.finish(individual, None if score is None else Measurement(score), {"ticks": 10})

    def trials(self, generations):
        return (trial for trial in self.stored if trial.generation in generations)

    def add_trial(self, trial):
        self.stored.append(trial)

    def last_start(self):
        return None

    def set_last_start(self, start):
        pass

    def score(self, best, genomes=SIMULATED / 2):
        world = RobotWorld(self, WrittenScores(), self, best)
        return world.score(Population(6, genomes, SIMULATED), Conditions(np.random.default_rng(0)))


@pytest.mark.parametrize(
    ("best", "tried"), [(1, [3]), (2, [1, 3]), (3, [1, 3, 4]), (9, [0, 1, 2, 3, 4]), (None, [0, 1, 2, 3, 4])]
)
def test_those_that_do_best_in_their_worst_scenario_are_tried_in_the_populations_order(best, tried):
    bench = Bench([1.0] * 5)
    assert bench.score(best).robot_steps == 10 * len(tried)
    assert bench.tried == tried


def test_a_trial_is_stored_with_its_own_genome_and_simulated_score():
    bench = Bench({1: -5.0, 3: -7.0})
    bench.score(2)
    assert [(t.generation, t.individual, t.fitness, t.simulated, t.genome.tolist()) for t in bench.stored] == [
        (6, 1, -5, 6, [3.5, 3]),
        (6, 3, -7, 8, [4, 4.5]),
    ]


def test_the_robot_overrules_simulation_and_even_a_bad_trial_ranks_above_none():
    scored = Bench({1: -5.0, 3: -7.0}).score(2)
    np.testing.assert_array_equal(scored.fitness, [NAN, -5, NAN, -7, NAN])
    assert best_first(scored.ranking).tolist() == [1, 3, 4, 0, 2]


def test_the_optimiser_gets_the_robots_own_scores_when_all_were_tried():
    assert Bench([0.5, -1.0, 30.0, 2.0, 2.0]).score(None).ranking.tolist() == [0.5, -1, 30, 2, 2]


def test_a_skipped_individual_ranks_with_the_untried():
    assert best_first(Bench({1: -5.0, 3: None, 4: -4.0}).score(3).ranking).tolist() == [4, 1, 3, 0, 2]


def test_a_stored_trial_counts_and_is_not_run_again():
    bench = Bench({1: 1.0, 3: 3.0, 4: 2.0})
    bench.score(1)
    scored = bench.score(3)
    assert (bench.tried, scored.robot_steps) == ([3, 1, 4], 20)
    np.testing.assert_array_equal(scored.fitness, [NAN, 1, NAN, 3, 2])


def test_a_stored_trial_is_not_credited_to_another_genome():
    bench = Bench({3: 3.0})
    bench.score(1)
    with pytest.raises(GenomesChanged):
        bench.score(1, genomes=SIMULATED / 3)


@pytest.mark.parametrize(
    ("on_robot", "simulated", "expected"),
    [
        ([2, 3, 1], [9, 8, 7], [1, 2, 0]),
        ([NAN, NAN, NAN], [5, 9, 1], [1, 2, 0]),
        ([NAN, -1e9, NAN, 0], [9, 1, 8, 0], [1, 2, 0, 3]),
        ([4, 4, 4], [5, 9, 1], [1, 2, 0]),
    ],
    ids=["by the robot", "by simulation", "the tried above the rest", "simulation breaks a tie"],
)
def test_ranks_count_up_from_the_worst(on_robot, simulated, expected):
    assert ranks(np.array(on_robot, float), np.array(simulated, float)).tolist() == expected


def test_equal_scores_keep_their_order():
    assert best_first(np.array([0.0, 1.0] * 20)).tolist() == [*range(1, 40, 2), *range(0, 40, 2)]
