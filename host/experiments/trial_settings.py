"""The experiment's [trials] table: how generations on the robot are run."""

from typing import Self

from pydantic import Field, field_validator, model_validator

from host.simulation.scales import CAMERA, COUNTERS, TYPED
from host.support.files import Model
from host.support.usercode import is_reference


class TrialSettings(Model):
    best: int | None = Field(default=None, ge=1)  # how many of the population are tried; None: all
    pause: bool = False  # wait for the operator before each trial
    rest_seconds: int = Field(default=0, ge=0, le=240)  # between trials
    untethered: bool = False  # load all that the board has room for, and let it run them alone
    measure: str | None = None  # TYPED, CAMERA or "file.py:function"; None: the fitness comes from the counters
    fresh: int = Field(default=3, ge=0, le=100)  # trials that score the winner, once it is chosen
    attempts: int = Field(default=3, ge=1, le=100)  # of a trial that keeps being voided
    patience_seconds: float = Field(default=600, ge=0, le=86_400)  # for a robot that is unplugged or out of sight
    emulated_physics: bool = False  # an emulated board drives the physics model
    record: bool = False  # keep each trial's recording in the run

    @field_validator("measure")
    @classmethod
    def _check_measure(cls, measure: str | None) -> str | None:
        if measure not in (None, COUNTERS, TYPED, CAMERA) and not is_reference(measure):
            raise ValueError(f'choose {COUNTERS}, {TYPED}, {CAMERA}, or a function as "file.py:name"')
        return None if measure == COUNTERS else measure

    @model_validator(mode="after")
    def _check_tether(self) -> Self:
        if self.untethered and (self.measure or self.record):
            key = "measure" if self.measure else "record"
            raise ValueError(f"{key} needs one trial at a time, so untethered must be false")
        return self
