import base64
import re
import shlex
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.stats import spearmanr

from host.api import Rover, load_controller
from host.report.gap import gap_sections, rank_correlation, trial_noise
from host.report.motion import motion_sections
from host.report.run import RunReport
from host.report.study import of_study
from host.report.verdict import Findings, verdict_sections
from host.robots.robot import Traits
from host.runs.history import open_history
from host.study.folder import StudyFolder
from host.study.summary import summarise
from host.trials.records import RobotTrial
from tests.cli.test_own_robot import ROBOT, write_example
from tests.support import ROOT, parse_command, random_controller
from tests.support import gapwalk_in_process as gapwalk

STORED = ROOT / "tests" / "stored"
SVG = "{http://www.w3.org/2000/svg}"


def sections(run, run_code=False, recording=None):
    with open_history(run) as history:
        return {section.title: section for section in RunReport(history, run_code, recording).sections()}


def lines(section, panel=0):
    return {line.get_label(): line for line in section.figure.axes[panel].lines}


def commands(report):
    return [re.search("`(.*)`", point)[1] for point in report["What to do next"].points]


@pytest.fixture(scope="module")
def weak_walker(tmp_path_factory):
    folder = tmp_path_factory.mktemp("weak walker")
    (folder / "e.toml").write_text(
        'format = 1\nname = "<b>x</b>"\nschedule = "20sim,2robot"\n'
        '[robot]\nkind = "walker"\nrobot_ticks = 12\n[trials]\nbest = 3\nfresh = 2\nrecord = true\n'
    )
    gapwalk("evolve", folder / "e.toml", "--out", folder / "run", "--target", "mega2560", "--port", "emulated")
    return folder / "run"


@pytest.mark.xdist_group("weak walker")
def test_a_page_is_self_contained_its_name_stays_text_and_its_figures_can_be_saved(weak_walker, tmp_path):
    gapwalk("report", weak_walker, "--figures", tmp_path / "figures")
    page = (weak_walker / "report.html").read_text()
    assert "<b>" not in page
    assert "<h1>&lt;b&gt;x&lt;/b&gt;</h1>" in page
    assert "http" not in re.sub('"data:.*?"', "", page)
    assert re.findall("<h2>(.*?)</h2>", page)[:9] == [
        "It does not work yet, even in simulation.",
        "Scores",
        "How that was measured",
        "What to do next",
        "In motion",
        "Its path",
        "A recording beside its simulation",
        "The reality gap",
        "Fitness by generation",
    ]
    shown = {base64.b64decode(each).decode() for each in re.findall('base64,(.*?)"', page)}
    assert {path.read_text() for path in (tmp_path / "figures").glob("*.svg")} == shown
    assert "Simulation" in ElementTree.parse(tmp_path / "figures" / "in-motion.svg").find(f"{SVG}text").text


@pytest.mark.xdist_group("weak walker")
def test_a_robot_epoch_fills_its_panel_and_the_advice_is_valid_commands(weak_walker):
    report = sections(weak_walker)
    panel = report["Fitness by generation"].figure.axes[1]
    assert panel.get_xlim() == (-0.5, 1.5)
    assert [panel.xaxis.get_major_formatter()(place, 0) for place in (0, 1)] == ["20", "21"]
    assert len(lines(report["Fitness by generation"], 1)["one trial"].get_xdata()) == 6
    assert "None of these scores is from a real robot." in report["How that was measured"].points
    assert set(lines(report["A recording beside its simulation"])) == {"recording (emulated)", "simulation"}
    assert len(commands(report)) == 2
    for command in commands(report):
        parse_command(shlex.split(command)[1:])


def test_a_good_octopods_true_score_rises_while_its_shaped_fitness_falls(octopod_run):
    report = sections(octopod_run)
    assert next(iter(report)) == "It works in simulation. No robot has tried it."
    assert [row[0] for row in report["Scores"].tables[0][1:]] == ["forward", "turn_left", "turn_right", "backward"]
    shaped, true = (lines(report["Fitness by generation"])[name].get_ydata() for name in ("best", "true score"))
    assert shaped[len(shaped) // 4] > shaped[-1] + 0.1
    assert true[:5].mean() < 0.1
    assert true[-5:].mean() > 0.25
    for command in commands(report):
        parse_command(shlex.split(command)[1:])


def test_the_rovers_arena_has_its_strips_and_a_cross_for_each_bump():
    rover = Rover()
    straight_on = [parameter.high if "bias" in parameter.name else 0 for parameter in rover.network.parameters]
    controller = random_controller(rover, "rover").model_copy(update={"parameters": straight_on})
    _, path = motion_sections(controller, rover)
    panel = path.figure.axes[0]
    strips = [patch.get_path() for patch in panel.patches[:5]]
    is_dark = {
        point: any(strip.contains_point(point) for strip in strips) for point in ((0.14, 0.5), (1, 0.84), (1, 1))
    }
    assert list(is_dark.values()) == [True, True, False]
    crosses = panel.lines[-1].get_xydata()
    assert f"{len(crosses)} in all" in path.text
    assert len(crosses) and all(any(strip.contains_point(cross) for strip in strips) for cross in crosses)


def test_a_model_robot_walks_across_its_floor(quadruped_run):
    film = ElementTree.fromstring(sections(quadruped_run)["In motion"].animation)
    floor = [float(shift.split()[0]) for shift in film.find(f".//{SVG}animateTransform").get("values").split(";")]
    assert floor[-1] < floor[0] - 300
    frames = [each.get("values").split(";") for each in film.iter(f"{SVG}animate")]
    assert len(frames) > 8
    points = [abs(int(number)) for each in frames for frame in each for number in re.findall(r"-?\d+", frame)]
    assert max(points) <= 500


def test_an_adaptation_is_shown_trial_by_trial():
    report = sections(STORED / "format-2" / "adapted")
    section = report["The last adaptation"]
    scores = [float(row[-1].replace(",", "")) for row in section.tables[0][1:]]
    assert lines(section)["score"].get_ydata() == pytest.approx(scores, rel=0.01)
    run = STORED / "format-2" / "adapted"
    assert commands(report)[-2:] == [f"gapwalk {command} {run} --target uno" for command in ("adapt", "flash")]


def test_a_users_plant_is_drawn_only_when_its_code_may_run(tmp_path):
    write_example(tmp_path, ROBOT.replace("range(4)", "range(1)") + "\nopen(__file__ + '.ran', 'w').close()\n")
    gapwalk("evolve", tmp_path / "follower.toml", "--schedule", "10sim", "--out", tmp_path / "run")
    (tmp_path / "follower.py.ran").unlink()
    gapwalk("export", tmp_path / "run")
    assert "--run-code" in sections(tmp_path / "run")["In motion"].text
    assert not (tmp_path / "follower.py.ran").exists()
    panel = sections(tmp_path / "run", run_code=True)["Its path"].figure.axes[0]
    [line], [path] = panel.lines[:1], panel.collections
    assert abs(line.get_xydata()).max() == pytest.approx(0.4)
    assert all(0.35 < (x * x + y * y) ** 0.5 < 0.45 for stretch in path.get_segments() for x, y in stretch)

    write_example(tmp_path, ROBOT.replace("range(4)", "range(1)").replace("def pose(", "def no_pose("))
    assert sections(tmp_path / "run", run_code=True)["In motion"].figure.axes[0].get_title("left") == "light_left"


def test_a_subclassed_walkers_verdict_needs_none_of_its_code_and_distrusts_its_counters(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from host.api import Walker\nclass Mine(Walker):\n def fitness(s, c): return 1\n"
    )
    (tmp_path / "e.toml").write_text(
        'schedule = "2sim,1closed_loop"\nrobot = {kind = "mine.py:Mine", robot_ticks = 4}\noptimiser.population = 4'
    )
    gapwalk("evolve", tmp_path / "e.toml", "--out", tmp_path / "run")
    assert next(iter(sections(tmp_path / "run"))) == "It does not work yet, even in simulation."


@pytest.mark.parametrize(("target", "is_advised"), [("uno", True), ("nxt-nxc", False)])
def test_a_robot_that_does_badly_is_told_to_record_only_if_its_board_can(target, is_advised, rover_run):
    best = load_controller(rover_run).origin
    on_robot = best.model_copy(update={"world": "robot", "measure": "counters", "fitness": 10, "scenarios": {}})
    with open_history(rover_run) as history:
        history.fact = lambda name: {"target": target} if name == "hookup" else None
        found = Findings(on_robot, best, False, 9000, Traits.of(Rover), False)
        report = {section.title: section for section in verdict_sections(history, found)}
    assert next(iter(report)) == "It is weak on the robot."
    assert any("--record" in command for command in commands(report)) == is_advised
    assert not any("flash" in command for command in commands(report))


def test_a_recording_is_shown_with_the_controller_that_made_it(tmp_path):
    run = STORED / "format-2" / "adapted"
    for controller in (run, run / "adapted.json"):
        gapwalk("evaluate", controller, "--record", tmp_path / "r.csv")
        points = sections(run, recording=tmp_path / "r.csv")["A recording beside its simulation"].points
        assert "gives the recorded outputs" in points[0]


def test_the_physical_parameters_are_the_emulated_robots():
    [table] = sections(STORED / "release-994df2d" / "adapting")["Physical parameters"].tables
    assert ["motor_lag_s", "0.2", "0 to 0.3"] in [row[:3] for row in table]
    assert "Physical parameters" not in sections(STORED / "release-994df2d" / "looped")


def test_the_gap_has_its_line_its_correlation_and_its_noise():
    pairs = [(1, 2), (2, 1), (3, 4), (4, 3), (5, 6), (5, 8)]  # the last genome was tried twice
    trials = [
        RobotTrial(0, i, score, simulated, True, "x", {}, np.array([simulated]), "counters#0")
        for i, (simulated, score) in enumerate(pairs)
    ]
    [section] = gap_sections(trials, ["counters"])
    assert trial_noise(trials) == pytest.approx(2**0.5)
    assert rank_correlation(*zip(*pairs, strict=True)) == pytest.approx(spearmanr(pairs)[0])
    assert rank_correlation([1, 2], [3, 3]) is None
    assert "0.667 more" in section.points[0]
    x, y = lines(section)["equality"].get_data()
    assert list(x) == list(y)
    [typed] = gap_sections([trial._replace(scale="typed#0") for trial in trials], ["counters"])
    assert "equality" not in lines(typed)


def test_a_study_has_one_line_for_each_condition_at_its_runs_mean():
    summary = summarise(StudyFolder.open(STORED / "format-2" / "study"))
    [section] = [each for each in of_study(summary) if each.title == "Fitness by generation"]
    firsts = [[result.curve[0].top[0] for result in by_seed.values()] for by_seed in summary.results.values()]
    assert [line.get_ydata()[0] for line in section.figure.axes[0].lines] == [sum(each) / 2 for each in firsts]


def test_a_report_never_replaces_another_kind_of_file(rover_run):
    assert ".html" in gapwalk("report", rover_run, "--out", rover_run / "best.json", expect=2).stderr
