"""Replaying a file of inputs through a stored controller."""

from pathlib import Path

from host.recordings.replay import Replay, replay_file
from host.runs.controllers import load_controller


def replay_inputs(controller: Path, inputs: Path) -> tuple[list[str], Replay]:
    """Return the names of the controller's outputs, and the replay."""
    loaded = load_controller(controller)
    return list(loaded.network.output_names), replay_file(loaded, inputs)
