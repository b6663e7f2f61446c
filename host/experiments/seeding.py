"""Every random number follows from the seed, a purpose and a generation, so no result depends on what ran before."""

from enum import IntEnum

import numpy as np


class Purpose(IntEnum):
    """What random numbers are for. Each purpose has its own stream."""

    OPTIMISER = 1
    SIMULATION = 2
    CHOICE = 3  # choosing the best controller
    EVALUATION = 4  # evaluating a finished controller
    SEARCH = 5  # judging whether a try was good enough
    REPERTOIRE = 6
    BODY = 7  # sampling the variant of a study's robot
    ADAPTATION = 8  # a study's trials on that variant


def seed_of_try(seed: int, number: int) -> int:
    """Return the seed of a search's try. Try 0 has the experiment's, and the others are beyond what a user can give."""
    return seed + (number << 63)


def generator(seed: int, purpose: Purpose, generation: int = 0) -> np.random.Generator:
    # One integer seeds a generator more quickly than a list does.
    return np.random.Generator(np.random.PCG64(seed << 32 | generation << 4 | purpose))
