"""Starting and continuing a study. All that can be checked is checked before the first run."""

from contextlib import closing
from pathlib import Path

import numpy as np

from host.evolution.optimisers import build_optimiser
from host.evolution.preparation import cores_to_use, prepare_robot
from host.experiments.experiment import Experiment
from host.experiments.optimiser_settings import chosen_settings
from host.hardware.target import load_target
from host.migrations import hashes
from host.operator.base import Operator
from host.operator.events import Notice
from host.robots.calls import decode
from host.robots.robot import Robot
from host.robots.worlds import check_world, data_hashes, world_names, world_of
from host.runs.store import locked
from host.simulation.world import ROBOT
from host.study.cluster import run_on_cluster
from host.study.design import StudyFile, load_study
from host.study.folder import LOCK, Condition, StudyFolder, StudyPlan, is_study, require_usable
from host.study.local import run_locally
from host.study.replicate import Job, needs_by_world, read_values, user_sources
from host.study.summary import Summary, summarise
from host.study.tables import as_csv
from host.support.errors import BadInput
from host.support.files import write_text
from host.support.hashing import stable_hash, without_defaults
from host.support.names import slug


def run_study(source: str, out: Path, workers: int | None, scheduler: str | None, operator: Operator) -> Summary:
    """Do each of the study's runs for which `out` has no result yet, write runs.csv, and return what they show."""
    if scheduler and workers:
        raise BadInput("--workers counts local processes, and a cluster has its own. Give it or --scheduler.")
    try:
        summary = summarise(_run_missing(source, out, workers, scheduler, operator))
    except KeyboardInterrupt:
        operator.tell(Notice("Interrupted. Finished runs are kept; run the same command to go on."))
        raise
    write_text(out / "runs.csv", as_csv(summary))
    return summary


def _run_missing(source: str, out: Path, workers: int | None, scheduler: str | None, operator: Operator) -> StudyFolder:
    require_usable(out)
    study, experiments = load_study(source)
    plan, data = _plan(study, experiments, out)
    folder = StudyFolder(out, plan)
    out.mkdir(parents=True, exist_ok=True)
    with locked(out / LOCK):
        _tell_changes(folder, operator)
        folder.save_plan()
        done = {name: folder.results(name).keys() for name in experiments}
        sources = {name: user_sources(experiment) for name, experiment in experiments.items()}
        # Seed by seed, so that an unfinished study is balanced.
        jobs = [
            Job(
                name,
                experiment.model_copy(update={"seed": seed}),
                study.measures,
                study.target,
                sources[name],
                study.varied_bodies,
                study.adapting(name),
                data[name],
            )
            for seed in study.seeds
            for name, experiment in experiments.items()
            if seed not in done[name]
        ]
        if not jobs:
            return folder
        total = len(study.seeds) * len(experiments)
        outcomes = run_on_cluster(jobs, scheduler, operator) if scheduler else run_locally(jobs, cores_to_use(workers))
        with closing(outcomes), operator.progress("Runs") as report:
            report(total - len(jobs), total)
            for count, (job, outcome) in enumerate(outcomes, total - len(jobs) + 1):
                folder.save(job.condition, job.experiment.seed, outcome)
                if isinstance(outcome, str):
                    operator.tell(Notice(f"{job.condition}, seed {job.experiment.seed}, failed: {outcome}"))
                report(count, total)
    return folder


def _tell_changes(folder: StudyFolder, operator: Operator) -> None:
    before = StudyFolder.open(folder.path).plan.conditions if is_study(folder.path) else {}
    for name, condition in folder.plan.conditions.items():
        if name in before and before[name].folder != condition.folder:
            text = f"The settings, measures, Python or data of {name!r} have changed, so its earlier runs do not count."
            operator.tell(Notice(f"{text} They stay in {folder.path / before[name].folder}."))


def _plan(
    study: StudyFile, experiments: dict[str, Experiment], out: Path
) -> tuple[StudyPlan, dict[str, tuple[str, ...]]]:
    """Check every condition with a dry run. Return the study's plan, and the hashes of each robot's data files."""
    if study.target:
        load_target(study.target)
    conditions, data, budgets, emulated, checked = {}, {}, {}, {ROBOT}, set()
    for name, experiment in experiments.items():
        try:
            robot = prepare_robot(experiment)
            _check_worlds(study, experiment, robot)
            if (study.varied_bodies or study.adapting(name)) and robot.flaws_table is None:
                raise BadInput("varied_bodies and adapt need a built-in robot, whose stand-in evolution never sees.")
            genomes = build_optimiser(experiment.optimiser, robot.genes, np.random.default_rng(0)).ask()
            if experiment.robot["kind"] not in checked:
                for world, needs in needs_by_world(study.measures).items():
                    read_values(world_of(robot, world), decode(robot, genomes[:1]), 0, needs)
        except BadInput as error:
            raise BadInput(f"Condition {name!r}: {error}") from error
        checked.add(experiment.robot["kind"])
        emulated.update(each.world for each in study.measures.values() if _stands_in(robot, each.world))
        adapting, data[name] = study.adapting(name), tuple(data_hashes(robot))
        budgets[name] = _robot_trials(experiment, robot, len(genomes)) + (adapting.trials if adapting else 0)
        conditions[name] = Condition(experiment=experiment, folder=_folder_name(name, experiment, robot, study, out))
    plan = StudyPlan(
        name=study.name,
        seeds=study.seeds,
        conditions=conditions,
        measures=study.measures,
        pairs=study.pairs,
        emulated_worlds=tuple(sorted(emulated)),
        notes=_budget_notes(budgets),
    )
    return plan, data


def _check_worlds(study: StudyFile, experiment: Experiment, robot: Robot) -> None:
    for name, measure in study.measures.items():
        known = (*world_names(robot), ROBOT) if measure.last_generations else world_names(robot)
        if measure.world not in known:
            raise BadInput(f"measure {name!r} names the world {measure.world!r}. Choose one of {', '.join(known)}.")
        check_world(robot, measure.world)
    if experiment.plan.count(lambda world: world == ROBOT):
        if study.target is None:
            raise BadInput('it has robot generations. Name the board to emulate, like target = "mega2560".')
        if experiment.trials.pause or experiment.trials.measure == "typed":
            raise BadInput("its trials wait for an operator, and a study has none. Change its [trials].")


def _robot_trials(experiment: Experiment, robot: Robot, population: int) -> int:
    on_robot = experiment.plan.count(lambda world: world == ROBOT)
    standing_in = experiment.plan.count(lambda world: _stands_in(robot, world))
    last = experiment.plan.epochs[-1].world
    fresh = experiment.trials.fresh if last == ROBOT or _stands_in(robot, last) else 0
    return on_robot * min(experiment.trials.best or population, population) + standing_in * population + fresh


def _stands_in(robot: Robot, world: str) -> bool:
    """Whether this is a simulated world that stands in for the robot."""
    return world != ROBOT and world_of(robot, world).emulated


def _budget_notes(budgets: dict[str, int]) -> tuple[str, ...]:
    if len(set(budgets.values())) == 1:
        return ()
    listed = ", ".join(f"{name} {trials:,}" for name, trials in budgets.items())
    return (
        f"The robot budgets are unequal (trials a run: {listed}). "
        "A difference between two unequal conditions may come from the budget alone.",
    )


def _folder_name(name: str, experiment: Experiment, robot: Robot, study: StudyFile, out: Path) -> str:
    """Name a condition's folder after all that decides its results, so that an edited condition starts afresh."""
    settings = experiment.model_dump(exclude={"name": True, "seed": True, "trials": {"record"}}, exclude_defaults=True)
    settings["optimiser"] = chosen_settings(experiment.optimiser)
    settings.setdefault("trials", {})
    if experiment.search.tries == 1:
        settings.pop("search", None)
    code = []
    for (table, key), files in user_sources(experiment).items():
        # A user's file counts by what it holds, so that the study can be moved.
        settings[table][key] = settings[table][key].rpartition(":")[2]
        code.append((table, key, files if len(files) > 1 else next(iter(files.values()))))
    adapting = study.adapting(name)
    meaning = {
        "name": name,
        "experiment": settings,
        "code": code,
        "data": data_hashes(robot),
        "metrics": {label: without_defaults(metric) for label, metric in study.measures.items()},
        "target": study.target and Path(study.target).name,
        "varied_bodies": study.varied_bodies,
        "adapt": adapting and without_defaults(adapting),
    }
    start = slug(name)[:40] or "condition"
    inherited = f"{start}-{hashes.condition(meaning, experiment.optimiser, without_defaults(robot.body))}"
    return inherited if (out / inherited).is_dir() else f"{start}-{stable_hash(meaning, 8)}"
