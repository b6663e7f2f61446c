"""A board on its port: flashing it, and reaching its runner."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from host.boards import known_builds
from host.boards.build import Image, build
from host.boards.emulation.launch import emulated_speed, launch
from host.boards.emulation.robot import EmulatedRobot, Emulator
from host.boards.ports import EMULATED, claimed, find_port
from host.codegen.firmware import Firmware
from host.errors import BadInput, GapwalkError
from host.link.connection import Connection
from host.link.protocol import Command
from host.link.runner import Runner
from host.link.transport import NoReply, Transport
from host.operator import Operator
from host.target import Target

# A board that is silent for this long is flashed. If it was only slow, that costs time and nothing else.
_PROBE_SECONDS = 6.0


class Board:
    def __init__(self, target: Target, port: str, operator: Operator, *, found: bool, emulator: Emulator | None):
        if target.runner is None:
            raise BadInput(f"Target {target.name} has no runner entry. Choose a board from `gapwalk targets`.")
        self.target, self.limits, self.port, self.operator = target, target.runner, port, operator
        self.emulator = emulator
        self._found, self._blank = found, emulator is not None
        self._speed = emulated_speed(port)
        self._runner: Runner | None = None
        self._may_start = True

    @property
    def emulated(self) -> bool:
        return self._speed is not None

    def runner(self, seconds: float | None = None) -> Runner:
        if self._runner is None:
            self._note_stored(None)
            connection = Connection(self._open_transport, self._speed or 1.0, self.operator.tell)
            with ExitStack() as on_failure:
                on_failure.callback(connection.close)
                greeting = connection.greet(seconds)
                if greeting is None:
                    raise connection.silence()
                on_failure.pop_all()
            self._note_stored(greeting.build_id)
            self._runner = Runner(connection, greeting)
        return self._runner

    def holds(self, firmware: Firmware, *, any_controller: bool = False) -> bool:
        """Whether the board answers with this build, so that it needs no flashing."""
        if self._blank:
            return False
        # A stored program that is broken or someone else's could not be ended again, and might drive off.
        self._may_start = known_builds.is_stored(firmware)
        try:
            greeting = self.runner(_PROBE_SECONDS).greeting
        except NoReply:
            return False
        finally:
            self._may_start = True
        return greeting.build_id == firmware.build_id and (
            any_controller or greeting.controller_id == firmware.controller_id
        )

    def flash(self, firmware: Firmware, *, install_firmware: bool = False, calibrating: bool = False) -> Image:
        """Build, check the fit, flash, and see that the new program answers. The image's file does not stay."""
        flasher = self.target.module("flash")
        flasher.check_tools(self.target)
        with tempfile.TemporaryDirectory(prefix="gapwalk-") as folder:
            with self.operator.progress(f"Building for {self.target.name}"):
                image = build(firmware, Path(folder), emulated=self.emulated)
            for warning in filter(None, [image.warning, *([] if calibrating else self._warnings(firmware))]):
                self.operator.tell(f"Warning: {warning}")
            self.close()
            with self.operator.progress(f"Flashing {self.target.name}") as report:
                options = {"trace": self.operator.trace, "on_progress": report, "install_firmware": install_firmware}
                flasher.flash(image, self.target, self.port, **options)
        self._blank = False
        greeting = self.runner().greeting
        if (greeting.build_id, greeting.controller_id) != (firmware.build_id, firmware.controller_id):
            raise GapwalkError("After flashing, the board still runs another program. Restart it, and flash again.")
        known_builds.remember(firmware)
        return image

    def close(self) -> None:
        """Whatever happened, leave the motors off."""
        runner, self._runner = self._runner, None
        if runner is not None:
            with closing(runner.connection):
                runner.connection.try_once(Command.STOP)

    def _warnings(self, firmware: Firmware) -> Iterator[str]:
        calibration = firmware.calibration
        if not self.emulated and (guessed := calibration.unmeasured(firmware.controller.body, self.target)):
            yield (
                f"No calibration gives the levels of {', '.join(guessed)}, so they are guesses, and the robot may not "
                "behave as it evolved. Run `gapwalk calibrate`, and give its file as --calibration."
            )
        if ignored := calibration.ignored(self.target):
            yield (
                f"{self.target.name} drives its motors up to full power, whatever centre_us and range_us say for "
                f"{', '.join(ignored)}. Remove those keys from the calibration."
            )

    def _note_stored(self, build_id: int | None) -> None:
        if self.emulator is None:
            known_builds.set_stored(self.target, build_id)

    def _open_transport(self) -> Transport:
        if self._found:
            self.port = find_port(self.target)  # a board can come back under another name
        link = self.target.module("link")
        transport: Transport = link.open_transport(self.target, self.port, self.operator.trace, self._may_start)
        return transport


@contextmanager
def open_board(
    target: Target, port: str | None, robot: Callable[[], EmulatedRobot], operator: Operator
) -> Iterator[Board]:
    """`robot` is called only if an emulator has to be started."""
    target.module("link")
    with ExitStack() as stack:
        emulator = stack.enter_context(launch(target, robot())) if is_emulated(port) else None
        name = emulator.port if emulator else port or find_port(target)
        if emulator is None:
            stack.enter_context(claimed(name))
        yield stack.enter_context(closing(Board(target, name, operator, found=not port, emulator=emulator)))


def is_emulated(port: str | None) -> bool:
    return (port or "").lower() == EMULATED
