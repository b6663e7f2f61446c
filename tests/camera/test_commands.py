"""The commands marker, track and doctor --camera."""

import csv
import io

import cv2
import numpy as np
import pytest

from tests.camera.films import FLOOR, FPS, picture, write_film
from tests.support import gapwalk_in_process as gapwalk

# 0.6 m to the right and 0.3 m up the picture, while turning 200 degrees to the left.
WALK = [tuple(pose) for pose in np.linspace((-0.3, -0.1, 1.5), (0.3, 0.2, 1.5 + np.radians(200)), 16)]
METRES = np.hypot(0.6, 0.3)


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
        ([tmp_path / "notes.mp4"], "no video that"),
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


@pytest.mark.parametrize(("markers", "code", "says"), [({0: (0, 0, 0)}, 0, "pixels wide"), (FLOOR, 1, "not found")])
def test_doctor_saves_what_the_camera_sees(tmp_path, markers, code, says):
    film = tmp_path / "still.avi"
    writer, frame = cv2.VideoWriter(str(film), cv2.VideoWriter.fourcc(*"MJPG"), 2, (1280, 720)), picture(markers)
    for _ in range(8):
        writer.write(frame)
    writer.release()
    assert says in gapwalk("doctor", "--camera", film, "--picture", tmp_path / "view.png", expect=code).stdout
    assert cv2.imread(str(tmp_path / "view.png")).shape == (720, 1280, 3)
