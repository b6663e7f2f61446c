"""A phone's stream, served on this computer as such apps serve it: JPEG after JPEG over HTTP."""

import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import pytest

from host.camera.settings import CameraSettings
from host.camera.video import watching
from host.errors import GapwalkError
from host.evolution.board_settings import BoardSettings
from tests.camera.films import picture

LEFT, RIGHT = (cv2.imencode(".jpg", picture({0: (x, 0, 0)}))[1].tobytes() for x in (-0.2, 0.2))


class Phone(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path != "/video":
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        with suppress(OSError):
            while frame := self.server.view:
                head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(frame)}\r\n\r\n"
                self.wfile.write(head.encode() + frame + b"\r\n")
                time.sleep(0.05)

    def log_message(self, *arguments):
        pass


@contextmanager
def phone():
    with ThreadingHTTPServer(("127.0.0.1", 0), Phone) as server:
        server.view, server.url = LEFT, f"http://127.0.0.1:{server.server_port}/video"
        threading.Thread(target=server.serve_forever).start()
        try:
            yield server
        finally:
            server.view = None
            server.shutdown()


def place(camera):
    assert camera.sees_robot()
    return camera.track(camera.now(), camera.now() + 1).x_m


def test_frames_from_before_a_trial_are_not_taken_for_its_own_and_a_dropped_stream_is_reopened():
    with phone() as server, watching(CameraSettings(server.url)) as camera:
        assert place(camera) == pytest.approx(-0.2, abs=0.01)
        server.view = None
        time.sleep(0.2)
        server.view = LEFT
        time.sleep(2)  # a reader that waited for the trial would find these frames in its buffer
        server.view = RIGHT
        time.sleep(0.5)
        assert place(camera) == pytest.approx(0.2, abs=0.01)


def test_a_streams_password_is_neither_shown_nor_stored():
    with phone() as server:
        wrong = server.url.replace("//", "//me:secret@") + "s"
        with pytest.raises(GapwalkError, match="does not open") as refusal, watching(CameraSettings(wrong)):
            pass
    assert "secret" not in f"{refusal.value} {BoardSettings(camera=wrong).to_store()}"
