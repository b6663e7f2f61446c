"""Films of a marker whose path is known. They are drawn by OpenCV's own camera model, and not by gapwalk's."""

import cv2
import numpy as np

SIZE, FPS, MARKER_M = (1280, 720), 30, 0.08
FLOOR = {1: (-0.5, 0.35, 0.3), 2: (0.5, 0.3, -1.0), 3: (-0.45, -0.25, 2.0), 4: (0.45, -0.25, 0.0)}
_LENS = np.array([[900.0, 0, 640], [0, 900, 360], [0, 0, 1]])
_DICTIONARY = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
_NOISE = np.random.default_rng(0).normal(0, 3, SIZE[::-1])


def picture(markers, tilt_degrees=0):
    """Markers, as {id: (x, y, heading)}, seen from 1.4 m away."""
    frame = np.full(SIZE[::-1], 140, np.uint8)
    rotation, position = np.array([np.pi - np.radians(tilt_degrees), 0, 0]), np.array([0, 0, 1.4])
    for marker_id, (x, y, heading) in markers.items():
        sheet = np.pad(cv2.aruco.generateImageMarker(_DICTIONARY, marker_id, 60), 10, constant_values=255)
        # Front left, front right, rear right and rear left, with the white margin.
        corners = complex(x, y) + np.exp(1j * heading) * np.array([1 + 1j, 1 - 1j, -1 - 1j, -1 + 1j]) * MARKER_M * 2 / 3
        floor = np.stack([corners.real, corners.imag, np.zeros(4)], axis=1)
        pixels = cv2.projectPoints(floor, rotation, position, _LENS, None)[0]
        edges = np.float32([(0, 0), (80, 0), (80, 80), (0, 80)]) - 0.5
        warp = cv2.getPerspectiveTransform(edges, np.float32(pixels))
        cv2.warpPerspective(
            sheet * 0.75 + 30, warp, SIZE, frame := frame.astype(float), borderMode=cv2.BORDER_TRANSPARENT
        )
    return cv2.cvtColor((cv2.GaussianBlur(frame, (0, 0), 0.8) + _NOISE).astype(np.uint8), cv2.COLOR_GRAY2BGR)


def write_film(path, poses, tilt_degrees=0, floor=None):
    """A frame for each pose. None hides the robot's marker."""
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), FPS, SIZE)
    for pose in poses:
        writer.write(picture((floor or {}) | ({0: pose} if pose else {}), tilt_degrees))
    writer.release()
    return path


def small_picture(*places, noise=None):
    """Prints of the robot's marker, 80 mm and 40 pixels wide, at places in pixels. `noise` is a random generator."""
    frame = np.full((160, 400), 200, np.float32)
    sheet = np.pad(cv2.aruco.generateImageMarker(_DICTIONARY, 0, 40), 6, constant_values=255) * 0.7 + 22
    for left, top in reversed(places):  # the first lies on top
        frame[top : top + 52, left : left + 52] = sheet
    frame = cv2.GaussianBlur(frame, (0, 0), 0.8) + (2 * noise.standard_normal(frame.shape, np.float32) if noise else 0)
    return cv2.cvtColor(frame.astype(np.uint8), cv2.COLOR_GRAY2BGR)


def write_frames(path, frames, fps=10, codec="MJPG"):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), fps, frames[0].shape[1::-1])
    for frame in frames:
        writer.write(frame)
    writer.release()
    return path
