"""The commands marker, track and doctor --camera."""

import csv
import io
from pathlib import Path
from unittest import mock

import cv2
import numpy as np
import pytest

from host.camera.capture import timed_frames
from host.support.errors import BadInput
from tests.camera.films import FLOOR, FPS, small_picture, write_film, write_frames
from tests.support import gapwalk_in_process as gapwalk

# 0.6 m to the right and 0.3 m up the picture, while turning 200 degrees to the left.
WALK = [tuple(pose) for pose in np.linspace((-0.3, -0.1, 1.5), (0.3, 0.2, 1.5 + np.radians(200)), 16)]
METRES = np.hypot(0.6, 0.3)
HERE = Path(__file__).parent  # its H.264 films are these pictures, coded by `ffmpeg -c:v libx264`, which OpenCV lacks
ACROSS = [(20 + 25 * number, 20) for number in range(11)]  # 0.5 m in a second, as in the H.264 films here
SPARE = (30, 95)


def tracked(film, *options):
    rows = list(csv.reader(io.StringIO(gapwalk("track", film, *options).stdout)))
    assert rows[0] == ["seconds", "x_m", "y_m", "heading_deg"]
    return np.array(rows[1:], float)


@pytest.mark.parametrize(("tilt_degrees", "floor"), [(0, None), (5, None), (40, FLOOR)])
def test_track_gives_the_distance_and_the_turn(tmp_path, tilt_degrees, floor):
    rows = tracked(write_film(tmp_path / "walk.avi", WALK, tilt_degrees, floor), "--marker-mm", 80)
    seconds, right, up, turn = rows[-1] - rows[0]
    assert (len(rows), seconds) == (16, pytest.approx(15 / FPS, abs=0.001))
    assert (right, up) == pytest.approx((0.6, 0.3), abs=0.02 * METRES)
    assert turn == pytest.approx(200, abs=1)


def test_the_markers_size_is_the_scale_and_a_frame_without_it_has_no_row(tmp_path):
    rows = tracked(write_film(tmp_path / "walk.avi", [WALK[0], None, WALK[-1]]), "--marker-mm", 160)
    assert rows[:, 0] == pytest.approx([0, 2 / FPS], abs=0.001)
    assert np.linalg.norm(rows[1, 1:3] - rows[0, 1:3]) == pytest.approx(2 * METRES, rel=0.02)


def test_track_says_why_it_has_nothing_to_print(tmp_path):
    (tmp_path / "notes.mp4").write_text("no film")
    empty = write_film(tmp_path / "empty.avi", [None] * 2, floor=FLOOR)
    for arguments, reason in [
        ([empty], "None of the 2 frames"),
        ([tmp_path / "notes.mp4"], "not a video that"),
        ([tmp_path / "absent.mp4"], "no video file"),
        ([empty, "--marker-mm", 0.08], "millimetres"),
    ]:
        assert reason in gapwalk("track", *arguments, expect=2).stderr


@pytest.mark.parametrize(("options", "ids"), [([], [0]), (["--floor"], [1, 2, 3, 4])])
def test_the_sheet_has_its_markers_at_their_size_and_front_up(tmp_path, options, ids):
    gapwalk("marker", "--out", tmp_path / "sheet.png", *options)
    sheet = cv2.imread(str(tmp_path / "sheet.png"))
    detector = cv2.aruco.ArucoDetector(cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50))
    outlines, found, _ = detector.detectMarkers(sheet)
    assert sorted(found.flat) == ids
    for front_left, front_right, *_ in (outline[0] for outline in outlines):
        assert (front_right - front_left) * 210 / sheet.shape[1] == pytest.approx((80, 0), abs=0.3)


def test_a_sheet_that_cannot_be_made_is_refused(tmp_path):
    assert ".pdf" in gapwalk("marker", "--out", tmp_path / "sheet.docx", expect=2).stderr
    assert "room for" in gapwalk("marker", "--out", tmp_path / "sheet.pdf", "--marker-mm", 300, expect=2).stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("hidden", [(), (0,), (1,), (5,), (3, 4, 5, 6), (10,)], ids=str)
def test_track_follows_the_robot_and_not_a_spare_print(tmp_path, hidden):
    frames = [small_picture(SPARE, *[place] * (number not in hidden)) for number, place in enumerate(ACROSS)]
    rows = tracked(write_frames(tmp_path / "walk.avi", frames))
    assert rows[:, 1] == pytest.approx(-0.309 + 0.5 * rows[:, 0], abs=0.01)
    # A robot that is not in the first frame is found by the next search of the whole picture.
    assert np.round(10 * rows[:, 0]).tolist() == [n for n in range(5 * (0 in hidden), 11) if n not in hidden]


def test_track_follows_a_robot_that_walks_over_a_spare_print(tmp_path):
    frames = [small_picture((left, 20), (150, 24)) for left in range(20, 271, 10)]
    rows = tracked(write_frames(tmp_path / "walk.avi", frames))
    assert rows[:, 1] == pytest.approx(-0.309 + 0.2 * rows[:, 0], abs=0.01)
    assert rows[-1, 0] == 2.5


@pytest.mark.parametrize(
    ("places", "why"),
    [
        ([(ACROSS[0], SPARE)] * 3, "None of them moves"),
        ([((left, 20), (left, 95)) for left, _ in ACROSS], "More than one"),
        # The spare is carried off, and then the robot walks.
        ([(ACROSS[0], (left, 95)) for left in (200, 250, 300)] + [(place,) for place in ACROSS], "More than one"),
    ],
)
def test_track_gives_no_path_if_either_print_may_be_the_robot(tmp_path, places, why):
    done = gapwalk("track", write_frames(tmp_path / "walk.avi", [small_picture(*each) for each in places]), expect=2)
    assert (done.stdout, why in done.stderr) == ("", True)


@pytest.mark.parametrize("name", ["walk.h264", "walk.mjpeg", "renamed.avi"])
def test_a_film_with_no_times_needs_its_rate(tmp_path, name):
    pictures = b"".join(cv2.imencode(".jpg", small_picture(place))[1].tobytes() for place in ACROSS)
    (film := tmp_path / name).write_bytes((HERE / name).read_bytes() if name == "walk.h264" else pictures)
    refused = gapwalk("track", film, expect=2)
    assert (refused.stdout, "--fps" in refused.stderr) == ("", True)
    assert "does not say when" in gapwalk("doctor", "--camera", film, expect=1, cwd=tmp_path).stdout
    rows = tracked(film, "--fps", 20)
    assert rows[:, 0] == pytest.approx(np.arange(11) / 20)
    assert rows[-1, 1] - rows[0, 1] == pytest.approx(0.5, rel=0.02)


@pytest.mark.parametrize("fps", ["0", "-30", "nan", "inf"])
def test_an_impossible_rate_is_refused(fps):
    assert "--fps is" in gapwalk("track", HERE / "walk.h264", "--fps", fps, expect=2).stderr


def test_an_avi_whose_frames_are_stored_out_of_order_keeps_its_times_to_the_end():
    rows = tracked(HERE / "walk-h264.avi")
    assert rows[:, 0] == pytest.approx(np.arange(11) / 10)
    assert rows[:, 1] - rows[0, 1] == pytest.approx(np.arange(11) / 20, abs=0.01)


def test_a_frame_that_shares_its_time_is_left_out_and_times_that_stall_or_go_back_are_refused():
    def times(*stamps_ms):
        stamps = iter(stamps_ms)
        capture = mock.Mock(get=lambda what: next(stamps) if what == cv2.CAP_PROP_POS_MSEC else 30)
        capture.read.side_effect = [(True, "frame")] * len(stamps_ms) + [(False, None)]
        return [seconds for _, seconds in timed_frames(capture, HERE / "walk.h264", "Give the rate.")]

    assert times(0, 40, 40, 100) == [0, 0.04, 0.1]
    for stamps_ms in [(0, 0, 0), (0, 200, 100), (0, 100, 0)]:
        with pytest.raises(BadInput, match="Give the rate"):
            times(*stamps_ms)


def test_a_file_name_may_have_a_colon(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_frames(tmp_path / "walk-12:30:05.avi", [small_picture(place) for place in ACROSS])
    assert tracked("walk-12:30:05.avi")[-1, 0] == 1


@pytest.mark.parametrize(
    ("places", "is_live", "code", "says"),
    [
        ([SPARE], True, 0, "pixels wide"),
        ([], True, 1, "not found"),
        ([SPARE], False, 1, "frozen"),
        ([SPARE, ACROSS[5]], True, 1, "2 prints"),
    ],
)
def test_doctor_saves_and_judges_what_the_camera_sees(tmp_path, places, is_live, code, says):
    noise = np.random.default_rng(0) if is_live else None
    frames = [small_picture(*places, noise=noise) for _ in range(40)]
    film = write_frames(tmp_path / "still:1.avi", frames, codec="FFV1")
    assert says in gapwalk("doctor", "--camera", film.name, "--picture", "view.png", expect=code, cwd=tmp_path).stdout
    assert cv2.imread(str(tmp_path / "view.png")).shape == (160, 400, 3)
