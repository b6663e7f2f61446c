"""An AVR in libsimavr, stepped by its caller. The C in harness/ is compiled on first use."""

import ctypes
import hashlib
import tempfile
from enum import IntEnum
from functools import cache
from pathlib import Path

import bincopy
import platformdirs

from host.boards.avr.avr_helpers import PortBit
from host.boards.tools import Tool
from host.errors import BadInput, GapwalkError

PACKAGES = "gcc libsimavr-dev libelf-dev"
CC = Tool("cc", PACKAGES)
SUPPLY_MV = 5000
_SOURCES = Path(__file__).with_name("harness")
_QUEUE_BYTES = 4096


class Bus(IntEnum):
    """The state of the I2C bus."""

    WORKING = 0
    UNANSWERED = 1
    STUCK = 2


class Chip:
    """One simulated AVR, and the PCA9685 servo driver that may be attached to it."""

    def __init__(self, mcu: str, clock_hz: int) -> None:
        self._library = harness()
        self._chip = ctypes.c_void_p(self._library.chip_open(mcu.encode(), clock_hz))
        if not self._chip:
            raise BadInput(f"simavr has no chip {mcu!r}. Correct values.mcu in the target.")
        self._clock_hz = clock_hz
        self._sent = ctypes.create_string_buffer(_QUEUE_BYTES)
        self._output_count = 0

    def close(self) -> None:
        self._library.chip_close(self._chip)

    def load(self, hex_file: Path) -> int:
        """Put a file straight into flash, as a hardware programmer does. Return its lowest address."""
        image = bincopy.BinFile()
        image.add_ihex(hex_file.read_text())
        for segment in image.segments:
            self._library.chip_load(self._chip, segment.address, bytes(segment.data), len(segment.data))
        return int(image.minimum_address)

    def reset(self, start_address: int) -> None:
        self._library.chip_reset(self._chip, start_address)

    def run(self, seconds: float, received: bytes = b"") -> bytes:
        """Let time pass, with `received` arriving at the baud rate. Return what the chip sent."""
        count = self._library.chip_run(self._chip, round(seconds * self._clock_hz), received, len(received), self._sent)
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

    def set_switch(self, pin: PortBit, closed: bool) -> None:
        self._library.chip_set_switch(self._chip, ord(pin.port), pin.bit, int(closed))

    def watch_pin(self, pin: PortBit) -> None:
        """Add a pin to the outputs that `pulses` measures."""
        self._library.chip_watch_pin(self._chip, ord(pin.port), pin.bit)
        self._output_count += 1

    def watch_channel(self, channel: int) -> None:
        """Add a PCA9685 channel to the outputs that `pulses` measures."""
        self._library.chip_watch_channel(self._chip, channel)
        self._output_count += 1

    def pulses(self) -> tuple[list[float], list[float]]:
        """The last width and period of each watched output, in microseconds; 0 where there are no pulses."""
        widths, periods = ((ctypes.c_double * self._output_count)() for _ in range(2))
        self._library.chip_pulses(self._chip, widths, periods)
        return list(widths), list(periods)

    def attach_pca9685(self, address: int, clock_hz: int) -> None:
        self._library.chip_attach_driver(self._chip, address, clock_hz)

    def dip_pca9685(self) -> None:
        """Restart the servo driver, as a dip in its power does."""
        self._library.chip_dip_driver(self._chip)

    def set_bus(self, state: Bus) -> None:
        self._library.chip_set_bus(self._chip, state)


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
    library.chip_open.restype = ctypes.c_void_p
    library.chip_cycles.restype = ctypes.c_uint64
    library.chip_data.restype = ctypes.POINTER(ctypes.c_uint8 * 0x10000)
    return library


def _compile(sources: list[Path], path: Path) -> None:
    CC.find()
    # Built aside and then renamed, since another process may be doing the same.
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder) / path.name
        try:
            CC.run("-O2", "-shared", "-fPIC", "-o", draft, *sources, "-lsimavr")
        except GapwalkError as error:
            raise GapwalkError(
                f"{error}\nThe emulator needs libsimavr (on Debian: sudo apt-get install {PACKAGES})."
            ) from error
        draft.replace(path)
