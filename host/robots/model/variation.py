"""The ways in which a real body may differ from its model."""

import numpy as np

from host.robots.model.design import Design
from host.robots.model.settings import Flaws

_OFF_CENTRE_DEG = 2.3
_DAMAGED_SHARE = 0.85


def worn(design: Design, rng: np.random.Generator) -> Flaws:
    """Draw a body that is whole, with its own mass, floor, battery, centring and delay."""
    return Flaws(
        mass=rng.uniform(0.9, 1.3),
        friction=rng.uniform(0.6, 1.1),
        strength=rng.uniform(0.75, 1.1),
        speed=rng.uniform(0.8, 1.1),
        delay_ms=int(rng.integers(0, 41)),
        off_centre_deg={joint: rng.normal(0, _OFF_CENTRE_DEG) for joint in design.joints},
    )


def damaged(design: Design, rng: np.random.Generator) -> Flaws:
    """Draw a worn body, of which one limb is limp or stuck."""
    body, travel = worn(design, rng), design.travel_deg
    limb = design.limbs[rng.integers(len(design.limbs))] if design.limbs else design.joints[:1]
    if rng.random() < 0.5:
        return body.model_copy(update={"limp": tuple(limb)})
    return body.model_copy(update={"stuck_deg": {joint: rng.uniform(-travel[joint], travel[joint]) for joint in limb}})


def worn_or_damaged(design: Design, rng: np.random.Generator) -> Flaws:
    return damaged(design, rng) if rng.random() < _DAMAGED_SHARE else worn(design, rng)
