"""What to tell the user once a run has been adapted."""

import shlex

from host.adaptation.session import Adapted
from host.runs.connection import BoardSettings
from host.runs.history import History
from host.support.names import ADAPTED


def next_step(history: History, adapted: Adapted) -> str:
    run, board = shlex.quote(history.folder.as_posix()), BoardSettings.of_run(history)
    options = board.as_options()
    if adapted.record.emulated:
        return (
            f"That was a rehearsal. For your real robot: gapwalk adapt {run} {options}\n"
            f"Then, to leave it on the robot: gapwalk flash {run} {options}"
        )
    if adapted.path.resolve() == (history.folder / ADAPTED).resolve():
        return f"To leave it on the robot: gapwalk flash {run} {options}"
    calibration = f" --calibration {shlex.quote(board.calibration)}" if board.calibration else ""
    return f"To leave it on the robot: gapwalk flash {shlex.quote(adapted.path.as_posix())} {options}{calibration}"
