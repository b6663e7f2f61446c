"""A wire that misbehaves, for an emulator's EmulatedRobot."""

import random
from collections import Counter

FAULTS = ("lose", "drop", "corrupt", "repeat_byte", "repeat", "delay")
_LONGEST_DELAY_CALLS = 15  # an emulator calls its wires at each step, so this is 0.3 s


class FaultyWire:
    """Damages the given share of the bursts that pass. A burst is a frame, or a piece of one. Their order is kept."""

    def __init__(self, share: float, seed: int) -> None:
        self.done: Counter[str] = Counter()  # how often each fault, or "none", has happened
        self._share = share
        self._random = random.Random(seed)
        self._held, self._held_for = b"", 0

    def __call__(self, data: bytes) -> bytes:
        if data:
            fault = self._random.choice(FAULTS) if self._random.random() < self._share else "none"
            self.done[fault] += 1
            self._held += self._damage(fault, data)
        if self._held_for > 0:
            self._held_for -= 1
            return b""
        arrived, self._held = self._held, b""
        return arrived

    def _damage(self, fault: str, data: bytes) -> bytes:
        at = self._random.randrange(len(data))
        match fault:
            case "lose":
                return b""
            case "drop":
                return data[:at] + data[at + 1 :]
            case "corrupt":
                return data[:at] + bytes([data[at] ^ self._random.randrange(1, 256)]) + data[at + 1 :]
            case "repeat_byte":
                return data[: at + 1] + data[at:]
            case "repeat":
                return data + data
            case "delay":
                self._held_for = int(self._random.uniform(0, _LONGEST_DELAY_CALLS))
        return data
