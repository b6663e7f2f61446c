"""Choosing trials from a repertoire, on a hill whose top differs from body to body."""

import numpy as np
import pytest

from host.adaptation.belief import Belief
from host.adaptation.repertoire import Repertoire

RNG = np.random.default_rng(0)
PLACES = RNG.uniform(-1, 1, (60, 3))


def scores_on(top):
    return 10 * np.exp(-((PLACES - top) ** 2).sum(axis=1))


def repertoire_of(table):
    return Repertoire(made_for="", genomes=[[0]] * len(table), scores=np.array(table).tolist(), noise=[0] * len(table))


HILLS = repertoire_of(np.transpose([scores_on(top) for top in RNG.uniform(-1, 1, (80, 3))]))
UNSEEN = [scores_on(top) for top in RNG.uniform(-1, 1, (20, 3))]


def adapt(measured, repertoire=HILLS, count=8):
    trials = []
    while len(trials) < count and (number := Belief(repertoire, trials).next_trial()) is not None:
        trials.append((number, measured[number]))
    return Belief(repertoire, trials), trials


@pytest.mark.parametrize("unit", [0.001, 1000])
def test_the_measures_unit_changes_no_choice(unit):
    for truth in UNSEEN[:2]:
        assert [number for number, _ in adapt(unit * truth)[1]] == [number for number, _ in adapt(truth)[1]]


@pytest.mark.parametrize(("unit", "zero"), [(1, 0), (3, -500)])
def test_a_few_trials_find_nearly_the_best_from_any_zero(unit, zero):
    def share(choose):
        return np.mean([truth[choose(truth)] / truth.max() for truth in UNSEEN])

    best_on_average = np.argsort(-np.mean(HILLS.scores, axis=1))[:8]
    in_turn = share(lambda truth: max(best_on_average, key=truth.item))
    assert share(lambda truth: adapt(unit * truth + zero)[0].best()) > 0.93 > 0.8 > in_turn


def test_what_it_expects_is_in_the_measures_unit():
    belief, trials = adapt(250 * UNSEEN[0])
    assert Belief(HILLS, []).expected is None
    assert belief.expected[belief.best()] == pytest.approx(dict(trials)[belief.best()], rel=0.1)


def test_it_stops_early_when_one_controller_is_best_on_every_body():
    table = np.arange(20.0, 0, -1)[:, None] * 10 + RNG.normal(0, 1, (20, 40))
    belief, trials = adapt(table[:, 0], repertoire_of(table), count=10)
    assert (belief.best(), len(trials)) == (0, 4)


def test_a_skipped_controller_is_neither_tried_again_nor_chosen():
    first = Belief(HILLS, []).next_trial()
    second = Belief(HILLS, [(first, None)]).next_trial()
    assert second != first
    assert Belief(HILLS, [(first, None), (second, -1.0)]).best() == second


@pytest.mark.parametrize("table", [HILLS.scores, [[1, 2]], [[0, 0], [0, 0]]], ids=["hills", "one", "flat"])
def test_a_robot_that_never_moves_breaks_nothing(table):
    belief, _ = adapt(np.zeros(60), repertoire_of(table))
    assert np.isfinite([belief.mean, belief.expected]).all()
