from hypothesis import given
from hypothesis import strategies as st

from host.link.serial_framing import ESCAPE, FLAG, Decoder, encode

awkward_bytes = st.one_of(st.sampled_from([FLAG, ESCAPE, 0x5E, 0x5D, *b"\x1b !"]), st.integers(0, 255))
frames = st.lists(awkward_bytes, min_size=1, max_size=64).map(bytes)
noise = st.lists(awkward_bytes, max_size=500).map(bytes)


def test_escapes_are_those_of_ppp():
    assert encode(bytes.fromhex("01 7e 7d")) == bytes.fromhex("7e 01 7d5e 7d5d 7e")


@given(st.lists(frames, max_size=5), st.integers(1, 40))
def test_frames_arrive_whole_however_the_stream_is_cut(sent, piece):
    data, decoder = b"".join(map(encode, sent)), Decoder(64)
    assert [frame for at in range(0, len(data), piece) for frame in decoder.feed(data[at : at + piece])] == sent


@given(noise, frames)
def test_no_noise_spoils_the_next_frame_or_makes_a_long_one(before, frame):
    found = Decoder(64).feed(before + encode(frame))
    assert found[-1] == frame
    assert all(0 < len(each) <= 64 for each in found)


def test_a_frame_that_is_too_long_is_dropped():
    assert Decoder(4).feed(encode(b"12345") + encode(b"1234")) == [b"1234"]


@given(frames)
def test_nothing_that_a_bootloader_obeys_is_sent(frame):
    assert not set(encode(frame)) & set(b"\x1b !")
