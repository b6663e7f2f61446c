"""The host's half of the login, against scripted robots. tests/boards/sketch/test_wifi.py has the real one."""

import socket
from contextlib import closing, suppress

import pytest

from host.boards.catalog import link_of
from host.hardware.target import load_target
from host.link import login, protocol
from host.link.serial_framing import encode
from host.link.transport import LinkLost, WrongRobot, no_trace
from tests.bridge import in_background

KEY = b"key"
FIRST, SECOND = (login.CHALLENGE_PREFIX + bytes([n]) * login.CHALLENGE_BYTES for n in (1, 2))


class Scripted:
    """A robot that gives these answers in turn, and hangs up at each None and after the last."""

    def __init__(self, *answers):
        self.answers, self.heard, self.open_connections = iter(answers), [], 0

    def connect(self):
        self.open_connections += 1
        return self

    def send(self, frame):
        self.heard.append(frame)

    def receive(self, seconds):
        if (answer := next(self.answers, None)) is None:
            raise LinkLost("The port went away.")
        return answer

    def close(self):
        self.open_connections -= 1


def test_a_login_goes_on_after_noise_a_hang_up_and_a_new_challenge():
    robot = Scripted(b"boot text", FIRST, None, SECOND, login.WELCOME)
    assert login.log_in(robot.connect, lambda: KEY) is robot
    assert robot.heard == [login.HELLO, *(login.proof(KEY, each) for each in (FIRST, FIRST, SECOND))]
    assert robot.open_connections == 1


def test_a_login_that_is_never_answered_ends(monkeypatch):
    monkeypatch.setattr(login, "_LOGIN_SECONDS", 0.01)
    robot = Scripted()
    with pytest.raises(LinkLost, match="no robot answers the login"):
        login.log_in(robot.connect, lambda: KEY)
    assert robot.open_connections == 0


def test_a_sketch_with_no_login_is_refused_with_the_next_step(tmp_path):
    def refuse_as_an_unknown_command():
        with suppress(TimeoutError), closing(server.accept()[0]) as host:
            host.recv(100)
            host.sendall(encode(protocol.seal(0, protocol.Status.BAD_REQUEST)))

    (tmp_path / "target.toml").write_text('format = 1\nextends = "esp32"\nvalues.wifi = true')
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(0.02)
        url = f"socket://127.0.0.1:{server.getsockname()[1]}"
        with in_background(refuse_as_an_unknown_command), pytest.raises(WrongRobot, match=r"no key.*flash --force"):
            link_of(load_target(tmp_path)).open(url, no_trace, True)
