"""Stepping the reference through a recording, or through a user's file of inputs."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from host.body.controller import Controller
from host.network.reference import Reference
from host.recordings.recording import Recording
from host.recordings.tick_table import TickTable


class Replay(NamedTuple):
    outputs: Sequence[list[int] | None]  # for each tick; None where they cannot be known
    notes: Sequence[str] = ()


def replay_file(controller: Controller, path: Path) -> Replay:
    """Replay the file's inputs. All of it is checked before the first tick."""
    network = controller.network
    table = TickTable(path, network.inputs)
    if recording := table.recording(controller.body.signals(network)):
        return replay(controller, recording)
    ticks = [list(map(row.integer, network.inputs)) for row in table.rows]
    return Replay(list(map(Reference(network, controller.parameters).step, ticks)))


def replay(controller: Controller, recording: Recording) -> Replay:
    """Replay a recording's inputs, and say how the outputs compare with the recorded ones.

    A network remembers its inputs, so nothing is known of it after a tick whose inputs were lost.
    """
    network, reference = controller.network, Reference(controller.network, controller.parameters)
    known = recording.lost[0] if recording.lost and network.inputs else len(recording.ticks)
    ticks = [dict(zip(recording.names, signals or (), strict=False)) for signals in recording.ticks[:known]]
    outputs = [reference.step([tick[name] for name in network.inputs]) for tick in ticks]
    notes = _compare(network.output_names, ticks, outputs)
    if recording.controller and not recording.controller.endswith((label := controller.label()).rpartition("-")[2]):
        notes.append(f"The recording is of the controller {recording.controller!r:.40}, and this is {label!r}.")
    if unknown := len(recording.ticks) - known:
        notes.append(f"Tick {known:,} was lost, so the outputs of the last {unknown:,} ticks cannot be worked out.")
    return Replay([*outputs, *[None] * unknown], notes)


def is_replayed(controller: Controller, recording: Recording) -> bool:
    """Whether this controller gives the recorded outputs, as far as they can be worked out."""
    count, replayed = len(controller.network.outputs), replay(controller, recording).outputs
    pairs = zip(recording.ticks, replayed, strict=True)
    return all(list(signals[-count:]) == outputs for signals, outputs in pairs if signals and outputs)


def _compare(names: Sequence[str], ticks: Sequence[dict[str, int]], outputs: Sequence[list[int]]) -> list[str]:
    for number, (recorded, replayed) in enumerate(zip(ticks, outputs, strict=True)):
        for name, value in zip(names, replayed, strict=True):
            if recorded.get(name, value) != value:
                return [
                    f"At tick {number:,}, {name} is {recorded[name]} in the recording and {value} in the reference. "
                    "Check that this is the controller that was recorded."
                ]
    compared = sum(not tick.keys().isdisjoint(names) for tick in ticks)
    return [f"The reference gives the recorded outputs at all {compared:,} ticks compared."] if compared else []
