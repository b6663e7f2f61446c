"""The numbers that the C templates print: tables, calibration as the runner applies it, and self-test vectors."""

import random
from collections.abc import Iterable

from host.body.controller import Controller
from host.devices.base import Drive, Levels
from host.devices.pulsed import BEAT_MS
from host.hardware.target import Target
from host.link.protocol import pack_int16
from host.network.arithmetic import INT16_MAX, ONE
from host.network.description import Network
from host.network.reference import Reference

SELF_TEST_STEPS = 48
_RESULT_BYTES = 8


class Table:
    """An array of constants in flash.

    Old Mega bootloaders hang on "!!!", so a table that could hold those bytes is stored XORed with a mask.
    """

    def __init__(self, name: str, values: Iterable[int], *, wide: bool = False) -> None:
        values = list(values)
        self.name = name
        self._wide = wide or not all(0 <= value <= 0xFF for value in values)
        self.type = "int16_t" if self._wide else "uint8_t"
        masks = range(INT16_MAX + 1 if self._wide else 0x100)
        self.mask = next((mask for mask in masks if self._is_harmless([value ^ mask for value in values])), 0)
        self.stored = [value ^ self.mask for value in values]

    def at(self, index: object) -> str:
        """Return the C expression that reads one item."""
        read = f"CONTROLLER_{'WORD' if self._wide else 'BYTE'}({self.name}[{index}])"
        return f"({read} ^ {self.mask})" if self.mask else read

    def _is_harmless(self, values: list[int]) -> bool:
        # Assume the worst of the bytes that the linker puts on either side.
        return b"!!!" not in b"!!" + (pack_int16(values) if self._wide else bytes(values)) + b"!!"


def smallest_type(span: tuple[int, int]) -> str:
    """Return the smallest signed type that holds a variable. brickOS has no int8_t."""
    largest = max(map(abs, span))
    return "signed char" if largest <= 0x7F else "int16_t" if largest <= INT16_MAX else "int32_t"


def slot_bytes(controller: Controller) -> int:
    """The least memory that a parameter set and its result take."""
    return 2 * len(controller.parameters) + 4 * len(controller.body.counters) + _RESULT_BYTES


def slot_count(controller: Controller, target: Target) -> int:
    """Return how many slots to build: as many as the target allows and its `slot_bytes` of memory hold."""
    assert target.runner is not None
    room = target.values.get("slot_bytes", INT16_MAX)
    return max(1, min(target.runner.slots, room // slot_bytes(controller)))


def has_c_runner(target: Target) -> bool:
    return "c/runner.c.j2" in target.files.values()


def recording_words(controller: Controller, target: Target) -> int:
    """Return the length of the runner's queue of recorded ticks, or 0 if the target has no room for one tick."""
    words = target.runner.recording_bytes // 2 if target.runner else 0
    return words if words > len(controller.body.signals(controller.network)) else 0


def parameter_ranges(network: Network) -> tuple[list[tuple[int, int]], list[int]]:
    """The distinct ranges, and which of them each parameter has."""
    ends = [(parameter.low, parameter.high) for parameter in network.parameters]
    numbers = {span: number for number, span in enumerate(dict.fromkeys(ends))}
    return list(numbers), [numbers[span] for span in ends]


def steps_a_tick(drives: Iterable[Drive], tick_ms: int) -> list[int]:
    """Return the most that each pulse may change in one tick. With no speed limit, that is INT16_MAX."""
    return [min(max(each.step_us * tick_ms // BEAT_MS, 1), INT16_MAX) if each.step_us else INT16_MAX for each in drives]


def sensor_gains(levels: Iterable[Levels]) -> list[tuple[int, int]]:
    """Return what one raw count adds to each sensor's value, as a whole part and 1024ths.

    It is rounded up, so that the full level reads ONE.
    """
    return [divmod(-(-ONE * 1024 // abs(level.full - level.zero)), 1024) for level in levels]


def numbered(names: Iterable[str]) -> str:
    """List names with their indices, as "0:left, 1:right"."""
    return ", ".join(f"{number}:{name}" for number, name in enumerate(names))


def self_test_vectors(controller: Controller) -> tuple[list[int], list[int]]:
    """Return the inputs of all steps, and for each step a digest of the reference's neuron states and outputs."""
    reference = Reference(controller.network, controller.parameters)
    rng = random.Random(0)
    inputs, digests = [], []
    for _ in range(SELF_TEST_STEPS):
        row = [rng.choice([0, ONE, -ONE, int(ONE * rng.random())]) for _ in controller.network.inputs]
        outputs = reference.step(row)
        digest = 0
        for value in (*reference.states, *outputs):
            digest = (31 * digest + value) & INT16_MAX
        inputs += row
        digests.append(digest)
    return inputs, digests
