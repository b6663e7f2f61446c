"""A study's local workers, when one of them dies or the command is stopped."""

import os
import signal
import subprocess
import sys

import pytest

from tests.support import ROOT, gapwalk

ROBOT = """
import os, pathlib, signal, time
import multiprocessing
from hill import Hill

class Mine(Hill):
    def __init__(self, fate=""):
        super().__init__()
        self.fate = fate

    def simulate(self, parameters, conditions):
        if multiprocessing.parent_process() and self.fate == "dies":
            os.kill(os.getpid(), signal.SIGKILL)
        while multiprocessing.parent_process() and self.fate == "hangs":
            print(os.getpid(), flush=True)
            time.sleep(600)
        return super().simulate(parameters, conditions)
"""


def study(folder, fate):
    (folder / "hill.py").write_text((ROOT / "tests/evolution/hill.py").read_text())
    (folder / "mine.py").write_text(ROBOT)
    (folder / "e.toml").write_text('format = 1\nschedule = "1sim"\n[robot]\nkind = "mine.py:Mine"\n')
    conditions = f'[conditions.faulty]\nrobot.fate = "{fate}"\n[conditions.sound]\n'
    (folder / "s.toml").write_text(f'format = 1\nexperiment = "e.toml"\nseeds = 2\n{conditions}')
    return ["study", str(folder / "s.toml"), "--out", str(folder / "out"), "--workers", "2"]


def test_a_worker_that_dies_takes_only_its_own_run(tmp_path):
    failed = gapwalk(*study(tmp_path, "dies"), expect=1)
    assert failed.stdout.count("Its process ended early") == 2
    assert len(list(tmp_path.glob("out/sound-*/*/result.json"))) == 2


@pytest.mark.parametrize(("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGKILL)])
def test_ctrl_c_or_a_kill_leaves_no_worker_and_no_scratch_folder(tmp_path, send, number):
    (scratch := tmp_path / "scratch").mkdir()
    with subprocess.Popen(
        [sys.executable, "-m", "host", *study(tmp_path, "hangs")],
        env=os.environ | {"TMPDIR": str(scratch)},
        cwd=ROOT,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as command:
        workers = [int(command.stdout.readline()) for _ in range(2)]
        assert len(set(workers)) == len(list(scratch.glob("gapwalk-*"))) == 2
        send(command.pid, number)
        _, errors = command.communicate(timeout=60)  # which returns once no worker holds the pipes
    assert b"Traceback" not in errors, errors
    assert not list(scratch.iterdir())
