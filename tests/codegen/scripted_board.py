"""The real runner, built under ASan and UBSan, on a board that a test controls to the millisecond."""

import struct
import subprocess
from collections import namedtuple

from host.codegen.firmware import generate
from host.link import protocol
from host.link.protocol import Command, State, Status
from host.target import RunnerLimits, load_target
from tests.codegen.c_support import SOURCES, compile_for_host

Pulse = namedtuple("Pulse", "ms actuator us")
Result = namedtuple("Result", "token state ticks missed_deadlines lowest_mv counters")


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


class ScriptedBoard:
    def __init__(self, firmware, program):
        self.firmware = firmware
        self.baked_in = firmware.controller.parameters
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

    def ask(self, command, arguments=b"", expect=Status.OK):
        [reply] = self.order(f"frame {protocol.seal(0x7E, command, arguments).hex()}")
        sequence, status, results = protocol.unseal(reply)
        assert (sequence, Status(status)) == (0x7E, expect)
        return results

    def load(self, parameters, slot=0, first=0, expect=Status.OK):
        for at in range(0, len(parameters), 28):
            run = parameters[at : at + 28]
            head = bytes([slot]) + protocol.LOAD_RUN.pack(first + at, len(run))
            self.ask(Command.LOAD, head + protocol.pack_int16(run), expect)

    def start(self, *sets, token=1, slot=0, ticks=10, watch=0, pause=0, expect=Status.OK):
        sets = sets or [self.baked_in]
        order = protocol.START.pack(token, slot, len(sets), ticks, protocol.checksum(sets), watch, pause)
        self.ask(Command.START, order, expect)

    def fetch(self, slot=0):
        names, values = self.firmware.controller.body.counters, []
        while True:
            reply = self.ask(Command.FETCH, bytes([slot, len(values)]))
            values += [value for (value,) in struct.iter_unpack("<i", reply[protocol.RESULT.size :])]
            if len(values) == len(names):
                token, state, *rest = protocol.RESULT.unpack_from(reply)
                return Result(token, State(state), *rest, dict(zip(names, values, strict=True)))

    def step(self, number, inputs, slot=0):
        outputs = []
        while len(outputs) < len(self.firmware.controller.network.outputs):
            reply = self.ask(Command.STEP, protocol.STEP.pack(slot, number, len(outputs)) + protocol.pack_int16(inputs))
            outputs += [value for (value,) in struct.iter_unpack("<h", reply)]
        return outputs
