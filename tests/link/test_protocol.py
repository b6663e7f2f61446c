from hypothesis import given
from hypothesis import strategies as st

from host.link import protocol

byte = st.integers(0, 255)


def test_the_crc_has_the_published_check_value():
    assert protocol.crc(b"123456789") == 0x29B1


@given(byte, byte, st.binary(max_size=250))
def test_a_sealed_frame_opens(sequence, code, payload):
    assert protocol.unseal(protocol.seal(sequence, code, payload)) == (sequence, code, payload)


@given(st.binary(max_size=60), st.data())
def test_up_to_three_flipped_bits_are_noticed(payload, data):
    frame = protocol.seal(1, 2, payload)
    bits = data.draw(st.sets(st.integers(0, 8 * len(frame) - 1), min_size=1, max_size=3))
    assert protocol.unseal((int.from_bytes(frame) ^ sum(1 << bit for bit in bits)).to_bytes(len(frame))) is None


@given(st.binary(max_size=300))
def test_arbitrary_bytes_are_refused_or_are_exactly_a_frame(data):
    opened = protocol.unseal(data)
    assert opened is None or protocol.seal(*opened) == data


def test_the_crc_of_nothing_is_no_frame():
    assert protocol.unseal(b"\xff\xff") is None
