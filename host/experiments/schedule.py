"""Which world has which generations, written like `55sim,5robot` or `4x(10sim,5robot)`."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from host.simulation.world import ROBOT

MAX_GENERATIONS = 10_000_000
MAX_EPOCHS = 10_000
_MAX_DEPTH = 10

_EPOCH = re.compile(r"([0-9]+)\s*([a-z][a-z0-9_]*)")
_REPEAT = re.compile(r"([0-9]+)\s*[x*\u00d7]\s*\((.*)\)", re.DOTALL)
_HINT = "write it like 55sim,5robot or 4x(10sim,5robot)"


class Epoch(NamedTuple):
    """Consecutive generations in one world."""

    world: str
    generations: range


@dataclass(frozen=True)
class Schedule:
    """The epochs of a run, in order. Neighbouring epochs differ in their world, and generations count from 0."""

    epochs: tuple[Epoch, ...]

    @classmethod
    def parse(cls, text: str) -> "Schedule":
        """Read a schedule such as `55sim,5robot`. Raise ValueError if it is malformed or too long."""
        return cls._join(_parse(text.lower(), 0))

    @classmethod
    def _join(cls, parts: Iterable[tuple[int, str]]) -> "Schedule":
        epochs: list[Epoch] = []
        total = 0
        for count, world in parts:
            start = epochs.pop().generations.start if epochs and epochs[-1].world == world else total
            total += count
            epochs.append(Epoch(world, range(start, total)))
        if total > MAX_GENERATIONS:
            raise ValueError(f"it has {total:,} generations, and the limit is {MAX_GENERATIONS:,}")
        return cls(tuple(epochs))

    def __str__(self) -> str:
        return ",".join(f"{len(generations)}{world}" for world, generations in self.epochs)

    def __len__(self) -> int:
        return self.epochs[-1].generations.stop

    def count(self, wanted: Callable[[str], bool]) -> int:
        """Count the generations in the wanted worlds."""
        return sum(len(generations) for world, generations in self.epochs if wanted(world))

    def simulated(self, before: int) -> int:
        """How many of the first `before` generations are not on the robot."""
        return sum(len(range(span.start, min(span.stop, before))) for world, span in self.epochs if world != ROBOT)

    def fitted(self, total: int) -> "Schedule":
        """Cut after `total` generations, or lengthen the last epoch to get there."""
        kept = [epoch for epoch in self.epochs if epoch.generations.start < total]
        parts = [(len(generations), world) for world, generations in kept[:-1]]
        return self._join([*parts, (total - kept[-1].generations.start, kept[-1].world)])

    def remaining(self, done: int) -> list[Epoch]:
        """Return the epochs, or parts of them, that come after the first `done` generations."""
        return [
            Epoch(world, range(max(span.start, done), span.stop)) for world, span in self.epochs if span.stop > done
        ]


def _parse(text: str, depth: int) -> list[tuple[int, str]]:
    if depth > _MAX_DEPTH:
        raise ValueError(f"its brackets are nested more than {_MAX_DEPTH} deep")
    parts: list[tuple[int, str]] = []
    for item in _items(text):
        match = _REPEAT.fullmatch(item) or _EPOCH.fullmatch(item)
        if match is None:
            raise ValueError(f"{item!r:.40} is no count followed by a world; {_HINT}")
        if len(match[1]) > 9 or not 1 <= int(match[1]) <= MAX_GENERATIONS:
            raise ValueError(f"each count must be from 1 to {MAX_GENERATIONS:,}")
        count = int(match[1])
        times, inner = (count, _parse(match[2], depth + 1)) if match.re is _REPEAT else (1, [(count, match[2])])
        if len(parts) + times * len(inner) > MAX_EPOCHS:
            raise ValueError(f"it has more epochs than the limit of {MAX_EPOCHS:,}")
        parts += times * inner
    return parts


def _items(text: str) -> Iterator[str]:
    """Split at the commas outside brackets."""
    depth = start = 0
    for position, character in enumerate(text):
        depth += (character == "(") - (character == ")")
        if depth < 0:
            break
        if character in ",;" and depth == 0:
            yield text[start:position].strip()
            start = position + 1
    if depth != 0:
        raise ValueError(f"its brackets do not match; {_HINT}")
    yield text[start:].strip()
