import gc
import os
import signal
from contextlib import nullcontext

import filelock
import pytest
from hypothesis import settings

from tests.short_cuts import cached_build, compiling_in_turn, no_bootloaders
from tests.support import gapwalk_in_process

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")

# A background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

# These mostly wait for emulators in real time. Begun last, they would leave the cores idle.
FIRST = ("test_robot_trials.py", "test_sketch.py", "test_ports.py")


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.name not in FIRST)
    gc.freeze()  # the collector need not look through all the imported modules again and again
    gc.set_threshold(50_000)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    with nullcontext() if item.get_closest_marker("bootloader") else no_bootloaders():
        return (yield)


@pytest.fixture(scope="session", autouse=True)
def private_caches(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch, compiling_in_turn(shared_folder(tmp_path_factory)):
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setattr("host.boards.board.build", cached_build(shared_folder(tmp_path_factory)))
        yield


def shared_folder(tmp_path_factory):
    """The temporary folder that all workers of this test run have in common."""
    folder = tmp_path_factory.getbasetemp()
    return folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder


def default_run(preset, tmp_path_factory, *options):
    """The preset's run, made by the first worker that needs it. Tests must not change it."""
    run = shared_folder(tmp_path_factory) / f"default-{preset}"
    with filelock.FileLock(run.with_suffix(".lock")):
        if not run.exists():
            gapwalk_in_process("evolve", preset, "--out", run, "--workers", 1, *options)
    return run


@pytest.fixture(scope="session")
def octopod_run(tmp_path_factory):
    return default_run("octopod", tmp_path_factory)


@pytest.fixture(scope="session")
def rover_run(tmp_path_factory):
    return default_run("rover", tmp_path_factory)


@pytest.fixture(scope="session")
def quadruped_run(tmp_path_factory):
    return default_run("quadruped", tmp_path_factory, "--generations", 30)
