from hypothesis import given
from hypothesis import strategies as st

from host.boards.rcx.framing import Decoder, block, encode, frame_reply_length, open_block, request_length

PING = bytes.fromhex("55 ff 00 10 ef 10 ef")


def test_a_ping_is_the_known_bytes():
    assert encode(b"\x10") == PING


def test_a_waking_tower_may_lose_the_first_byte():
    assert Decoder(request_length).feed(PING[1:]) == [b"\x10"]


@given(st.integers(0, 0xFFFF), st.binary(min_size=1, max_size=200), st.integers(1, 50))
def test_a_block_arrives_in_pieces_of_any_size(number, data, size):
    wire, decoder = encode(block(number, data)), Decoder(request_length)
    messages = [message for start in range(0, len(wire), size) for message in decoder.feed(wire[start : start + size])]
    assert [open_block(message) for message in messages] == [(number, data)]


def test_no_flipped_bit_gives_a_wrong_block_or_costs_the_next_one():
    message = block(1, b"gapwalk")
    wire = encode(message)
    for bit in range(8, 8 * len(wire)):
        damaged = bytearray(wire)
        damaged[bit // 8] ^= 1 << bit % 8
        found = Decoder(request_length).feed(bytes(damaged) + wire)
        assert [each for each in found if len(each) > 2] == [message]


@given(st.lists(st.sampled_from([b"\xff\x00", b"\x45\xba", b"\xb1\x4e", b"\x00\xff"]) | st.binary(max_size=4)))
def test_any_bytes_leave_the_decoders_working(pieces):
    for length in (request_length, frame_reply_length):
        decoder = Decoder(length)
        for piece in pieces:
            decoder.feed(piece)
        assert decoder.feed(b"\1\1\1" + PING)[-1] == b"\x10"
