"""What each pin of a chip can do. A chip is a file in targets/chips, and a board's FQBN says which it has."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, Literal, get_args

from pydantic import ConfigDict

from host.support.files import DATA_FOLDER, Model, read_toml, validate

SUPPLY_MV = 3300  # of every chip here
Use = Literal["drive", "read", "interrupt", "analog", "sda", "scl"]
USES_OF_VALUES: dict[str, Use] = {"button_pin": "read", "battery_pin": "analog", "sda_pin": "sda", "scl_pin": "scl"}
_PREFIX = re.compile(r"^(GP|GPIO)(?=[0-9])")


class _PinTable(Model):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Limit(_PinTable):
    """A reason against using some pins."""

    pins: tuple[str, ...]
    why: str  # completes "that pin ..."
    uses: tuple[Use, ...] = ()  # with none, something on the board has the pins, and `pins.free` can deny that
    boards: str = ""  # a regular expression for the FQBNs that it holds for
    with_wifi: bool = False  # it holds only if Wi-Fi is on


class NativeUsb(_PinTable):
    """The USB port of a chip whose core makes either that or the first UART its `Serial`."""

    pins: tuple[str, ...]
    serial_pins: tuple[str, ...]  # of that UART
    off_in: str  # the FQBN that chooses the UART unless it has CDCOnBoot=cdc


class Uart(_PinTable):
    """The pins of a serial port."""

    rx: str
    tx: str
    # By a regular expression for FQBNs, if not any pin will do. RX is one higher.
    tx_choices: dict[str, tuple[int, ...]] = {}


class Chip(_PinTable):
    """The contents of a file in targets/chips."""

    title: str
    boards: str  # a regular expression for the FQBNs that have it
    macro: str  # which its core defines
    usb_ids: tuple[str, ...]
    pins: tuple[str, ...]  # all that exist, in the order in which spare ones are handed out
    analog: tuple[str, ...]  # likewise
    flash: tuple[str, ...] = ()
    analog_top_mv: int = SUPPLY_MV  # the most that its converter can measure
    pwm_signals: int = 0  # if not 0, pins that are this far apart share one
    usb: NativeUsb | None = None
    uarts: dict[str, Uart] = {}  # by the core's names, those that can be a second link
    values: dict[str, str]  # the pins of the button, the battery and the I2C bus, where a target's do not suit it
    names: dict[str, dict[str, str]] = {}  # by a regular expression for FQBNs, the core's other names for pins
    refused: tuple[Limit, ...] = ()
    doubtful: tuple[Limit, ...] = ()  # used only if the owner names them


@cache
def known_chips() -> dict[str, Chip]:
    paths = sorted((DATA_FOLDER / "targets" / "chips").glob("*.toml"))
    return {path.stem: validate(Chip, read_toml(path), path) for path in paths}


def chip_of_board(fqbn: str) -> str:
    """Return the name of a board's chip, or "" if it is not known."""
    return next((name for name, chip in known_chips().items() if re.search(chip.boards, fqbn)), "")


class Pinout:
    """A chip's pins on one board. `values` are its target's, and `free` are pins that the board leaves unused."""

    def __init__(self, chip: Chip, values: Mapping[str, Any], free: Iterable[str]) -> None:
        self.chip, self._free = chip, set(free)
        self._board, self._has_wifi = str(values.get("board", "")), bool(values.get("wifi"))
        tables = [names for boards, names in chip.names.items() if re.search(boards, self._board)]
        self._names = {name: pin for names in tables for name, pin in names.items()}
        self._refused = [Limit(pins=chip.flash, why="belongs to the flash chip"), *chip.refused]
        self._doubtful = list(chip.doubtful)
        if chip.usb:
            self._refused.append(Limit(pins=chip.usb.pins, why="belongs to the USB port"))
            why = "belongs to the serial port, so the link must be on the chip's own USB port"
            self._doubtful.append(Limit(pins=chip.usb.serial_pins, why=why))
        stream = str(values.get("stream", ""))
        # With no baud rate, the owner starts it, on pins of their own choice.
        self.stream_uart = chip.uarts.get(stream) if values.get("stream_baud") else None
        if uart := self.stream_uart:
            why = f"belongs to {stream}, which is the target's `stream`"
            self._refused.append(Limit(pins=(uart.rx, uart.tx), uses=get_args(Use), why=why))

    def number(self, name: str) -> str:
        """Return the chip's own name for a pin. A name that only the board's core knows is returned as it is."""
        return self._names.get(name.upper(), _PREFIX.sub("", name.upper()))

    def refusal(self, pin: str, use: Use) -> str | None:
        """Say why a pin cannot be used so, or return None if it can."""
        if (pin := self.number(pin)) not in self.chip.pins:
            return "does not exist"
        lack = "has no analogue input that works" if use == "analog" and pin not in self.chip.analog else None
        return self._reason(self._refused, pin, use) or lack

    def doubt(self, pin: str, use: Use) -> str | None:
        """Say why a pin might not work, or return None."""
        pin = self.number(pin)
        return None if pin in self._free else self._reason(self._doubtful, pin, use)

    def uart_choices(self, uart: str) -> tuple[list[str], list[str]]:
        """Return the pins that a serial port can have as TX and as RX, or none if any will do."""
        tables = self.chip.uarts[uart].tx_choices.items()
        pins = sorted(pin for boards, pins in tables if re.search(boards, self._board) for pin in pins)
        tx = [str(pin) for pin in pins if not self.refusal(str(pin), "drive")]
        rx = [str(pin + 1) for pin in pins if not self.refusal(str(pin + 1), "read")]
        return tx, rx

    def is_good(self, pin: str, use: Use) -> bool:
        return not (self.refusal(pin, use) or self.doubt(pin, use))

    def usable(self, use: Use, *, doubtful: bool = False) -> list[str]:
        """Return the good pins for a use, or else the doubtful ones, in the order of handing out."""
        pins = self.chip.analog if use == "analog" else self.chip.pins
        return [pin for pin in pins if not self.refusal(pin, use) and bool(self.doubt(pin, use)) == doubtful]

    def _reason(self, limits: Iterable[Limit], pin: str, use: Use) -> str | None:
        for limit in limits:
            holds = re.search(limit.boards, self._board) and (self._has_wifi or not limit.with_wifi)
            if holds and pin in limit.pins and (use in limit.uses if limit.uses else pin not in self._free):
                return limit.why
        return None
