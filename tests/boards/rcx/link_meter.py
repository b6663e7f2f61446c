"""The RCX's link time for a generation, counted in bytes at 2400 baud."""

import tempfile
from pathlib import Path

from host.boards.build import build
from host.codegen.firmware import generate
from host.experiments.experiment import load_experiment
from host.hardware.target import load_target
from host.operator.base import Operator
from host.operator.events import TrialScored
from host.trials.board_settings import BoardSettings
from host.workflows import evolution

BYTES_A_SECOND = 2400 / 11  # with the start, parity and stop bits
# A download sends each byte with its complement. This leaves out its framing and replies, in its favour.
SENT_PER_BYTE = 2


class Meter(Operator):
    """Counts the bytes on the air, up to the end of each trial."""

    def __init__(self):
        self.total, self.marks = 0, []

    def trace(self, direction, data):
        self.total += len(data)

    def tell(self, event):
        if isinstance(event, TrialScored) and event.trial.startswith("Generation"):
            self.marks.append(self.total)


def measure(target, generations, ticks=None):
    """Seconds a generation on the link and in trials, and with a download for each individual.

    Bytes count in both directions. The first trial's go with the download before it, so the other trials stand for it.
    A trial's bytes do not depend on its length, so `ticks` may shorten the trials that are run.
    """
    whole_ticks, meter = load_experiment("rover").robot["robot_ticks"], Meter()
    robot = {"robot_ticks": ticks or whole_ticks}
    experiment = load_experiment("rover", schedule=f"10sim,{generations}robot", robot=robot)
    with tempfile.TemporaryDirectory() as folder:
        run = Path(folder) / "run"
        best = evolution.run_experiment(
            experiment, run, board_settings=BoardSettings(target, "emulated"), operator=meter
        ).best
        image = build(generate(best, load_target(target)), Path(folder), emulated=True)
    population = experiment.optimiser["population"]
    each = (meter.marks[-1] - meter.marks[0]) / (len(meter.marks) - 1)
    trial_seconds = whole_ticks * best.network.tick_ms / 1000
    download = SENT_PER_BYTE * image.flash_bytes
    return population * each / BYTES_A_SECOND, population * trial_seconds, population * download / BYTES_A_SECOND
