"""Arbitrary bytes into the firmware's own framing and runner, under the sanitizers: no crash, no hang, no motion."""

import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from host.link import protocol, serial_framing
from host.link.protocol import Command, Status
from host.link.serial_framing import ESCAPE, FLAG, Decoder, encode

EDGES = [0, 0, 0, 1, 1, 2, 3, 12, 0x7F, 0x80, 0xFF, FLAG, ESCAPE]


def noise(rng, count):
    return bytes(rng.choice(EDGES) if rng.random() < 0.8 else rng.randrange(256) for _ in range(count))


def any_request(rng, commands):
    """With a good CRC, and often a right length and slot, so that it gets past the first checks."""
    length = rng.randrange(rng.choice([14, 14, 61]))
    arguments = bytes(rng.choice([0, 0, 1, 4])) + noise(rng, length)
    return protocol.seal(rng.randrange(256), rng.choice(commands), arguments[:length])


@pytest.fixture(params=["walker", "rover"])
def board(request):
    board = request.getfixturevalue(request.param)
    board.ask(Command.GREET)  # with no host at all, it would rightly run the baked-in controller
    return board


def test_noise_moves_nothing_and_the_next_frame_is_heard(board):
    rng = random.Random(0)
    for _ in range(300):
        data = rng.choice([noise(rng, 300), rng.randbytes(1000), bytes([rng.choice(EDGES)]) * 600])
        greeting = encode(protocol.seal(9, Command.GREET))
        *_, reply = board.order(f"bytes {data.hex()}", "wait 30", f"bytes {greeting.hex()}")
        assert protocol.unseal(reply)[:2] == (9, Status.OK)
    assert board.pulses == []


def test_a_start_that_is_damaged_or_cut_moves_nothing(board):
    start = protocol.seal(1, Command.START, protocol.START.pack(1, 0, 1, 9, protocol.checksum([board.baked_in]), 0, 0))
    whole = int.from_bytes(start)
    damaged = [(whole ^ 1 << bit).to_bytes(len(start)) for bit in range(8 * len(start))]
    damaged += [start[:at] + start[at + 1 :] for at in range(len(start))] + [start[:at] for at in range(len(start))]
    assert board.order(*(f"bytes {encode(frame).hex()}" for frame in damaged), "wait 5000") == []
    assert board.pulses == []
    board.order(f"bytes {encode(start).hex()}", "wait 100")
    assert board.driven


def test_any_sound_frame_is_answered_once_and_only_start_and_pose_can_move(board):
    rng, statuses = random.Random(1), Counter()
    commands = [code for code in (*range(12), 0xFF) if code != Command.POSE]
    replies = []
    for _ in range(100):
        requests = [any_request(rng, commands) for _ in range(100)]
        replies += board.order(*(f"bytes {encode(request).hex()}" for request in requests), "wait 50")
        for request, reply in zip(requests, replies[-100:], strict=True):
            sequence, status, _ = protocol.unseal(reply)
            assert sequence == request[0]
            statuses[request[1], status] += 1
    assert board.pulses == []
    assert Decoder(24).feed(board.wire)[1:] == replies
    assert {command for command, status in statuses if status == Status.OK} >= {*Command} - {
        Command.START,
        Command.POSE,
    }
    assert statuses[Command.START, Status.WRONG_CHECKSUM]


def test_any_order_of_events_keeps_pulses_in_range_and_stop_still_stops(board):
    rng = random.Random(2)
    baked_in = protocol.seal(0, Command.COPY, bytes([0, protocol.BAKED_IN]))
    for token in range(1, 300):
        start = protocol.START.pack(token, 0, 1, 5, protocol.checksum([board.baked_in]), rng.randrange(2), 0)
        frames = [
            baked_in,
            protocol.seal(0, Command.START, start),
            *(any_request(rng, range(12)) for _ in range(20)),
        ]
        events = [f"frame {frame.hex()}" for frame in frames] + [f"sensor 0 {rng.randrange(1024)}"]
        events += [f"wait {rng.randrange(300)}" for _ in range(5)] + [rng.choice(["button", "dip", "wait 1"])]
        rng.shuffle(events)
        board.order(*events)
    setups = list(board.firmware.calibration.actuators.values())
    assert len(board.pulses) > 1000
    for _, actuator, us in board.pulses:
        assert us == 0 or abs(us - setups[actuator].centre_us) <= (setups[actuator].range_us or 300)
    board.ask(Command.STOP)
    assert board.driven == {}


@given(st.lists(st.binary(max_size=70), max_size=6), st.binary(max_size=20))
def test_the_firmware_finds_the_same_frames_as_the_host(new_rover, payloads, junk):
    data = junk.join(encode(protocol.seal(number, 0, payload)) for number, payload in enumerate(payloads))
    found = filter(None, map(protocol.unseal, serial_framing.Decoder(64).feed(data)))
    with new_rover() as board:
        assert [reply[0] for reply in board.order(f"bytes {data.hex()}")] == [sequence for sequence, _, _ in found]
