"""The real runner, built under ASan and UBSan, on a board that a test controls to the millisecond."""

import subprocess
from collections import namedtuple

from host.codegen.firmware import generate
from host.hardware.target import RunnerLimits, load_target
from tests.codegen.c_support import SOURCES, compile_for_host
from tests.runners.client import Client

Pulse = namedtuple("Pulse", "ms actuator us")


def runner_firmware(controller, calibration=None, *, slots=1, tethered=True):
    """The portable files of a real target, and the serial framing."""
    mega = load_target("mega2560")
    files = {name: source for name, source in mega.files.items() if source.startswith("c/") or name == "framing.h"}
    limits = RunnerLimits(slots=slots, request_bytes=64, reply_bytes=24, tethered=tethered)
    target = mega.model_copy(update={"files": files, "runner": limits, "pins": None, "values": {}})
    return generate(controller, target, calibration)


def build_runner(firmware, folder):
    firmware.write(folder)
    sources = [name for name in firmware.files if name.endswith(".c")]
    return compile_for_host(folder, *sources, SOURCES / "scripted_board.c", flags=["-fsanitize=address"])


class ScriptedBoard(Client):
    def __init__(self, firmware, program):
        self.firmware = firmware
        self.pulses, self.wire, self.exits = [], b"", 0
        self._process = subprocess.Popen(
            [program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env={"ASAN_OPTIONS": "detect_leaks=0"}
        )

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._process.communicate()
        assert self._process.returncode == 0

    @property
    def driven(self):
        """The pulse of each actuator that is not released."""
        return {actuator: us for actuator, us in {pulse.actuator: pulse.us for pulse in self.pulses}.items() if us}

    def order(self, *orders):
        """Gives the frames that the runner sent meanwhile."""
        print(*orders, "sync", sep="\n", file=self._process.stdin, flush=True)
        replies = []
        for line in self._process.stdout:
            match line.split():
                case ["synced"]:
                    return replies
                case ["reply", frame]:
                    replies.append(bytes.fromhex(frame))
                case ["wire", data]:
                    self.wire += bytes.fromhex(data)
                case ["pulse", *numbers]:
                    self.pulses.append(Pulse(*map(int, numbers)))
                case ["exit"]:
                    self.exits += 1
        raise AssertionError(f"The runner crashed or hung, with code {self._process.wait()}")

    def wait(self, milliseconds):
        self.order(f"wait {milliseconds}")

    def exchange(self, frame):
        return self.order(f"frame {frame.hex()}")
