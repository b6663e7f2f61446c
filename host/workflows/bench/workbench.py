"""One run and its robot on the bench. Each step is a job that calls a workflow, and jobs take turns at the board."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, nullcontext
from dataclasses import replace
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from host.boards.board import is_emulated
from host.boards.emulation.robot import rewiring
from host.codegen.c import has_c_runner
from host.codegen.firmware import Firmware, generate
from host.evolution.result import describe
from host.experiments.experiment import load_experiment
from host.hardware.target import load_target
from host.operator.base import Operator, Silent
from host.operator.events import Notice
from host.robots.calls import variant_of
from host.robots.catalog import load_robot
from host.robots.model.robot import ModelRobot
from host.runs.board import RunBoard
from host.runs.calibrations import ChosenCalibration, choose_calibration, offer_calibration
from host.runs.controllers import load_controller
from host.runs.history import open_history
from host.simulation.scales import CAMERA
from host.support.errors import BadInput, GapwalkError
from host.support.usercode import explain_user_error
from host.trials.board_settings import BoardSettings
from host.workflows import adaptation, driving, flashing
from host.workflows.bench.attendant import Attendant, Cancelled
from host.workflows.bench.calibrating import Calibrating
from host.workflows.bench.demo import Demo
from host.workflows.bench.steering import Steering
from host.workflows.bench.wiring import Wire, wires_of
from host.workflows.calibration import open_calibrator
from host.workflows.doctor import Check, diagnose
from host.workflows.evolution import dated_folder, is_experiment, run_experiment

if TYPE_CHECKING:
    from host.camera.viewfinder import Viewfinder

_log = logging.getLogger(__name__)
_FEW_STEPS_SECONDS = 2


class Step(StrEnum):
    CONNECT = "Connect"
    CALIBRATE = "Calibrate"
    CAMERA = "Camera"
    ADAPT = "Adapt"
    DRIVE = "Drive"


class Workbench:
    """A front reads its fields from any thread. A method that starts a job returns at once, and ends the last job."""

    def __init__(self, run: Path, given: BoardSettings, measure: str | None, trials: int) -> None:
        with open_history(run) as history:
            self.board = RunBoard(given, history)
        self.run, self._measure, self.trials = run, measure, trials
        self.experiment = load_experiment(run).with_measure(measure)
        self.robot, self.target = load_robot(self.experiment.robot), load_target(self._target_name)
        self.design = self.robot.design if isinstance(self.robot, ModelRobot) else None
        self.attendant = Attendant()
        if (
            self.board.rehearsal
            and given.calibration
            and (real := self._calibration()).path
            and not real.or_defaults.emulated
        ):
            raise BadInput(f"{real.path} is your robot's, and a rehearsal must not change it. Leave --calibration out.")
        firmware = self._firmware()
        self.is_drivable = firmware.controller.body.is_drivable and has_c_runner(self.target)
        self.demo = self._new_demo(firmware)
        self.steering = Steering(self.attendant)
        self.calibrating: Calibrating | None = None
        self.viewfinder: Viewfinder | None = None
        self.checks: list[Check] = []
        self.done: set[Step] = set()
        self.results: dict[Step, str] = {}
        self.job: Step | None = None  # the step whose job is running or about to
        self._job_moves = False
        self._jobs, self._newest_job = ThreadPoolExecutor(1, "bench"), object()

    @property
    def steps(self) -> list[Step]:
        """The steps that apply to this robot. If it cannot be driven, the last only leaves the controller on it."""
        can_adapt = variant_of(self.robot, np.random.default_rng(0)) is not None
        lacking = {Step.CAMERA: self.experiment.trials.measure != CAMERA, Step.ADAPT: not can_adapt}
        return [step for step in Step if not lacking.get(step)]

    @property
    def wires(self) -> list[Wire]:
        try:
            return wires_of(self._firmware())
        except GapwalkError as error:  # the calibration may have been edited since the bench was opened
            self.attendant.problem = str(error)
            return []

    @property
    def may_be_moving(self) -> bool:
        """Whether the job is one that moves the robot."""
        return self.job is not None and self._job_moves

    def check(self) -> None:
        """Find what `doctor` finds."""

        def job() -> None:
            settings = self.board.settings
            self.checks = diagnose(self._target_name, settings.port, self.run, settings.calibration, Operator())

        self._start(Step.CONNECT, job, moves=False)

    def flash(self, step: Step) -> None:
        """Put the run's current controller on the board."""

        def job() -> None:
            settings = self.board.settings
            done = flashing.flash(
                self.run, self._target_name, settings.port, calibration=settings.calibration, operator=self.attendant
            )
            self.results[step] = f"{done.board} has the controller. {done.how_to_start}"
            self.done |= {Step.CONNECT, step}

        self._start(step, job, moves=False)

    def calibrate(self) -> None:
        def job() -> None:
            settings, (found, path) = self.board.settings, self._calibration()
            is_own = found is not None and found.emulated == self.board.rehearsal  # a rehearsal has a file of its own
            out, earlier = path if is_own else None, self.calibrating
            with open_calibrator(self.run, self._target_name, settings.port, out, self.attendant) as calibrator:
                self._outdate(Step.DRIVE)
                calibrator.save()
                self.board.settings = replace(settings, calibration=calibrator.path.resolve())
                offer_calibration(self.run, calibrator.path, calibrator.emulated, self.attendant)
                with calibrator.widened():
                    self.calibrating = Calibrating(calibrator, self.attendant, self.design is not None, earlier)
                    self.calibrating.serve()

        self._start(Step.CALIBRATE, job)

    def switch_camera(self, on: bool) -> None:
        if finder := self.viewfinder:
            self.done |= {Step.CAMERA} if finder.view.is_good else set()
            self.viewfinder = None
            finder.close()
            self._jobs.submit(finder.join)  # so that the next job finds the camera free
        try:
            self.viewfinder = self._new_viewfinder() if on else None
        except GapwalkError as error:
            self.attendant.problem = str(error)

    def take_a_few_steps(self) -> None:
        self._drive(Step.CAMERA, lambda robot: self.steering.walk(robot, _FEW_STEPS_SECONDS))

    def adapt(self) -> None:
        def job() -> None:
            self._outdate(Step.ADAPT, Step.DRIVE)
            adapted = adaptation.adapt(
                self.run,
                self.trials,
                board_settings=self.board.settings,
                measure=self._measure,
                operator=self.attendant,
            )
            origin = adapted.controller.origin
            assert origin is not None
            saved = f"The chosen controller scored {origin.fitness:.3g}{' (emulated)' * origin.emulated}."
            self.results[Step.ADAPT] = "\n".join([f"{saved} It is saved as {adapted.path}.", *describe(origin)])
            self.done.add(Step.ADAPT)

        self._start(Step.ADAPT, job)

    def drive(self) -> None:
        self._drive(Step.DRIVE, self.steering.serve)

    def leave(self, step: Step) -> None:
        """Let nothing move while its step is out of view. An adaptation waits, and its simulation goes on."""
        self.switch_camera(False)
        if self.job is None:
            self.attendant.problem = ""
        elif self.job is Step.ADAPT:
            self.attendant.halt()
        elif self.job is step and self.may_be_moving:
            self.end_job()

    def is_done(self, step: Step) -> bool:
        if step is Step.CALIBRATE:
            return bool(self.calibrating and self.calibrating.is_done)
        return step in self.done or bool(step is Step.CAMERA and self.viewfinder and self.viewfinder.view.is_good)

    def label(self, part: str) -> str:
        """Name a joint by its leg."""
        label = self.design.labels.get(part, part) if self.design else part
        return label if part in (label, label.replace(" ", "_")) else f"{label} ({part})"

    def end_job(self) -> None:
        self._newest_job, self.job = object(), None

    def close(self) -> None:
        """End the job, and wait until the robot has stopped."""
        self.end_job()
        self.switch_camera(False)
        self._jobs.shutdown()

    @property
    def _target_name(self) -> str:
        return str(self.board.settings.target)

    def _outdate(self, *steps: Step) -> None:
        self.done -= set(steps)
        self.results = {step: text for step, text in self.results.items() if step not in steps}

    def _calibration(self) -> ChosenCalibration:
        return choose_calibration(self.board.settings, self.robot.body, self.target, Silent(), self.run)

    def _firmware(self) -> Firmware:
        controller = load_controller(self.run, rehearsal=self.board.rehearsal)
        return generate(controller, self.target, self._calibration().calibration)

    def _new_viewfinder(self) -> "Viewfinder":
        from host.camera.viewfinder import Viewfinder, emulated_frames, live_frames  # they need OpenCV

        settings, demo = self.board.settings.camera_settings, self.demo
        if not is_emulated(self.board.settings.port):
            return Viewfinder(partial(live_frames, settings))
        view_m = self.robot.camera_view_m
        return Viewfinder(partial(emulated_frames, settings, view_m, lambda: demo.pose if demo else (0, 0, 0)))

    def _new_demo(self, firmware: Firmware) -> Demo | None:
        if self.design is None or not is_emulated(self.board.settings.port):
            return None
        flaws = self.design.checked(self.design.settings.emulated)
        if dead := ", ".join(map(self.label, [*flaws.limp, *flaws.stuck_deg])):
            self.attendant.tell(Notice(f"As its experiment asks, the emulated robot limps with a dead {dead}."))
        return Demo(firmware.devices, self.experiment.seed)

    def _drive(self, step: Step, serve: Callable[[driving.DrivenRobot], None]) -> None:
        def job() -> None:
            settings = self.board.settings
            with driving.connect(
                self.run, self._target_name, settings.port, calibration=settings.calibration, operator=self.attendant
            ) as robot:
                serve(robot)

        self._start(step, job)

    def _start(self, step: Step, job: Callable[[], None], *, moves: bool = True) -> None:
        self._newest_job, self.job, self._job_moves = (ticket := object()), step, moves
        self.attendant.go_on()
        self._jobs.submit(self._work, job, ticket)

    def _work(self, job: Callable[[], None], ticket: object) -> None:
        attendant = self.attendant
        attendant.is_cancelled, attendant.problem = lambda: self._newest_job is not ticket, ""
        try:
            attendant.check_cancelled()
            with rewiring(self.demo.rewire) if self.demo else nullcontext():
                job()
        except Cancelled:
            pass
        except (GapwalkError, OSError) as error:
            attendant.problem = str(error)
        except Exception as error:
            attendant.problem = str(explain_user_error(error) or f"gapwalk has failed, with {error!r}.")
            _log.error("%s", attendant.problem, exc_info=True)
        finally:
            attendant.trial = attendant.question = None
            if self._newest_job is ticket:
                self.job = None


@contextmanager
def open_bench(
    run: Path, board_settings: BoardSettings, measure: str | None, trials: int, operator: Operator
) -> Iterator[Workbench]:
    """Yield the run's bench. A preset or an experiment file in place of the run's folder is evolved first."""
    adaptation.check_trials(trials)
    if is_experiment(run):
        RunBoard(board_settings)  # which refuses a wrong target before the wait
        experiment, run = load_experiment(run).with_measure(measure), dated_folder(run)
        operator.tell(Notice(f"Evolving into {run} first. Name that folder next time."))
        run_experiment(experiment, run, board_settings=board_settings, operator=operator)
    with closing(Workbench(run, board_settings, measure, trials)) as bench:
        bench.check()
        yield bench
