"""Finding out who answers on an RCX: the bare ROM, a firmware, or a runner that has taken leJOS's place."""

from typing import Literal

from host.boards.rcx.framing import (
    FIRMWARE_START,
    FRAME_REPLY,
    KEY,
    PROGRAM_KEY,
    Opcode,
    begin_firmware,
    frame_block,
    frame_reply_length,
)
from host.boards.rcx.tower import ANSWER_SECONDS, OUT_OF_SIGHT, Tower
from host.link import protocol
from host.link.transport import NoReply
from host.support.errors import GapwalkError

FirmwareName = Literal["lejos", "brickos"]
RcxResponder = Literal["lejos", "lejos runner", "brickos", "lego", "none", "silent"]

DEAF_ADVICE = "If it runs another leJOS program, end that: hold Run and press On-Off."
CRASH_ADVICE = (
    "A number on its display that ends in 5 or 7 means that the program ran out of memory: press On-Off, and use a "
    "smaller network or fewer slots in the target."
)
_ROUNDS = 3
_NO_COMMAND = 0
PROBE_REPLY = protocol.seal(0, protocol.Status.BAD_REQUEST)
_RUNNER_SECONDS = 2 * ANSWER_SECONDS
# brickOS ignores the ROM's messages. In its own protocol this asks for long range, and the next acknowledges it.
_BRICKOS_PROBE = bytes.fromhex("f1 04 00 80 06 01 7b")
_BRICKOS_ANSWER = bytes.fromhex("f1 03 80 00 00 73")
_NAMES = {"lejos": "leJOS", "brickos": "brickOS"}
_INSTALL = "run `gapwalk flash` with --install-firmware"


def identify(tower: Tower, rounds: int = _ROUNDS) -> RcxResponder:
    """Find out who answers on the brick, without changing anything that it stores."""
    for _ in range(rounds):
        if answers_ping(tower):
            versions = tower.ask(bytes([Opcode.VERSIONS]) + KEY, 8)
            if versions is None:
                continue
            if any(versions[4:]):
                return "lego"
            # leJOS gives the same versions as the bare ROM, but only the ROM offers to take a firmware.
            offer = tower.ask(begin_firmware(FIRMWARE_START, b""), 1, attempts=rounds)
            return "lejos" if offer is None else "none"
        if runner_answers(tower):
            return "lejos runner"
        if _brickos_answers(tower):
            return "brickos"
    return "silent"


def answers_ping(tower: Tower) -> bool:
    """Whether the brick answers a ping. The ROM, LEGO's firmware and idle leJOS do."""
    return tower.ask(bytes([Opcode.PING]), 0, attempts=1) is not None


def runner_answers(tower: Tower, command: int = _NO_COMMAND) -> bool:
    """Send one frame, and return whether a leJOS runner replies."""
    tower.tell(frame_block(protocol.seal(0, command)))
    return any(reply[0] == FRAME_REPLY for reply in tower.hear(frame_reply_length, _RUNNER_SECONDS))


def start_program(tower: Tower) -> None:
    """Start the stored leJOS program, as the remote control does. No reply comes."""
    tower.tell(bytes([Opcode.REMOTE]) + PROGRAM_KEY)


def end_runner(tower: Tower) -> RcxResponder:
    """Ask the runner to exit, since leJOS does not answer while a program runs. Return who answers afterwards."""
    for _ in range(_ROUNDS):
        runner_answers(tower, protocol.Command.EXIT)
        if (found := identify(tower)) != "lejos runner":
            break
    return found


def wrong_firmware(found: RcxResponder, wanted: FirmwareName, port: str) -> GapwalkError:
    """Make the error that says how to get from what was found to the wanted firmware."""
    needs = f"this target needs {_NAMES[wanted]}"
    if found == "silent":
        return NoReply(f"The tower on {port} is there, but no RCX answers. {OUT_OF_SIGHT} {DEAF_ADVICE}")
    if found == "none":
        return GapwalkError(
            f"The RCX has no firmware; it loses it when its batteries are out. To download {_NAMES[wanted]}, which "
            f"takes about three minutes, {_INSTALL}."
        )
    if found == "lego":
        return GapwalkError(
            f"The RCX runs LEGO's firmware, and {needs}. No target runs on that. To erase it and its programs, "
            f"{_INSTALL}."
        )
    if found == "brickos":
        return GapwalkError(
            f"The RCX runs brickOS, and {needs}. Use the target rcx-brickos, or erase brickOS (hold On-Off and press "
            f"Prgm) and {_INSTALL}."
        )
    if wanted == "lejos":
        return GapwalkError("The program on the RCX does not end. Hold Run and press On-Off, and try again.")
    return GapwalkError(f"The RCX runs leJOS, and {needs}. Use the target rcx-lejos, or, to erase leJOS, {_INSTALL}.")


def _brickos_answers(tower: Tower) -> bool:
    tower.send(_BRICKOS_PROBE)
    heard = b""
    deadline = tower.clock.now() + ANSWER_SECONDS
    while _BRICKOS_ANSWER not in heard and tower.clock.now() < deadline:
        heard += tower.read(deadline - tower.clock.now())
    return _BRICKOS_ANSWER in heard
