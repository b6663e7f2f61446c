"""The two papers' genetic algorithms. Breeding is compiled, since a generation lasts under a millisecond."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from host.evolution.optimisers import Optimiser
from host.experiments.optimiser_settings import TournamentSettings, TruncationSettings
from host.network.compiling import compiled, inner
from host.runs.records import Checkpoint, Generation
from host.simulation.population import Genes, Genomes, Scores
from host.simulation.world import best_first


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

    def rehearse(self) -> None:
        self.tell(np.zeros(len(self.population)))  # which compiles it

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
        parents, self.population = self.population, np.empty_like(self.population)
        _breed(parents, scores, best_first(scores)[: self._elites], self.population, self._seed(), *self._mutation)


class Truncation(Genetic):
    """Goosen's algorithm: the best survive, and mutated copies of them fill the population."""

    def __init__(self, settings: TruncationSettings, *arguments: Any) -> None:
        super().__init__(settings, *arguments)
        self._survivors = settings.survivors

    def tell(self, scores: Scores) -> None:
        survivors = best_first(scores)[: self._survivors]
        self.population = self.population[np.resize(survivors, len(scores))]
        _mutate(self.population[self._survivors :], self._seed(), *self._mutation)


@compiled
def _breed(
    parents: Genomes,
    scores: Scores,
    elites: NDArray[np.intp],
    children: Genomes,
    seed: int,
    rate: float,
    sd: float,
    low: float,
    high: float,
) -> None:
    np.random.seed(seed)
    size, length = parents.shape
    for child in range(size):
        if child < len(elites):
            mother = father = elites[child]
        else:
            mother, father = _winner(scores), _winner(scores)
        cut = np.random.randint(1, max(length, 2))
        for gene in range(length):
            first, second = parents[mother, gene], parents[father, gene]  # both, so that the choice needs no branch
            children[child, gene] = first if gene < cut else second
    _add_noise(children, len(elites), rate, sd, low, high)


@inner
def _winner(scores: Scores) -> int:
    first, second = np.random.randint(len(scores)), np.random.randint(len(scores))
    return first if scores[first] >= scores[second] else second


@compiled
def _mutate(genomes: Genomes, seed: int, rate: float, sd: float, low: float, high: float) -> None:
    np.random.seed(seed)
    _add_noise(genomes, 0, rate, sd, low, high)


@inner
def _add_noise(genomes: Genomes, first: int, rate: float, sd: float, low: float, high: float) -> None:
    """Mutate each gene from genome `first` on with probability `rate`. The gaps are geometric, so jump over them."""
    if rate == 0:
        return
    size, length = genomes.shape
    scale = 1 / math.log1p(-rate) if rate < 1 else 0.0
    position = -1.0
    while True:
        position += 1 + np.floor(math.log(1 - np.random.random()) * scale)
        if not position < (size - first) * length:
            return
        genome, gene = first + int(position) // length, int(position) % length
        genomes[genome, gene] = min(max(genomes[genome, gene] + sd * np.random.standard_normal(), low), high)
