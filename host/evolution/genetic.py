"""The two papers' genetic algorithms. Breeding is compiled, since a generation lasts under a millisecond."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numba import njit

from host.evolution.optimisers import Optimiser, TournamentSettings, TruncationSettings
from host.evolution.records import Checkpoint, Generation
from host.robot import Genes, Genomes, Scores
from host.worlds.base import best_first


class Genetic(Optimiser):
    """What both genetic algorithms share: a population, mutation, and resuming.

    The population and the random generator are all of its state, so it resumes without replaying the run.
    """

    def __init__(
        self,
        settings: TournamentSettings | TruncationSettings,
        genes: Genes,
        rng: np.random.Generator,
        start: Genomes | None,
    ) -> None:
        self.rng = rng
        limits = (float(genes.low), float(genes.high)) if genes.bounded else (-math.inf, math.inf)
        self._mutation = (float(settings.mutation_rate), float(settings.mutation_sd), *limits)
        if start is None:
            self.population = rng.uniform(genes.low, genes.high, (settings.population, genes.count))
        else:
            self.population = np.resize(start, (settings.population, genes.count))
            _mutate(self.population[len(start) :], self._seed(), *self._mutation)

    def ask(self) -> Genomes:
        return self.population

    def state(self) -> dict[str, Any]:
        return dict(self.rng.bit_generator.state)

    def digest(self, genomes: Genomes) -> None:
        return None

    def resume(self, checkpoint: Checkpoint, generations: Callable[[int], Iterator[Generation]]) -> None:
        self.population, self.rng.bit_generator.state = checkpoint.population, checkpoint.state
        self.tell(next(generations(checkpoint.generation)).told)

    def _seed(self) -> int:
        # Handing Numba a seed is several times quicker than handing it the generator.
        return int(self.rng.bit_generator.random_raw()) >> 32


class Tournament(Genetic):
    """Jakobi's algorithm: each parent wins a tournament of two; single-point crossover, mutation and elitism."""

    def __init__(self, settings: TournamentSettings, *arguments: Any) -> None:
        super().__init__(settings, *arguments)
        self._elites = settings.elites

    def tell(self, scores: Scores) -> None:
        self.population = _breed(self.population, scores, self._elites, self._seed(), *self._mutation)


class Truncation(Genetic):
    """Goosen's algorithm: the best survive, and mutated copies of them fill the population."""

    def __init__(self, settings: TruncationSettings, *arguments: Any) -> None:
        super().__init__(settings, *arguments)
        self._survivors = settings.survivors

    def tell(self, scores: Scores) -> None:
        survivors = best_first(scores)[: self._survivors]
        self.population = self.population[np.resize(survivors, len(scores))]
        _mutate(self.population[self._survivors :], self._seed(), *self._mutation)


@njit(cache=True)
def _breed(
    parents: Genomes, scores: Scores, elites: int, seed: int, rate: float, sd: float, low: float, high: float
) -> Genomes:
    np.random.seed(seed)
    size, length = parents.shape
    children = np.empty_like(parents)
    unchosen = scores.copy()
    for child in range(size):
        if child < elites:
            mother = father = np.argmax(unchosen)
            unchosen[mother] = -np.inf
        else:
            mother, father = _winner(scores), _winner(scores)
        cut = np.random.randint(1, max(length, 2))
        genome, head, tail = children[child], parents[mother], parents[father]
        for gene in range(length):
            first, second = head[gene], tail[gene]  # both are read, so that the choice needs no branch
            genome[gene] = first if gene < cut else second
    _add_noise(children[elites:], rate, sd, low, high)
    return children


@njit(cache=True)
def _winner(scores: Scores) -> int:
    first, second = np.random.randint(len(scores)), np.random.randint(len(scores))
    return first if scores[first] >= scores[second] else second


@njit(cache=True)
def _mutate(genomes: Genomes, seed: int, rate: float, sd: float, low: float, high: float) -> None:
    np.random.seed(seed)
    _add_noise(genomes, rate, sd, low, high)


@njit(cache=True)
def _add_noise(genomes: Genomes, rate: float, sd: float, low: float, high: float) -> None:
    """Mutate each gene with probability `rate`. The gaps between such genes are geometric, so jump over them."""
    if rate == 0:
        return
    genes = genomes.reshape(-1)
    scale = 1 / math.log1p(-rate) if rate < 1 else 0.0
    position = -1.0
    while True:
        position += 1 + np.floor(math.log(1 - np.random.random()) * scale)
        if not position < len(genes):
            return
        gene = int(position)
        genes[gene] = min(max(genes[gene] + sd * np.random.standard_normal(), low), high)
