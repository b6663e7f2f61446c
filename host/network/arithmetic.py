"""The number formats and the three operations that every back end reproduces. See docs/arithmetic.md."""

ONE = 1 << 14  # 1.0 as a signal (input or neuron output) or a rate
WEIGHT_ONE = 1 << 9
STATE_ONE = 1 << 7  # 1.0 as a neuron's drive, state or bias: high(WEIGHT_ONE, ONE)
SATURATION = 4 * STATE_ONE
INT16_MIN, INT16_MAX = -(1 << 15), (1 << 15) - 1
INT32_MAX = (1 << 31) - 1
MAX_TICKS = 30_000  # of one trial, so that a count of ticks fits 16 bits

SCALES = {"weight": WEIGHT_ONE, "bias": STATE_ONE, "rate": ONE}


def high(a: int, b: int) -> int:
    """The high half of a 16 by 16 bit product, rounded down."""
    return (a * b) >> 16


def leak(state: int, drive: int, rate: int) -> int:
    """Move `state` the share `rate` of the way to `drive`, rounded to nearest. Needs 32 bits inside."""
    return state + ((rate * (drive - state) + ONE // 2) >> 14)


def sigmoid(x: int) -> int:
    """Two parabolas that follow the logistic curve within 0.022, from 0 to ONE."""
    distance = 32 * max(SATURATION - abs(x), 0)
    tail = 2 * high(distance, distance)
    return ONE - tail if x >= 0 else tail
