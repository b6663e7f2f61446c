"""How many times faster than a camera's 30 frames a second `gapwalk track` works, at 1280 by 720 on one core."""

import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from host.camera.floor import to_track
from host.camera.video import read_video
from tests.camera.films import FLOOR, FPS, write_film

FRAMES = 150


def main():
    cv2.setNumThreads(1)
    walk = [tuple(pose) for pose in np.linspace((-0.3, -0.1, 0), (0.3, 0.2, 3), FRAMES)]
    cases = {"in view": walk, "hidden in every other frame": [pose if i % 2 else None for i, pose in enumerate(walk)]}
    with tempfile.TemporaryDirectory() as folder:
        for name, poses in cases.items():
            film = write_film(Path(folder, "walk.avi"), poses, 30, FLOOR)
            to_track(read_video(film), 80)
            began = time.process_time()  # of all threads, so the JPEG decoder's count too
            to_track(read_video(film), 80)
            print(f"marker {name}: {FRAMES / FPS / (time.process_time() - began):.1f} times real time")


if __name__ == "__main__":
    main()
