"""A serial bridge on this computer's loopback network."""

import os
import select
import socket
import threading
from contextlib import contextmanager, suppress


@contextmanager
def in_background(step):
    done = threading.Event()

    def repeat():
        while not done.is_set():
            step()

    (thread := threading.Thread(target=repeat)).start()
    try:
        yield
    finally:
        done.set()
        thread.join()


class Bridge:
    """Joins one TCP client at a time to a serial port that it keeps open, and hangs up once when `cut` says so.

    Setting `cuts` back to 0 lets it hang up again.
    """

    def __init__(self, port, cut):
        self.line, self.cut, self.cuts = os.open(port, os.O_RDWR | os.O_NOCTTY), cut, 0
        self.server, self.client = socket.create_server(("127.0.0.1", 0)), None
        self.url = f"socket://127.0.0.1:{self.server.getsockname()[1]}"

    def step(self):
        for ready in select.select([self.line, self.client or self.server], [], [], 0.02)[0]:
            if ready is self.server:
                self.client = self.server.accept()[0]
            elif ready == self.line:
                data = os.read(self.line, 256)
                with suppress(OSError, AttributeError):
                    self.client.sendall(data)
            elif not self.pass_on():
                self.client = self.client.close()

    def pass_on(self):
        if not self.cuts and self.cut():
            self.cuts += 1
            return False
        with suppress(OSError):
            return os.write(self.line, self.client.recv(256))
