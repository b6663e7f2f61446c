import signal

import pytest
from hypothesis import settings

from tests.support import gapwalk

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")

# A background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def octopod_run(tmp_path_factory):
    """The default run. Tests must not change it."""
    run = tmp_path_factory.mktemp("octopod") / "run"
    gapwalk("evolve", "octopod", "--out", run, "--workers", 1)
    return run


@pytest.fixture(scope="session")
def rover_run(tmp_path_factory):
    run = tmp_path_factory.mktemp("rover") / "run"
    gapwalk("evolve", "rover", "--out", run)
    return run
