"""One declaration of a physical parameter serves the experiment's table, sampling and the report."""

import numpy as np
import pytest
from pydantic import ValidationError

from host.simulation.physical import PhysicalParameters, physical


class Cart(PhysicalParameters):
    mass_kg: float = physical(1.0, "Its mass", allowed=(0.1, 10), sampled=(0.5, 2))
    delay_ms: int = physical(0, "Its latency", allowed=(0, 500), sampled=(1, 3))
    levels: int = physical(8, "Of a motor", allowed=(1, 100))
    limp: tuple[str, ...] = ()


def test_variants_cover_the_sampled_range_and_leave_the_rest():
    rng = np.random.default_rng(0)
    carts = [Cart.sample(rng) for _ in range(200)]
    masses = [cart.mass_kg for cart in carts]
    assert 0.5 <= min(masses) < 0.6
    assert 1.9 < max(masses) <= 2
    assert {(cart.delay_ms, cart.levels) for cart in carts} == {(1, 8), (2, 8), (3, 8)}


def test_a_table_may_go_beyond_that_range_but_not_beyond_the_allowed_one():
    cart = Cart(mass_kg=5, limp=["left"])
    assert cart.table()[0] == ["mass_kg", "5", "0.5 to 2", "Its mass"]
    assert cart.table()[2] == ["levels", "8", "-", "Of a motor"]
    assert cart.damage() == {"limp": ("left",)}
    with pytest.raises(ValidationError, match="mass_kg"):
        Cart(mass_kg=11)
