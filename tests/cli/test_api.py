"""docs/api.md: its signatures and its examples."""

import inspect
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from host import api
from host.api import BadInput, Conditions, Rover, evaluate, evolve, load_controller, open_run
from host.hardware.calibration import load_calibration
from host.robots.catalog import load_robot, presets
from host.runs.history import open_history
from tests.support import ROOT
from tests.support import gapwalk_in_process as gapwalk

PAGE = (ROOT / "docs" / "api.md").read_text("utf-8")
CALIBRATING, READING, CAREFUL, CARTPOLE = re.findall("```python\n(.*?)```", PAGE, re.DOTALL)
STORED = ROOT / "tests" / "stored"
BUILT_IN = ("Walker", "Rover", "Car", "Balancer", "ModelRobot")
WITH_METHODS = ("Robot", "Plant", "Run", "Controller", "Operator", "DrivenRobot")


def signature(name, function):
    parameters = [each.replace(annotation=each.empty) for each in inspect.signature(function).parameters.values()]
    return f"`{name}{inspect.Signature([each for each in parameters if each.name != 'self'])}`"


def public_signatures():
    for name in set(api.__all__) - {"ONE", "BadInput", "GapwalkError", "OperatorCommand", *BUILT_IN}:
        thing = getattr(api, name)
        if name not in (*WITH_METHODS, "Toolchain", "Flasher", "Link", "Emulator"):
            yield signature(name, thing)
        if name in (*WITH_METHODS, "NetworkBuilder", "Batch", "BodyBatch"):
            methods = [key for key, value in vars(thing).items() if inspect.isfunction(value) and key[0] != "_"]
            methods = methods[: methods.index("plant") + 1] if name == "Robot" else methods  # the rest are not public
        else:
            methods = getattr(thing, "__abstractmethods__", ())
        yield from (signature(f"{name}.{method}", getattr(thing, method)) for method in methods if method != "ask")


def test_every_public_signature_is_on_the_page():
    assert not [each for each in public_signatures() if each not in PAGE]
    assert not [name for name in api.__all__ if f"`{name}" not in PAGE]


def test_the_operator_on_the_page_calibrates_a_servo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(CALIBRATING, {})
    assert load_calibration(tmp_path / "calibration.toml").actuators["left1_lift"].centre_us == 1540


def experiment(folder, code, kind, more=""):
    (folder / "mine.py").write_text(code)
    (folder / "e.toml").write_text(f'[robot]\nkind = "mine.py:{kind}"\n{more}')
    return folder / "e.toml"


def test_the_reading_example_finds_that_evolution_improved_on_its_first_genome(rover_run, tmp_path, monkeypatch):
    shutil.copytree(rover_run, tmp_path / "run")
    monkeypatch.chdir(tmp_path)
    exec(READING, names := {})
    assert names["scores"].shape == (60 * 20, 6)
    assert evaluate(names["early"])["fitness"] < evaluate("run")["fitness"]
    genomes = pd.DataFrame(names["run"].genomes())
    assert list(genomes.groupby("generation").fitness.max()) == list(
        names["scores"].groupby("generation").fitness.max()
    )
    best = load_controller("run")
    assert names["run"].controller(best.genome).parameters == best.parameters
    with pytest.raises(BadInput, match="110"):
        names["run"].controller([0.0])


def test_a_runs_trials_have_their_genomes_and_recordings(tmp_path):
    (tmp_path / "e.toml").write_text(
        'schedule = "2sim,1robot"\n[robot]\nkind = "rover"\nrobot_ticks = 6\n'
        "[trials]\nbest = 2\nfresh = 1\nrecord = true\n"
    )
    evolve(tmp_path / "e.toml", tmp_path / "run", target="mega2560", port="emulated")
    run = open_run(tmp_path / "run")
    trials, ticks = pd.DataFrame(run.trials() + run.fresh_trials()), pd.DataFrame(run.recordings())
    assert (len(trials), len(ticks), list(trials.ticks)) == (3, 18, [6] * 3)
    for trial in trials.itertuples():
        own = ticks[ticks.recording == trial.recording]
        networks = api.Batch(Rover().network, [run.controller(trial.genome).parameters])
        outputs = [networks.step(row)[0].tolist() for row in own[["dark_left", "dark_right"]].to_numpy()]
        assert outputs == own[["left", "right"]].to_numpy().tolist()
    text = (file := Path(trials.recording[0])).read_text()
    for edited in ("", text.replace(",", ";"), text.replace("\n1,", "\n#N/A,")):
        file.write_text(edited)
        with pytest.raises(BadInput, match=f"{file.name} is no longer as gapwalk saved it"):
            run.recordings()
    row = evaluate(tmp_path / "run", "robot", target="mega2560", port="emulated", record=tmp_path / "one.csv")
    assert (row["world"], row["emulated"], row["ticks"], len(pd.read_csv(tmp_path / "one.csv"))) == (
        "robot",
        True,
        6,
        6,
    )


@pytest.mark.parametrize("run", [STORED / "run-1", STORED / "format-2" / "filmed", STORED / "format-2" / "adapted"])
def test_stored_runs_open_and_agree_with_export(run):
    opened = open_run(run)
    exported = gapwalk("export", run).stdout.splitlines()[1:]
    assert [float(line.split(",")[3]) for line in exported] == [row["fitness"] for row in opened.evaluations()]
    assert len(pd.DataFrame(opened.genomes())) > 1
    assert bool(opened.adaptations()) == (run.name == "adapted")
    assert opened.recordings() == []


def test_a_subclass_changes_the_rovers_units_and_what_its_simulation_rewards(tmp_path):
    best = evolve(experiment(tmp_path, CAREFUL, "Careful"), tmp_path / "run", schedule="2sim")
    assert (len(best.genome), list(best.origin.controls)) == (6 * 6 + 6, ["blindfolded"])
    careful, plain = load_robot(best.robot), Rover(units=6)
    parameters = plain.decode(np.random.default_rng(0).uniform(-3, 3, (40, 42)))
    costs = np.subtract(*(each.simulate(parameters, Conditions(np.random.default_rng(1))) for each in (plain, careful)))
    assert costs.max() >= 500
    assert costs / 500 == pytest.approx(np.rint(costs / 500))


@pytest.mark.parametrize(("parent", "more"), [(name, "") for name in BUILT_IN[:4]] + [("ModelRobot", "quadruped")])
def test_a_subclass_with_a_simulation_of_its_own_is_chosen_by_it(tmp_path, parent, more):
    code = f"from host.api import *\nclass Mine({parent}):\n def simulate(s, p, c): return 0 * p[:, 0] + 7.0\n"
    table = re.search(r"(?s)file = .*?(?=\[robot.emulated)", presets()[more].read_text())[0] if more else ""
    best = evolve(experiment(tmp_path, code, "Mine", table), tmp_path / "run", schedule="1sim")
    assert best.origin.fitness == 7
    assert load_robot(best.robot).counters_see_motion == (parent not in ("Walker", "ModelRobot"))


def test_a_subclass_that_changes_nothing_evolves_as_its_parent(tmp_path):
    mine = experiment(tmp_path, "from host.api import Walker\nclass Mine(Walker): pass\n", "Mine")
    (tmp_path / "parent.toml").write_text('[robot]\nkind = "walker"\n')
    own, parent = (evolve(file, tmp_path / file.stem, schedule="20sim") for file in (mine, tmp_path / "parent.toml"))
    assert (own.genome, own.origin) == (parent.genome, parent.origin)
    with open_history(tmp_path / "e") as history:
        assert len(history.champions()) == 20


@pytest.mark.parametrize("units", [2, 64])
def test_any_number_of_units_stays_within_the_proven_ranges(units):
    rover = Rover(units=units, input_gain=60)
    parameters = rover.decode(np.full((1, units * units + units), 1e9))
    assert parameters.tolist() == [[each.high for each in rover.network.parameters]]


def test_the_gymnasium_example_learns_to_hold_its_pole_up(tmp_path):
    best = evolve(experiment(tmp_path, CARTPOLE, "CartPole"), tmp_path / "run", schedule="10sim")
    assert best.origin.fitness > 195
    assert best.origin.controls["unevolved"] < 12


@pytest.mark.parametrize("workers", [-1, 1.5])
def test_a_wrong_number_of_workers_is_refused_before_the_run_is_touched(rover_run, tmp_path, workers):
    run = shutil.copytree(rover_run, tmp_path / "run")
    with pytest.raises(BadInput, match="whole number from 1"):
        api.resume(run, extend="1sim", workers=workers)
    assert (run / "best.json").read_bytes() == (rover_run / "best.json").read_bytes()
