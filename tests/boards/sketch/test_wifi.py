"""The sketch's own Wi-Fi code, built for this PC under UBSan, against the stand-in core in pc/."""

import socket
import subprocess
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from host.boards.board import open_board
from host.boards.tools import run
from host.boards.verify import verify
from host.calibration import Calibration
from host.codegen.firmware import generate
from host.errors import GapwalkError
from host.link.protocol import MAX_TICKS, State
from host.operator import Operator
from host.target import load_target
from host.worlds.robot.single import run_baked_in
from tests.boards.sketch.test_sketch import own_target
from tests.probe import Probe, draw, probe_controller

CORE = Path(__file__).with_name("pc")
SECRETS = '#define WIFI_NAME "home"\n#define WIFI_PASSWORD "hunter2"\n'
STRICT = ["-Wall", "-Wextra", "-Werror", "-fsanitize=undefined", "-fno-sanitize-recover"]


@pytest.fixture
def robot(tmp_path, request):
    """The running sketch, and its firmware. A parameter gives the actuators' calibration."""
    with closing(socket.create_server(("127.0.0.1", 0))) as probe:
        settings = f'[values]\nwifi = true\nwifi_port = {probe.getsockname()[1]}\nstream = "Serial1"\n'
    target = load_target(own_target(tmp_path / "mine", f"link.start_seconds = 0\n{settings}", wifi_secrets=SECRETS))
    calibration = Calibration(actuators=getattr(request, "param", {}))
    firmware, folder = generate(probe_controller(Probe(), 0), target, calibration), tmp_path / "gapwalk_robot"
    firmware.write(tmp_path)
    (folder / "main.cpp").write_text('#include "gapwalk_robot.ino"\nint main() { for (setup();;) loop(); }\n')
    run(["gcc", *STRICT, "-I", CORE, *folder.glob("*.c"), *folder.glob("*.cpp"), "-lstdc++"], folder=folder)
    with subprocess.Popen(["timeout", "60", folder / "a.out"], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, firmware
        finally:
            process.terminate()


def test_it_runs_trials_over_its_own_socket_and_stops_when_the_link_drops(robot):
    process, firmware = robot
    option, url = process.stdout.readline().split()
    assert option == "--port"
    with open_board(firmware.target, url, None, Operator()) as board:
        assert board.holds(firmware)
        verify(board, firmware.controller, 20)
        runner, [parameters] = board.runner(), draw(Probe(), np.random.default_rng(5), 1)
        assert runner.sense()[1] == (750,)
        counters = run_baked_in(board, 10, ["left_sum", "right_sum"], 0, parameters=parameters)
        assert Probe().expected(parameters).items() <= counters.items()

        runner.copy(0, 0xFF)
        assert runner.start(1, range(1), MAX_TICKS, runner.greeting.controller_id & 0xFFFF, 3, 0)
        # The old connection is left open, as one is that the radio has lost.
        old, runner.connection._is_open = runner.connection.transport, False
        assert [process.stdout.readline().strip() for _ in range(8)] == ["on", "on", "off", "off"] * 2
        assert runner.fetch(0).state == State.HOST_GONE
        old.close()


@pytest.mark.parametrize("robot", [{"left": {"pin": "CH0"}, "right": {"pin": "CH16"}}], indirect=True)
def test_a_bus_that_hangs_voids_the_trial_and_leaves_time_for_the_link(robot):
    process, firmware = robot
    with open_board(firmware.target, process.stdout.readline().split()[1], None, Operator()) as board:
        verify(board, firmware.controller, 20)
        with pytest.raises(GapwalkError, match="SDA"):
            run_baked_in(board, 10, [], 0)
