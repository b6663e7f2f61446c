"""Filming a controller as it drives a plant, for the report."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from host.body.controller import Controller
from host.recordings.recording import Recording
from host.robots.drawing import Film, Sketch, placed, scenery_of
from host.simulation.tick import record_trial

_TICKS = 1200
_ARROW = ((1, 0), (-0.7, 0.6), (-0.3, 0), (-0.7, -0.6))
_ARROW_SHARE = 1 / 25  # of the scene's size


def film_plant(controller: Controller, plant: Any, caption: str, ticks: int = _TICKS) -> Film | None:
    """Let the robot roam, as it does with no host. A plant that has only a `pose` is drawn as an arrow."""
    sketches: list[Sketch] = []
    can_sketch = hasattr(plant, "sketch")
    if not (can_sketch or hasattr(plant, "pose")):
        return None
    recording = record_trial(
        controller, plant, ticks, 0, lambda: sketches.extend([plant.sketch()] if can_sketch else [])
    )
    scenery = scenery_of(plant)
    if not can_sketch:
        poses = [pose for pose in recording.poses if pose]
        size = np.ptp(np.concatenate([[pose[:2] for pose in poses], *scenery]), axis=0).max() or 1.0
        arrow = (np.array(_ARROW) * size * _ARROW_SHARE).tolist()
        sketches = [Sketch(pose[:2], placed(arrow, *pose)) for pose in poses]
    return Film(caption, sketches, controller.network.tick_ms / 1000, scenery, bumps=_bumps(controller, recording))


def _bumps(controller: Controller, recording: Recording) -> Sequence[int]:
    """Return the ticks at which a switch closed."""
    switches = [number for number, sensor in enumerate(controller.body.sensors) if sensor.kind == "switch"]
    is_closed = np.array(recording.ticks)[:, switches].any(axis=1)
    return np.flatnonzero(np.diff(is_closed.astype(int), prepend=0) > 0).tolist()
