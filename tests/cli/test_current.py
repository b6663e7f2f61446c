"""Which controller, board and calibration a command uses when it is given just a run."""

import json
import shlex
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from host import api
from host.boards import board
from host.codegen.firmware import generate
from host.hardware.calibration import Calibration, load_calibration
from host.robots.robot import Effort, Robot
from host.runs.store import open_store
from host.workflows.calibration import default_file
from host.workflows.firmware import load_firmware
from tests.support import ROOT
from tests.support import gapwalk_in_process as gapwalk

STORED = ROOT / "tests" / "stored"
TARGET = ("--target", "nxt-nxc")
EMULATED = (*TARGET, "--port", "emulated")
REVERSED = "format = 1\n[actuators.wheel]\nreversed = true\n"
EXPERIMENT = 'schedule = "3sim"\nrobot.kind = "hill.py:Hill"\noptimiser.population = 4\ntrials.fresh = 1\n'


@pytest.fixture(autouse=True)
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Robot, "repertoire_effort", Effort(3, 2, 8, 2, 4, 1))
    shutil.copy(ROOT / "tests/evolution/hill.py", ".")
    Path("e.toml").write_text(EXPERIMENT)
    api.evolve("e.toml", "run")
    return Path("run")


@pytest.fixture
def real_robot(monkeypatch):
    """Put an emulated brick where a real one would be found by its USB id. Returns the ports that were opened."""
    opened = []

    def open_board(target, port, *rest):
        opened.append(port)
        monkeypatch.setattr(board.Board, "emulated", property(lambda _: port is not None))
        return board.open_board(target, "emulated", *rest)

    # Its program is the emulator's too.
    monkeypatch.setattr(board, "build", lambda *it, emulated, build=board.build: build(*it, emulated=True))
    monkeypatch.setattr("host.trials.connection.open_board", open_board)
    return opened


@pytest.fixture
def generated(monkeypatch):
    """The controller and the calibration of each firmware that a command generates."""
    calls = []

    def noted(controller, target, calibration, **options):
        calls.append((controller, calibration))
        return generate(controller, target, calibration, **options)

    for module in ("workflows.firmware", "workflows.trial", "trials.connection"):
        monkeypatch.setattr(f"host.{module}.generate", noted)
    return calls


def adapt_by_function(run, trials=3):
    """Adapt to a robot that likes whatever it has tried last."""
    scores = iter([1, 10, 100])
    return api.adapt(run, trials, lambda controller: next(scores))


def sources(source="run", *options, **more):
    return gapwalk("generate", source, *TARGET, "--out", "src", *options, **more).stderr


def read(path):
    return api.load_controller(path)


def write(path, text=REVERSED):
    Path(path).write_text(text)
    return load_calibration(Path(path))


def test_a_run_stands_for_its_adapted_controller_and_says_so(run, generated):
    assert "Using run/best.json" in sources()
    adapted, best = adapt_by_function(run), read(run / "best.json")
    assert read(run) == adapted
    assert adapted.parameters != best.parameters
    for said in (sources(), gapwalk("flash", run, *EMULATED).stderr, gapwalk("evaluate", run).stderr):
        assert "Using run/adapted.json" in said
    assert [controller for controller, _ in generated] == [best, adapted, adapted]
    repertoire = (run / "repertoire.json").read_bytes()
    assert adapt_by_function(run).genome == adapted.genome
    assert (run / "repertoire.json").read_bytes() == repertoire


def test_each_extension_keeps_the_adapted_controller_aside(run):
    first = adapt_by_function(run)
    gapwalk("resume", run, "--extend", "1sim")
    assert read(run) == read(run / "best.json")
    assert "out of date" in sources(run / "adapted.json", expect=2)
    assert "out of date" in sources(run / "previous-adapted.json")
    second = adapt_by_function(run)
    gapwalk("resume", run)
    assert read(run) == second
    gapwalk("resume", run, "--extend", "1sim")
    assert (read(run / "previous-adapted-1.json"), read(run / "previous-adapted.json")) == (first, second)


def test_an_adapted_controller_that_was_left_behind_is_not_offered(run):
    adapted = adapt_by_function(run)
    gapwalk("resume", run, "--extend", "1sim")
    adapted.save(run / "adapted.json")
    assert read(run) == read(run / "best.json")
    assert "Not using run/adapted.json: it is out of date" in sources()
    assert "is out of date" in sources(run / "adapted.json")


def test_a_rehearsal_is_for_emulated_boards_only(run, generated):
    said = gapwalk("adapt", run, "--trials", 1, *EMULATED).stdout
    rehearsed = read(run / "adapted.json")
    assert "gapwalk flash run --target nxt-nxc" in said
    assert "adapted to an emulated robot" in sources(run / "adapted.json")
    generated.clear()
    sources()
    load_firmware(run, "nxt-nxc", "COM3", None, api.Operator())
    gapwalk("flash", run, *EMULATED)
    api.evaluate(run, "robot", target="nxt-nxc", port="emulated")
    assert [controller for controller, _ in generated] == [read(run / "best.json")] * 2 + [rehearsed] * 2


def test_a_served_port_and_the_emulated_world_get_the_rehearsal(generated):
    Path("port.emulated").write_text("1")  # as `gapwalk emulate` marks its port
    run = STORED / "format-2" / "adapted"
    gapwalk("verify", run, "--target", "uno", "--port", "port", expect=1)
    assert generated[0][0] == read(run / "adapted.json")
    for world, file in (("emulated", "adapted.json"), ("sim", "best.json")):
        assert f"Using {run / file}" in gapwalk("evaluate", run, "--world", world).stderr


def test_a_rehearsal_never_replaces_a_real_result(run):
    real = adapt_by_function(run)
    gapwalk("adapt", run, "--trials", 1, *EMULATED)
    assert read(run) == read(run / "adapted.json") == real
    assert api.load_controller(run, rehearsal=True) == read(run / "rehearsed.json") != real
    assert "real robot" in gapwalk("adapt", run, *EMULATED, "--out", run / "adapted.json", expect=2).stderr
    assert len(list(run.glob("adaptations/*"))) == 2

    refusal = gapwalk("resume", run, "--extend", "1robot", *EMULATED, expect=2).stderr
    assert (read(run), api.open_run(run).settings["schedule"]) == (real, "3sim")
    gapwalk(*shlex.split(refusal.split("`")[1])[1:])
    assert read("run-rehearsal").origin.emulated
    adapt_by_function(run)
    assert not (run / "rehearsed.json").exists()


def test_emulated_generations_do_not_follow_real_ones_finished_or_not(run, real_robot):
    gapwalk("resume", run, "--extend", "1robot", *TARGET, "--measure", "typed", input="1\n", expect=1)
    assert "on a copy" in gapwalk("resume", run, *EMULATED, expect=2).stderr
    gapwalk("resume", run, *TARGET, input="1\n" * 4)
    assert "on a copy" in gapwalk("resume", run, "--extend", "1robot", *EMULATED, expect=2).stderr
    assert read(run).origin.is_real


def test_a_real_adaptation_goes_on_after_a_rehearsal(run, real_robot):
    gapwalk("adapt", run, "--trials", 2, *TARGET, "--measure", "typed", input="5\n", expect=1)
    gapwalk("adapt", run, "--trials", 1, *EMULATED)
    assert "rehearsal" in gapwalk("adapt", run, "--trials", 1).stderr
    result = json.loads(gapwalk("adapt", run, "--trials", 2, *TARGET, "--json", input="6\n").stdout)
    assert ([trial["score"] for trial in result["trials"]], result["emulated"]) == ([5, 6], False)
    assert real_robot == [None, "emulated", "emulated", None]


def test_a_stored_run_does_not_take_its_emulator_for_the_robot(run, real_robot):
    with open_store(run) as store:  # as a release stored it
        store.set_facts({"hookup": {"target": "nxt-nxc", "port": "emulated"}})
    with closing(sqlite3.connect(run / "run.sqlite")) as database:
        database.executescript("DELETE FROM facts WHERE name LIKE 'rehears%'; PRAGMA user_version = 2")
    typed = ("--extend", "1robot", "--measure", "typed")
    assert "rehearsal" in gapwalk("resume", run, *typed, expect=1).stderr
    assert "rehearsal" not in gapwalk("resume", run, *TARGET, expect=1).stderr
    assert real_robot == ["emulated", None]


def test_the_calibration_is_the_given_one_then_the_runs_then_the_one_nearby(run, generated):
    sources()
    nearby = write("calibration.toml", "format = 1\nlow_battery_mv = 1\n")
    assert "calibration.toml" in sources()
    Path("elsewhere").mkdir()
    sources("../run", cwd="elsewhere")
    mine = write("mine.toml")
    sources(run, "--calibration", "mine.toml")
    sources(run, "--calibration", "none")
    assert "mine.toml" in sources(run / "best.json")
    assert [calibration for _, calibration in generated] == [None, nearby, nearby, mine, Calibration(), mine]
    Path("mine.toml").unlink()
    assert "mine.toml, which is missing" in sources(expect=2)


def test_every_way_to_the_board_has_the_runs_calibration(run, generated):
    mine = write("mine.toml")
    gapwalk("resume", run, "--calibration", "mine.toml")
    for command in (("flash",), ("verify",), ("trial",), ("adapt", "--trials", 1), ("resume", "--extend", "1robot")):
        assert "mine.toml" in gapwalk(*command, run, *EMULATED).stderr
    api.evaluate(run, "robot", target="nxt-nxc", port="emulated")
    api.evolve("e.toml", "next", schedule="1robot", target="nxt-nxc", port="emulated", start_from=run)
    assert [calibration for _, calibration in generated] == [mine] * 7


@pytest.mark.parametrize(
    ("text", "said"), [(REVERSED.replace("wheel", "leg"), "does not fit"), ("emulated = true\n" + REVERSED, "emulated")]
)
def test_another_robots_calibration_is_passed_over(generated, text, said):
    write("calibration.toml", text)
    assert said in sources()
    assert generated[0][1] is None


def test_a_hexapods_calibration_is_not_taken_for_an_octopods(octopod_run, generated):
    names = [part.name for part in read(octopod_run).body.actuators if "4" not in part.name]
    write("calibration.toml", "[actuators]\n" + "".join(f'{name}.pin = "{22 + i}"\n' for i, name in enumerate(names)))
    assert "nothing for left4" in gapwalk("generate", octopod_run, "--target", "mega2560", "--out", "src").stderr
    assert generated[0][1] is None


def test_a_damaged_calibration_is_an_error_and_a_run_in_use_is_not(run):
    Path("calibration.toml").write_text("[actuators")
    assert "not valid TOML" in sources(expect=2)
    write("mine.toml")
    with open_store(run):
        assert "will not remember" in sources(run, "--calibration", "mine.toml")


def test_a_rehearsals_calibration_does_not_replace_the_robots(run, generated):
    mine, trying = write("mine.toml"), write("trying.toml", "format = 1\n")
    sources(run, "--calibration", "mine.toml")
    gapwalk("adapt", run, "--trials", 1, *EMULATED, "--calibration", "trying.toml")
    gapwalk("flash", run, *EMULATED)
    sources()
    assert [calibration for _, calibration in generated] == [mine, trying, trying, mine]


def test_calibrating_an_emulated_robot_leaves_the_real_ones_file(run, generated):
    real = write("calibration.toml", "low_battery_mv = 1\n" + REVERSED)
    gapwalk("calibrate", "--robot", run, *EMULATED, "--only", "wheel", input="r\n\n")
    rehearsed = load_calibration(Path("emulated-calibration.toml"))
    assert (rehearsed.emulated, rehearsed.low_battery_mv, rehearsed.actuators["wheel"].reversed) == (True, 1, False)
    gapwalk("flash", run, *EMULATED)
    sources()
    assert [calibration for _, calibration in generated] == [rehearsed, real]


def test_calibrating_the_real_robot_starts_from_its_own_figures(run):
    rehearsed, mine = write("calibration.toml", "emulated = true\n"), write("mine.toml")
    sources(run, "--calibration", "mine.toml")
    assert load_calibration(default_file(run, False, api.Operator())) == mine
    assert load_calibration(Path("emulated-calibration.toml")) == rehearsed


def test_the_compiler_does_not_replace_a_file_that_was_there_first(run):
    Path("firmware.hex").write_text("my backup")
    build = ("build", run, "--target", "uno", "--out", ".")
    assert "firmware.hex" in gapwalk(*build, expect=2).stderr
    assert Path("firmware.hex").read_text() == "my backup"
    gapwalk(*build, "--force")
    assert "firmware.hex" in gapwalk(*build).stdout


def test_a_copied_project_of_format_1_runs_its_own_python(tmp_path):
    copy = shutil.copytree(STORED / "release-b2d573b", tmp_path / "copy")
    for command in (("evaluate",), ("resume", "--extend", "1sim")):
        assert f"Python in {copy / 'follower.py'}" in gapwalk(*command, copy / "follower").stderr
