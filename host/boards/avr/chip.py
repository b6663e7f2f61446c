"""An AVR in libsimavr, stepped by its caller. The C in harness/ is compiled on first use."""

import ctypes
import hashlib
import tempfile
from collections.abc import Callable, Mapping
from enum import IntEnum
from functools import cache
from pathlib import Path

import bincopy
import platformdirs

from host.boards.avr.avr_helpers import PortBit
from host.boards.tools import Tool
from host.support.errors import BadInput, GapwalkError

PACKAGES = "gcc libsimavr-dev libelf-dev"
CC = Tool("cc", PACKAGES)
SUPPLY_MV = 5000
_SOURCES = Path(__file__).with_name("harness")
_QUEUE_BYTES = 4096
_BUS_LISTENER = ctypes.CFUNCTYPE(None, ctypes.c_uint8, ctypes.c_double, ctypes.c_double)


class Bus(IntEnum):
    """The state of the I2C bus."""

    WORKING = 0
    UNANSWERED = 1
    STUCK = 2


class Chip:
    """One simulated AVR, and what is wired to it."""

    def __init__(self, mcu: str, clock_hz: int) -> None:
        self._library = harness()
        self._chip = ctypes.c_void_p(self._library.chip_open(mcu.encode(), clock_hz))
        if not self._chip:
            raise BadInput(f"simavr has no chip {mcu!r}. Correct values.mcu in the target.")
        self._clock_hz = clock_hz
        self._sent = ctypes.create_string_buffer(_QUEUE_BYTES)

    def close(self) -> None:
        self._library.chip_close(self._chip)

    def load(self, hex_file: Path) -> int:
        """Put a file straight into flash, as a hardware programmer does. Return its lowest address."""
        image = bincopy.BinFile(str(hex_file))
        for segment in image.segments:
            self._library.chip_load(self._chip, segment.address, bytes(segment.data), len(segment.data))
        return int(image.minimum_address)

    def reset(self, start_address: int) -> None:
        self._library.chip_reset(self._chip, start_address)

    def run(self, seconds: float, received: bytes = b"") -> bytes:
        """Let time pass, with `received` arriving at the baud rate. Return what the chip sent."""
        count = self._library.chip_run(self._chip, self._cycles(seconds), received, len(received), self._sent)
        return ctypes.string_at(self._sent, count)

    @property
    def seconds(self) -> float:
        return float(self._library.chip_cycles(self._chip) / self._clock_hz)

    @property
    def data(self) -> memoryview:
        """Registers and RAM, by address."""
        return memoryview(self._library.chip_data(self._chip).contents).cast("B")

    def set_analog(self, channel: int, share: float) -> None:
        """Put a voltage on an analogue input, as a share of the supply."""
        # simavr rounds a reading down; 2 mV is half a step.
        self._library.chip_set_analog(self._chip, channel, min(SUPPLY_MV, max(0, round(share * SUPPLY_MV) + 2)))

    def pin(self, pin: PortBit) -> int:
        """Return the number by which the other methods know a pin. It is watched from now on."""
        number = 8 * ord(pin.port) + pin.bit
        if not self._library.chip_has_pin(self._chip, number):
            raise BadInput(f"The chip has no port {pin.port}. Correct values.ports in the target.")
        return number

    def set_switch(self, pin: int, closed: bool) -> None:
        self._library.chip_set_switch(self._chip, pin, int(closed))

    def turn_encoder(self, first: int, second: int | None, counts: float, seconds: float) -> None:
        self._library.chip_turn_encoder(self._chip, first, second or 0, ctypes.c_double(counts), self._cycles(seconds))

    def set_echo(self, trigger: int, echo: int, seconds: float) -> None:
        self._library.chip_set_echo(self._chip, trigger, echo, self._cycles(seconds))

    def duty(self, pin: int) -> float:
        return float(self._library.chip_duty(self._chip, pin))

    def pulse_us(self, pin: int, seconds: float = 0) -> float:
        """The width of the last pulse, or the mean width over the last `seconds`. It is 0 once they have stopped."""
        return float(self._library.chip_pulse(self._chip, pin, self._cycles(seconds)) * 1e6 / self._clock_hz)

    def add_i2c_chip(self, address: int, at_power_on: Mapping[int, int]) -> memoryview:
        """Put a plain file of registers on the I2C bus, and return them."""
        first = bytes(at_power_on.get(register, 0) for register in range(256))
        return memoryview(self._library.chip_add_i2c(self._chip, address, first).contents).cast("B")

    def add_pca9685(self, address: int, clock_hz: int) -> Callable[[int], float]:
        """Put a servo driver on the I2C bus. Return a function that gives a channel's pulse in microseconds."""
        driver = ctypes.c_void_p(self._library.chip_add_pca9685(self._chip, address))
        return lambda channel: self._library.pca9685_width(driver, channel) * 1e6 / clock_hz

    def attach_bus(self, usart: str, transmit: Callable[[bytes, float, float], list[tuple[float, bytes]]]) -> None:
        """Wire a USART to a servo bus. `transmit` is as that of a ServoBus."""

        def on_byte(byte: int, now_us: float, baud: float) -> None:
            for end_us, heard in transmit(bytes([byte]), now_us, baud):
                delay_us = max(end_us - len(heard) * 10e6 / baud - now_us, 0)
                self._library.chip_answer_on_bus(self._chip, self._cycles(delay_us / 1e6), heard, len(heard))

        self._bus_listener = _BUS_LISTENER(on_byte)  # the library keeps only its address
        if not self._library.chip_attach_bus(self._chip, ord(usart), self._bus_listener):
            raise BadInput(f"This chip has no Serial{usart} for the servo bus. Choose a Mega.")

    def dip_i2c_chips(self) -> None:
        """Restart the chips on the bus, as a dip in their power does."""
        self._library.chip_dip_i2c(self._chip)

    def set_bus(self, state: Bus) -> None:
        self._library.chip_set_bus(self._chip, state)

    def _cycles(self, seconds: float) -> int:
        return round(seconds * self._clock_hz)


@cache
def harness() -> ctypes.CDLL:
    """Load the C library that drives libsimavr, compiling it first if it is not in the cache."""
    sources = sorted(_SOURCES.glob("*.[ch]"))
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
    path = platformdirs.user_cache_path("gapwalk", ensure_exists=True) / f"simavr-{digest[:16]}.so"
    if not path.exists():
        _compile([source for source in sources if source.suffix == ".c"], path)
    try:
        library = ctypes.CDLL(str(path))
    except OSError as error:
        path.unlink(missing_ok=True)
        raise GapwalkError(f"The emulator did not load: {error}. Install {PACKAGES} and try again.") from error
    library.chip_open.restype = library.chip_add_pca9685.restype = ctypes.c_void_p
    library.chip_duty.restype = library.chip_pulse.restype = ctypes.c_double
    library.chip_add_i2c.restype = ctypes.POINTER(ctypes.c_uint8 * 256)
    library.chip_cycles.restype = ctypes.c_uint64
    library.chip_data.restype = ctypes.POINTER(ctypes.c_uint8 * 0x10000)
    return library


def _compile(sources: list[Path], path: Path) -> None:
    CC.find()
    # Built aside and then renamed, since another process may be doing the same.
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder) / path.name
        try:
            CC.run("-O2", "-shared", "-fPIC", "-o", draft, *sources, "-lsimavr", "-lm")
        except GapwalkError as error:
            raise GapwalkError(
                f"{error}\nThe emulator needs libsimavr (on Debian: sudo apt-get install {PACKAGES})."
            ) from error
        draft.replace(path)
