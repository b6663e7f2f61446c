"""A phone's stream, served on this computer as such apps serve it: JPEG after JPEG over HTTP."""

import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import cv2
import numpy as np
import pytest

from host.camera.capture import opened
from host.camera.freezes import FrozenPicture
from host.camera.settings import CameraSettings
from host.camera.video import watching
from host.support.errors import GapwalkError
from host.trials.board_settings import BoardSettings
from tests.camera.films import small_picture

LEFT, RIGHT = (74, 54), (274, 54)  # 0.2 m to each side of the middle


class Phone(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/h264":
            self.send_response(200)
            self.end_headers()
            return self.wfile.write(Path(__file__).with_name("walk.h264").read_bytes())
        if self.path != "/video":
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        with suppress(OSError):
            while view := self.server.view:
                frame = cv2.imencode(".jpg", small_picture(view, noise=self.server.noise))[1].tobytes()
                head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(frame)}\r\n\r\n"
                self.wfile.write(head.encode() + frame + b"\r\n")
                time.sleep(0.05)

    def log_message(self, *arguments):
        pass


@contextmanager
def phone():
    with ThreadingHTTPServer(("127.0.0.1", 0), Phone) as server:
        server.view, server.url = LEFT, f"http://127.0.0.1:{server.server_port}/video"
        server.noise = np.random.default_rng(0)
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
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


def test_a_stream_that_repeats_one_picture_is_frozen():
    with phone() as server:
        server.noise = None
        with watching(CameraSettings(server.url)) as camera, pytest.raises(FrozenPicture):
            place(camera)


def test_a_streams_decoder_has_one_thread_and_so_holds_no_frames_back(monkeypatch):
    monkeypatch.setenv("OPENCV_FFMPEG_THREADS", "16")  # as on a computer with that many cores
    with phone() as server, opened(server.url.replace("video", "h264")) as capture:
        assert capture.get(cv2.CAP_PROP_N_THREADS) == 1
        assert capture.read()[1].shape == (160, 400, 3)


def test_a_streams_password_is_neither_shown_nor_stored():
    with phone() as server:
        wrong = server.url.replace("//", "//me:secret@") + "s"
        with pytest.raises(GapwalkError, match="does not open") as refusal, watching(CameraSettings(wrong)):
            pass
    assert "secret" not in f"{refusal.value} {BoardSettings(camera=wrong).to_store()}"
