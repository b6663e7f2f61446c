"""Finding out who answers on an NXT: LEGO's firmware, the leJOS menu, or a runner that has taken the menu's place."""

from typing import Literal

from nxt.telegram import Telegram

from host.boards.nxt.port import NxtPort
from host.link import protocol
from host.link.transport import NotFlashed, WrongRobot

NxtResponder = Literal["lego", "lejos", "lejos runner"]

PACKET_MODE = 0xFF
IN_PACKET_MODE = b"\x02\xfe\xef"
LEJOS_PROTOCOL = (1, 2)  # LEGO's firmware gives its protocol as 1.124
# One message that all three answer and none acts on. To a firmware it is a system command that does not exist, to a
# leJOS program on USB it is the handshake, and to a runner on Bluetooth it is a frame with an unknown command.
_PROBE = protocol.seal(Telegram.TYPE_SYSTEM, PACKET_MODE)
PROBE_REPLY = protocol.seal(Telegram.TYPE_SYSTEM, protocol.Status.BAD_REQUEST)
_PROBES, _PROBE_SECONDS = 12, 0.5
_MISMATCH = {
    "lego": "The NXT runs leJOS, and this target needs LEGO's firmware. Use the target nxt-lejos, or put LEGO's "
    "firmware back with LEGO's software; gapwalk never replaces an NXT's firmware.",
    "lejos": "The NXT runs LEGO's firmware, and this target needs leJOS. Use the target nxt-nxc, or install leJOS "
    "with its nxjflash; gapwalk never replaces an NXT's firmware.",
}


def require_firmware(port: NxtPort, wanted: Literal["lego", "lejos"]) -> NxtResponder:
    """Return who answers, or raise WrongRobot if the firmware is not the wanted one.

    A leJOS runner is ready for frames afterwards.
    """
    responder = _identify(port)
    if not responder.startswith(wanted):
        raise WrongRobot(_MISMATCH[wanted])
    return responder


def require_file(port: NxtPort, name: str) -> None:
    """Raise NotFlashed unless the brick has this file, and it is not empty."""
    if not stored_files(port).get(name):
        raise NotFlashed(f"The NXT on {port.port} does not have gapwalk's program. Run `gapwalk flash`.")


def stored_files(port: NxtPort) -> dict[str, int]:
    """Return the size of each file on the brick, by name."""
    return dict(port.brick.find_files())


def _identify(port: NxtPort) -> NxtResponder:
    for _ in range(_PROBES):
        port.send(_PROBE)
        deadline = port.clock.now() + _PROBE_SECONDS
        while port.clock.now() < deadline:  # replies to an earlier host may come first
            reply = port.receive(deadline - port.clock.now()) or b""
            if reply in (IN_PACKET_MODE, PROBE_REPLY):
                port.streaming = True
                return "lejos runner"
            if reply.startswith(bytes([Telegram.TYPE_REPLY, PACKET_MODE])):
                return "lejos" if port.brick.get_firmware_version()[0] == LEJOS_PROTOCOL else "lego"
    raise port.silence()
