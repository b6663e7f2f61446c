"""Whose genes the optimisers pass on."""

import numpy as np
import pytest

from host.evolution.optimisers import build_optimiser
from host.simulation.population import Genes

SCORES = np.array([-3.0, 8, -9, 20, 0, 5, -1])
BEST_FIRST = [3, 1, 5, 4, 6, 0, 2]


def breed(scores, genes=6, **settings):
    """A first generation, and the one that follows from these scores."""
    optimiser = build_optimiser({"population": len(scores), **settings}, Genes(genes), np.random.default_rng(1))
    parents = optimiser.ask().copy()
    optimiser.tell(scores)
    return parents, optimiser.ask()


@pytest.mark.parametrize("kept", [1, 3])
@pytest.mark.parametrize(("kind", "key"), [("tournament", "elites"), ("truncation", "survivors")])
def test_the_best_are_kept_unchanged_and_all_others_mutate(kind, key, kept):
    parents, children = breed(SCORES, kind=kind, mutation_rate=1, mutation_sd=0.01, **{key: kept})
    assert children[:kept].tolist() == parents[BEST_FIRST[:kept]].tolist()
    assert not np.isin(children[kept:], parents).any()


def test_the_survivors_take_turns_to_fill_the_population():
    parents, children = breed(SCORES, kind="truncation", survivors=3, mutation_rate=0)
    assert children.tolist() == parents[[3, 1, 5, 3, 1, 5, 3]].tolist()


def test_a_parent_is_the_better_of_two_drawn_at_random():
    scores = np.random.default_rng(0).permutation(4000) / 4000
    parents, children = breed(scores, genes=2, kind="tournament", elites=0, mutation_rate=0)
    mothers, fathers = (
        np.array([score_of[gene] for gene in children[:, i]])
        for i, score_of in enumerate(dict(zip(column, scores, strict=True)) for column in parents.T)
    )
    for chosen in (mothers, fathers):
        # The larger of two uniform numbers is below x with the chance x squared.
        assert [np.mean(chosen < x) for x in (0.25, 0.5, 0.75)] == pytest.approx([1 / 16, 1 / 4, 9 / 16], abs=0.03)
    assert np.mean(mothers == fathers) < 0.01


@pytest.mark.parametrize("kind", ["tournament", "truncation", "cmaes"])
def test_the_population_moves_towards_higher_scores(kind):
    settings = {"kind": kind, "population": 30} | ({} if kind == "cmaes" else {"mutation_rate": 0.5, "mutation_sd": 3})
    optimiser, goal = build_optimiser(settings, Genes(2), np.random.default_rng(1)), np.array([80, 15])
    for _ in range(30):
        optimiser.tell(-np.abs(optimiser.ask() - goal).sum(axis=1))
    assert optimiser.ask().mean(axis=0) == pytest.approx(goal, abs=4)
