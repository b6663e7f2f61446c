"""For the tests of the bricks' wires, which need no robot behind them."""

from pathlib import Path

from host.emulators.base import Bench

BRICKOS = Path("/usr/lib/brickos/brickOS.srec")


def bare_bench(**wires):
    return Bench(body=None, calibration=None, plant=None, **wires)


def losing(*numbers):
    """A wire that loses these of the pieces that cross it, counted from 1."""
    count = 0

    def wire(data):
        nonlocal count
        count += bool(data)
        return b"" if count in numbers else data

    return wire


def no_progress(done, total):
    pass
