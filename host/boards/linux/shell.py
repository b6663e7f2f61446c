"""Running commands on the robot's computer: this one, or another through the system's ssh."""

import re
import shlex
import subprocess
import sys

from host.boards.tools import Tool
from host.link.transport import LinkLost
from host.support.errors import BadInput, GapwalkError

LOCAL = "local"
SSH = Tool("ssh", "openssh-client")
PORT_ADVICE = f"Give --port ssh://USER@HOST, or --port {LOCAL} on the robot itself."
_ADDRESS = re.compile(
    r"(?ai)ssh://(?:(?P<user>\w[\w.+-]*)@)?(?:(?P<host>\w[\w.-]*)|\[(?P<ipv6>[0-9a-f:][\w:.%]*)\])(?::(?P<port>[0-9]{1,5}))?/?"
)
_SSH_OPTIONS = (
    "BatchMode=yes",  # a link is opened again after each break, when nobody is there to answer a prompt
    "ConnectTimeout=10",
    "ServerAliveInterval=2",
    "ClearAllForwardings=yes",
    "RemoteCommand=none",
)
_SSH_FAILED = 255
_RUN_SECONDS = 600
_LINES_SHOWN = 20


class Shell:
    """The shell of the computer that a port names."""

    def __init__(self, port: str) -> None:
        self.port, self._destination = port, list[str]()
        if port.lower() == LOCAL:
            if sys.platform != "linux":
                raise BadInput(f"--port {LOCAL} needs this computer to run Linux. Give --port ssh://USER@HOST.")
            return
        found = _ADDRESS.fullmatch(port)
        if not found or not 0 < int(found["port"] or 22) <= 0xFFFF:
            raise BadInput(f"{port!r} is not a Linux computer's port. {PORT_ADVICE}")
        host = found["host"] or found["ipv6"]
        self._destination = ["-p", found["port"]] * bool(found["port"])
        self._destination.append(f"{found['user']}@{host}" if found["user"] else host)

    def command(self, script: str) -> list[str]:
        """Return the command that runs a script for `sh` there."""
        if not self._destination:
            return ["sh", "-c", script]
        options = [word for option in _SSH_OPTIONS for word in ("-o", option)]
        return [SSH.find(), "-T", *options, *self._destination, _for_any_shell(script)]

    def run(self, script: str, given: bytes = b"") -> str:
        """Run a script with these bytes as its input, and return its output."""
        try:
            done = subprocess.run(self.command(script), input=given, capture_output=True, timeout=_RUN_SECONDS)
        except subprocess.TimeoutExpired as error:
            raise GapwalkError(f"{self.port} did not finish in {_RUN_SECONDS} s. Try again.") from error
        if done.returncode:
            raise self.ssh_failure(done.returncode, done.stderr) or GapwalkError(self.quote(done.stderr))
        return done.stdout.decode(errors="replace")

    def quote(self, printed: bytes) -> str:
        """Return what a failed command printed, as a message."""
        return f"On {self.port}: {_last_lines(printed)}"

    def ssh_failure(self, exit_code: int, printed: bytes) -> GapwalkError | None:
        """Return the error if it was ssh that failed, and not the script."""
        if not self._destination or exit_code != _SSH_FAILED:
            return None
        text, by_hand = printed.decode(errors="replace"), " ".join(self._destination)
        if "HOST IDENTIFICATION HAS CHANGED" in text:
            return GapwalkError(
                f"The host key of {self.port} is not the one that ssh knows. If you did not reinstall that computer, "
                f"another may be answering in its place. Run `ssh {by_hand}`, which says how to replace the key."
            )
        if "Host key verification failed" in text:
            return GapwalkError(
                f"ssh does not know the host key of {self.port}. Run `ssh {by_hand}` once, and check and accept it."
            )
        if "Permission denied (" in text:
            return GapwalkError(
                f"{self.port} took none of your ssh keys, and gapwalk asks for no password. Run `ssh-copy-id "
                f"{by_hand}`, and `ssh-add` if your key has a passphrase."
            )
        return LinkLost(
            f"ssh cannot reach {self.port} ({_last_lines(printed).rstrip('.')}). Check that the robot is on, on this "
            "network, and has ssh turned on."
        )


def _for_any_shell(script: str) -> str:
    """Return a line that has any login shell hand a script to `sh`.

    Even in single quotes, csh acts on a line's end and on "!", and fish on a backslash. So those travel as octal codes.
    """
    coded = re.sub(r"[\n!\\']", lambda found: f"\\0{ord(found[0]):03o}", script)
    return shlex.join(["exec", "sh", "-c", 'eval "$(printf %b "$1")"', "sh", coded])


def _last_lines(printed: bytes) -> str:
    lines = printed.decode(errors="replace").strip().splitlines()[-_LINES_SHOWN:]
    return "\n".join("".join(filter(str.isprintable, line)) for line in lines) or "it ended with no message"
