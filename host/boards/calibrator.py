"""Calibrating a robot with its operator, one part at a time. The file is saved after each."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import InlineTable, Table, Whitespace

from host.boards.board import Board
from host.body.controller import Controller
from host.codegen.firmware import generate
from host.devices.base import ActuatorDevice, Device, Setup
from host.devices.dialogue import Dialogue
from host.devices.servo import FULL_SWEEP_US, Servo
from host.hardware.calibration import FORMAT, Calibration
from host.link.protocol import Command
from host.link.runner import Runner
from host.operator.events import Notice
from host.support.errors import BadInput
from host.support.files import read_text, read_toml, write_text


class Calibrator:
    """Flashes the board for calibration, and lets each part's device lead its own dialogue."""

    def __init__(
        self, board: Board, controller: Controller, calibration: Calibration, path: Path, hints: Mapping[str, str]
    ) -> None:
        self._board, self._controller, self.path = board, controller, path
        self._hints = hints
        self._calibration = calibration.complete(controller.body, board.target)
        devices = self._calibration.devices(controller.body, board.target)
        self.sensors, self.actuators, self.parts = devices.sensors, devices.actuators, devices.parts
        self._saved: dict[str, Setup] = {}

    @property
    def runner(self) -> Runner:
        return self._board.runner()

    @property
    def emulated(self) -> bool:
        return self._board.emulated

    def run(self, only: Sequence[str], servo_deg: float | None = None) -> None:
        """Calibrate the named parts, or all if none is named. `servo_deg` is the servos' whole sweep, if known."""
        names = [device.name for device in self.parts]
        for name in set(only) - set(names):
            raise BadInput(f"This robot has no part {name!r}. It has {', '.join(names)}.")
        chosen = [name for name in names if name in (only or names)]
        if servo_deg:
            self._set_sweep([each for each in self.actuators if each.name in chosen], servo_deg)
        with self.widened():
            for name in chosen:
                self.lead(name)

    @contextmanager
    def widened(self) -> Iterator[None]:
        """Give the board firmware that lets each part go as far as calibrating it needs, until the context ends."""
        self.save()
        widened = {device.name: device.while_calibrating() for device in self.actuators}
        is_widened = any(widened[device.name] is not device.setup for device in self.actuators)
        self._install(self._calibration.model_copy(update={"actuators": widened}))
        try:
            yield
        finally:
            if is_widened:  # do not leave the board with the wide limits, which could overrun a servo
                self.runner.connection.try_once(Command.STOP)  # at once, and not only after the build
                self._install(self._measured())

    def lead(self, name: str) -> None:
        """Take the operator through one part's dialogue, and save the result."""
        numbered: list[tuple[int, Device[Any]]] = [*enumerate(self.actuators), *enumerate(self.sensors)]
        [(number, device)] = (each for each in numbered if each[1].name == name)
        dialogue = self._dialogue(number, device)
        if name in self._hints:
            dialogue.tell(f"{name}: {self._hints[name]}")
        device.setup = device.calibrate(dialogue)
        self.runner.stop()
        self.save()
        for shortfall in device.shortfalls if isinstance(device, ActuatorDevice) else ():
            dialogue.tell(f"For {name}, {shortfall}")

    def _set_sweep(self, actuators: Sequence[ActuatorDevice[Any]], servo_deg: float) -> None:
        """Give the servos among these the scale of this sweep, unless their make has only one."""
        servos = [each for each in actuators if isinstance(each, Servo) and each.follows_output]
        scale = {"us_per_deg": round(FULL_SWEEP_US / servo_deg, 3), "range_us": None}
        for servo in servos:
            if not servo.has_exact_scale:
                servo.setup = servo.setup.model_copy(update=scale)
        if exact := ", ".join(servo.name for servo in servos if servo.has_exact_scale):
            self._board.operator.tell(Notice(f"--servo-deg does not apply to {exact}, whose make has a known sweep."))

    def _dialogue(self, number: int, device: Device[Any]) -> Dialogue:
        """Return the dialogue of the part that has this number among the actuators, or among the sensors."""
        runner = self._board.runner()

        def sense() -> tuple[int, int]:
            if device.bus:
                return runner.angle_us(number), 0
            battery_mv, readings = runner.sense()
            return readings[number], battery_mv

        return Dialogue(self._board.operator, device.name, partial(runner.pose, number), sense)

    def _measured(self) -> Calibration:
        """Return the calibration with all that has been measured so far."""
        actuators = {device.name: device.setup for device in self.actuators}
        sensors = {device.name: device.setup for device in self.sensors}
        return self._calibration.model_copy(update={"actuators": actuators, "sensors": sensors})

    def _install(self, calibration: Calibration) -> None:
        firmware = generate(self._controller, self._board.target, calibration)
        if not self._board.holds(firmware, any_controller=True):
            self._board.flash(firmware, calibrating=True)

    def save(self) -> None:
        """Write the file key by key, so that the user's comments stay, and what they have edited meanwhile."""
        is_new = not (self.path.exists() and read_toml(self.path))
        document = _with_a_table_a_part(tomlkit.parse("" if is_new else read_text(self.path)))
        changed = {each.name: each.setup for each in self.parts if is_new or each.setup != self._saved.get(each.name)}
        document["format"] = FORMAT
        if not self._board.emulated:
            document.pop("emulated", None)
        elif is_new:
            document["emulated"] = True
        if bus := self._calibration.bus:
            document.setdefault("bus", tomlkit.table())["family"] = bus.family
        document.pop("servos", None)  # each servo's own table has those keys now
        for table, devices in (("actuators", self.actuators), ("sensors", self.sensors)):
            tables = document.setdefault(table, tomlkit.table(is_super_table=True))
            for device in (each for each in devices if each.name in changed):
                part, saved = tables.setdefault(device.name, tomlkit.table()), device.saved()
                for key in [key for key in part if getattr(device.setup, key, None) is None]:
                    del part[key]
                part.update(saved)
        write_text(self.path, tomlkit.dumps(document))
        self._saved |= changed


def _with_a_table_a_part(document: tomlkit.TOMLDocument) -> tomlkit.TOMLDocument:
    """Rewrite dotted keys such as `actuators.hip.pin` as tables, since tomlkit misplaces what is added to those."""
    for name in document.keys() & {"actuators", "sensors"}:
        pieces = [(key, item) for key, item in document.body if key and key.key == name]
        entries = [*pieces, *(each for _, item in pieces if isinstance(item, Table) for each in item.value.body)]
        if any(key and key.is_dotted() for key, _ in entries) or isinstance(document[name], InlineTable):
            parts = {part: tomlkit.table() for part in document[name]}
            for part, table in parts.items():
                table.update(document[name][part])  # a value keeps the comment on its line
            del document[name]
            for _, item in entries:
                if not isinstance(item, Whitespace) and item.trivia.comment:
                    document.add(tomlkit.comment(item.trivia.comment.lstrip("# ")))
            document.setdefault(name, tomlkit.table(is_super_table=True)).update(parts)
    return document
