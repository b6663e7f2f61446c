"""Trials under a camera that freezes, or that sees a spare print. Its frames are a tenth of a second apart."""

from itertools import cycle

import cv2
import numpy as np
import pytest

from host.camera.base import Camera
from host.camera.capture import is_key_frame, opened, timed_frames
from host.camera.freezes import FrozenPicture
from host.camera.settings import CameraSettings
from host.camera.spares import AmbiguousMarker
from tests.camera.films import small_picture, write_frames

START, END = 0.5, 4.5
SPARE = (30, 100)


class Projector(Camera):
    """Shows frames on a clock of its own. Each comes with whether it is a key frame; None is one that never arrives."""

    def __init__(self):
        super().__init__(CameraSettings(delay_seconds=0))

    def now(self):
        return self.seconds

    def wait_until(self, moment):
        while self.shown < len(self.frames) and self.shown / 10 <= moment:
            if (frame := self.frames[self.shown]) is not None:
                self._take(frame[0], self.shown / 10, frame[1])
            self.shown += 1
        self.seconds = max(self.seconds, moment)

    def load(self, frames):
        self.frames, self.shown, self.seconds = frames, 0, 0.0
        self.begin()
        return self

    def cm_s(self, frames):
        path = self.load(frames).track(START, END)
        return path and 100 * (path.x_m[-1] - path.x_m[0]) / path.duration


def walk(cm_s, *spares, hidden=(), frames=60, waits=0):
    """Pictures of a robot that goes at this speed during the trial, once it has waited for so many frames."""
    noise = np.random.default_rng(0)
    places = [(20 + round(cm_s / 2 * np.clip(number - 5 - waits, 0, 40)), 40) for number in range(frames)]
    return [small_picture(*[at] * (n not in hidden), *spares, noise=noise) for n, at in enumerate(places)]


def frozen(pictures, first, last):
    return [pictures[first if first <= number <= last else number] for number in range(len(pictures))]


def jpeg(pictures, qualities=(50,)):
    options = cycle([cv2.IMWRITE_JPEG_QUALITY, quality] for quality in qualities)
    coded = (cv2.imencode(".jpg", each, next(options)) for each in pictures)
    return [(cv2.imdecode(data, cv2.IMREAD_COLOR), True) for _, data in coded]


def skipping(pictures):
    """As a thrifty encoder gives a still scene: between key frames, which come every 3 s, it repeats the last."""
    return [(pictures[number - number % 30], number % 30 == 0) for number in range(len(pictures))]


FREEZES = {"throughout": (0, 99), "in the middle": (15, 30), "from the middle": (25, 99), "at the very end": (40, 99)}


@pytest.mark.parametrize("qualities", [(50,), (50, 60, 70)], ids=["same bytes", "coded anew"])
@pytest.mark.parametrize("freeze", FREEZES)
def test_a_frozen_picture_gives_no_path(freeze, qualities):
    with pytest.raises(FrozenPicture):
        Projector().cm_s(jpeg(frozen(walk(5), *FREEZES[freeze]), qualities))


def test_a_clock_in_the_picture_does_not_hide_a_freeze():
    pictures = [cv2.putText(each.copy(), str(n), (300, 14), 0, 0.5, 0) for n, each in enumerate(frozen(walk(5), 0, 99))]
    with pytest.raises(FrozenPicture):
        Projector().cm_s(jpeg(pictures))


def test_a_freeze_in_which_every_frame_looks_new_is_known_by_the_leap_at_its_end():
    with pytest.raises(FrozenPicture):
        Projector().cm_s(jpeg(walk(0)[:30] + walk(5)[30:]))


@pytest.mark.parametrize("missing", [range(60), range(15, 30), range(40, 60)], ids=str)
def test_frames_that_do_not_arrive_are_the_cameras_fault_and_no_lost_marker(missing):
    with pytest.raises(FrozenPicture):
        Projector().cm_s([None if number in missing else each for number, each in enumerate(jpeg(walk(5)))])


@pytest.mark.parametrize("freeze", [(15, 22), (38, 46), (0, 11)], ids=str)
def test_a_short_freeze_is_bridged(freeze):
    assert Projector().cm_s(jpeg(frozen(walk(10), *freeze))) == pytest.approx(10, rel=0.03)


def test_a_marker_that_is_hidden_at_the_end_is_waited_for_and_never_shortens_the_path():
    assert Projector().cm_s(jpeg(walk(10, hidden=range(39, 50)))) == pytest.approx(10, rel=0.03)
    assert Projector().cm_s(jpeg(walk(10, hidden=range(39, 60)))) is None


def test_a_robot_that_stands_and_then_dashes_off_is_no_freeze():
    assert Projector().cm_s(jpeg(walk(60, waits=33, frames=48))) == pytest.approx(60 * 0.7 / 4, rel=0.03)


@pytest.mark.parametrize("coding", [jpeg, skipping])
def test_a_robot_that_stands_still_under_a_live_camera_scores_zero(coding):
    assert Projector().cm_s(coding(walk(0, frames=95))) == pytest.approx(0, abs=0.02)


def test_key_frames_tell_a_still_robot_from_a_freeze_in_compressed_video(tmp_path):
    def mpeg4(pictures):
        with opened(str(film := write_frames(tmp_path / "film.mp4", pictures, codec="mp4v"))) as capture:
            frames = [(frame, is_key_frame(capture)) for frame, _ in timed_frames(capture, film, "")]
        assert 0 < sum(is_key for _, is_key in frames) < len(frames) / 5
        return frames

    assert Projector().cm_s(mpeg4(walk(0, frames=80))) == pytest.approx(0, abs=0.02)
    with pytest.raises(FrozenPicture):
        Projector().cm_s(mpeg4(frozen(walk(5, frames=80), 25, 99)))


@pytest.mark.parametrize("hidden", [(), (0, 1), (20,), range(20, 28)], ids=str)
def test_the_robot_is_followed_past_a_spare_print(hidden):
    assert Projector().cm_s(jpeg(walk(10, SPARE, hidden=hidden))) == pytest.approx(10, rel=0.03)


def test_a_spare_print_is_remembered_and_does_not_stand_in_for_a_robot_that_is_gone():
    camera = Projector()
    assert camera.cm_s(jpeg(walk(10, SPARE, hidden=range(20, 60)))) is None
    assert not camera.load(jpeg(walk(0, SPARE, hidden=range(60)))).sees_robot()
    assert camera.cm_s(jpeg(walk(0, SPARE))) == pytest.approx(0, abs=0.02)


def test_two_prints_that_both_lie_still_give_no_path():
    with pytest.raises(AmbiguousMarker, match="None of them moves"):
        Projector().cm_s(jpeg(walk(0, SPARE)))
