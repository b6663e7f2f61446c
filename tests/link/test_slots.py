import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from host.link.slots import Slots, load_requests
from host.support.errors import GapwalkError

PARENT, STRANGER = tuple(range(100, 140)), tuple(range(-40, 0))
AROUND_THE_RUNS = 5  # the frame and the slot's number


def mutant(parent, *places):
    return tuple(value + 1000 * (i in places) for i, value in enumerate(parent))


def runs_in(request):
    while request:
        first, count = struct.unpack_from("<HB", request)
        yield first, struct.unpack_from(f"<{count}h", request, 3)
        request = request[3 + 2 * count :]


class Memory:
    """A board's slots, and the requests that reached them."""

    def __init__(self, request_bytes=32):
        self.request_bytes, self.held, self.sent, self.loads_left = request_bytes, {}, [], 10**9
        self.slots = Slots(self, request_bytes)

    def load(self, slot, runs):
        assert len(runs) + AROUND_THE_RUNS <= self.request_bytes
        if not self.loads_left:
            raise GapwalkError("The cable is out.")
        self.loads_left -= 1
        for first, values in runs_in(runs):
            self.held.setdefault(slot, {}).update(enumerate(values, first))
            self.sent += range(first, first + len(values))

    def copy(self, slot, source):
        self.held[slot] = dict(self.held[source])
        self.sent.append("copy")

    def place(self, *sets, choices=range(3), coming=()):
        """The slots that the sets went to, and what was sent: copies, and the indices of parameters."""
        self.sent = []
        places = self.slots.place(sets, choices, coming)
        assert [self.held[slot] for slot in places] == [dict(enumerate(each)) for each in sets]
        assert len(set(places) & set(choices)) == len(sets)
        return places, self.sent


RELATIVES = st.builds(
    lambda parent, places: mutant(parent, *places),
    st.sampled_from([PARENT, STRANGER]),
    st.one_of(st.just(()), st.sets(st.integers(0, 39))),
)
ROUNDS = st.tuples(st.lists(RELATIVES, min_size=1, max_size=3), st.integers(3, 5), st.sets(RELATIVES, max_size=3))


@given(st.lists(ROUNDS, min_size=1, max_size=8), st.integers(10, 64))
def test_each_set_arrives_whole_in_a_slot_of_its_own_whatever_came_before(rounds, request_bytes):
    board = Memory(request_bytes)
    for sets, slots, coming in rounds:
        assert len(board.place(*sets, choices=range(slots), coming=coming)[0]) == len(sets)


def test_a_whole_set_fills_its_requests():
    assert [len(request) for request in load_requests(None, PARENT, 32)] == [27, 27, 27, 11]


def test_changes_share_a_request_and_a_gap_of_one_is_sent_along():
    (request,) = load_requests(PARENT, mutant(PARENT, 0, 2, 5, 39), 32)
    assert list(runs_in(request)) == [(0, (1100, 101, 1102)), (5, (1105,)), (39, (1139,))]


def test_a_set_that_the_board_holds_costs_nothing():
    board = Memory()
    (first, second), _ = board.place(PARENT, STRANGER)
    assert board.place(STRANGER, PARENT) == ([second, first], [])


def test_a_mutant_overwrites_a_parent_that_is_done_with():
    board = Memory()
    (_, slot), _ = board.place(STRANGER, PARENT)
    assert board.place(mutant(PARENT, 7)) == ([slot], [7])


def test_a_parent_that_is_still_to_come_is_copied_into_an_empty_slot():
    board = Memory()
    places, _ = board.place(STRANGER, PARENT)
    assert board.place(mutant(PARENT, 7), coming={PARENT}) == ([2], ["copy", 7])
    assert board.place(STRANGER, PARENT) == (places, [])


def test_a_single_slot_is_overwritten_even_if_its_set_is_still_to_come():
    board = Memory()
    board.place(PARENT, choices=range(1))
    assert board.place(mutant(PARENT, 7), choices=range(1), coming={PARENT}) == ([0], [7])


def test_everything_is_sent_again_after_a_reset():
    board = Memory()
    board.place(PARENT)
    board.held.clear()
    board.slots.forget()
    assert board.place(PARENT)[1] == list(range(40))


def test_a_slot_whose_loading_broke_off_is_not_trusted():
    board = Memory()
    board.place(PARENT, choices=range(1))
    board.loads_left = 1
    with pytest.raises(GapwalkError):
        board.place(STRANGER, choices=range(1))
    board.loads_left = 10
    assert board.place(PARENT, choices=range(1))[1] == list(range(40))
