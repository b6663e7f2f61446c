"""Keeping a board open for calibration, while a front chooses what to move and to measure."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Self

from host.boards.calibrator import Calibrator
from host.devices.servo import Servo
from host.support.errors import GapwalkError
from host.workflows.bench.attendant import Attendant, Interrupted
from host.workflows.bench.matching import Matching


class Calibrating:
    """With `by_sight`, servos are matched to a picture. Every other part leads its own dialogue, as at a terminal."""

    def __init__(self, calibrator: Calibrator, attendant: Attendant, by_sight: bool, earlier: Self | None) -> None:
        self._calibrator, self._attendant = calibrator, attendant
        self._lock = threading.RLock()  # the front changes the servos' setups, and `serve` reads and saves them
        servos = [each if by_sight and isinstance(each, Servo) else None for each in calibrator.actuators]
        self.matching = Matching(servos, calibrator.save)
        self.other_parts = [part.name for part in calibrator.parts if part.name not in self.matching.servos]
        self.others_done: set[str] = earlier.others_done if earlier else set()
        self.matching.done = earlier.matching.done if earlier else frozenset()
        self.is_open = False
        self.levels: dict[str, float] = {}
        self.battery_mv = 0
        self.dialogue: str | None = None  # the part whose dialogue is due or under way

    @property
    def is_done(self) -> bool:
        return len(self.matching.done) == len(self.matching.servos) and len(self.others_done) == len(self.other_parts)

    def change(self, action: Callable[[Matching], None]) -> None:
        """Do something to the matching. Unless the robot is halted, its joint follows."""
        with self._lock:
            if self.is_open and self.dialogue is None:
                try:
                    action(self.matching)
                    self._attendant.problem = ""
                except (GapwalkError, OSError) as error:
                    self._attendant.problem = f"The calibration was not saved. The next change tries again. {error}"

    def begin_dialogue(self, part: str) -> None:
        self.change(Matching.put_down)
        self.dialogue = self.dialogue or part

    def serve(self) -> None:
        """Power the joint in hand, read the sensors and hold dialogues, until the attendant cancels."""
        self.is_open, self._attendant.let_go = True, self._calibrator.runner.stop
        try:
            self._serve()
        finally:
            self.is_open = False

    def _serve(self) -> None:
        runner, sent = self._calibrator.runner, dict[int, int]()
        while True:
            with self._lock:
                poses, in_hand = ({}, None) if self._attendant.is_halted else (self.matching.poses, self.matching.pose)
            if sent.keys() - poses.keys():
                runner.stop()
                sent = {}
            for pose in poses.items():
                if (pose == in_hand or pose not in sent.items()) and self._attendant.may_move:
                    runner.pose(*pose)
                    sent |= [pose]
            if not sent and (part := self.dialogue):
                self._hold_dialogue(part)
            self.battery_mv, readings = runner.sense()
            sensors = self._calibrator.sensors
            self.levels = {each.name: each.level_of(raw) for each, raw in zip(sensors, readings, strict=True)}
            self._attendant.wait()

    def _hold_dialogue(self, part: str) -> None:
        with suppress(Interrupted):
            self._attendant.before_moving()
            self._calibrator.lead(part)
            self.others_done.add(part)
        self._calibrator.runner.stop()
        self.dialogue = None
