"""Loading parameter sets into a board's slots with few bytes: each is sent as its difference from a similar one."""

from collections.abc import Collection, Iterator, Sequence

from host.link import protocol
from host.link.runner import Runner

ParameterSet = tuple[int, ...]
# What one more request and its reply cost on the slowest link, in bytes of payload.
_EXCHANGE_BYTES = 20
_RUN_BYTES = protocol.LOAD_RUN.size


def load_requests(old: ParameterSet | None, new: ParameterSet, request_bytes: int) -> list[bytes]:
    """Return the payload of each LOAD that it takes to turn `old` into `new`. With `old` None, all is sent."""
    room = request_bytes - protocol.FRAME_OVERHEAD - 1
    requests: list[bytes] = []
    for run in _changed_runs(old, new):
        while run:
            if not requests or room - len(requests[-1]) < _RUN_BYTES + 2:
                requests.append(b"")
            count = (room - len(requests[-1]) - _RUN_BYTES) // 2
            sent, run = run[:count], run[count:]
            requests[-1] += protocol.LOAD_RUN.pack(sent.start, len(sent)) + protocol.pack_int16(new[i] for i in sent)
    return requests


def _changed_runs(old: ParameterSet | None, new: ParameterSet) -> Iterator[range]:
    run = range(0)
    for i, value in enumerate(new):
        if old is None or old[i] != value:
            # Resending one unchanged value costs less than starting a new run.
            if run and i - run.stop > 1:
                yield run
                run = range(0)
            run = range(run.start if run else i, i + 1)
    if run:
        yield run


class Slots:
    """Tracks what the board's slots should hold, and fills them. If that record is wrong, START's checksum shows it."""

    def __init__(self, runner: Runner, request_bytes: int) -> None:
        self._runner, self._request_bytes = runner, request_bytes
        self._held: dict[int, ParameterSet] = {}

    def forget(self) -> None:
        self._held.clear()

    def place(self, sets: Sequence[ParameterSet], choices: range, coming: Collection[ParameterSet]) -> list[int]:
        """Put each set in a slot of its own, out of `choices`, and return those slots.

        Slots that hold a set that is still `coming` are overwritten last.
        """
        places: dict[int, int] = {}
        free = list(choices)
        for i, wanted in enumerate(sets):
            if (slot := next((slot for slot in free if self._held.get(slot) == wanted), None)) is not None:
                places[i] = slot
                free.remove(slot)
        for i, wanted in enumerate(sets):
            if i not in places:
                places[i] = self._fill(wanted, [slot for slot in free if self._held.get(slot) not in coming] or free)
                free.remove(places[i])
        return [places[i] for i in range(len(sets))]

    def _fill(self, wanted: ParameterSet, spare: Sequence[int]) -> int:
        """Load a set into one of the spare slots, from whichever slot makes that cheapest, and return its slot."""

        def cost(source: int) -> int:
            requests = load_requests(self._held.get(source), wanted, self._request_bytes)
            return sum(map(len, requests)) + _EXCHANGE_BYTES * (len(requests) + (source not in spare))

        source = min([*spare, *self._held], key=cost)
        old = self._held.get(source)
        # An empty slot goes first, since a full one may be useful later as a source to copy.
        slot = source if source in spare else min(spare, key=lambda slot: slot in self._held)
        self._held.pop(slot, None)
        if source != slot:
            self._runner.copy(slot, source)
        for runs in load_requests(old, wanted, self._request_bytes):
            self._runner.load(slot, runs)
        self._held[slot] = wanted
        return slot
