"""The experiment's [trials] table: how generations on the robot are run."""

from typing import Self

from pydantic import Field, model_validator

from host.files import Model
from host.usercode import is_reference

TYPED = "typed"


class TrialSettings(Model):
    best: int | None = Field(default=None, ge=1)  # how many of the population are tried; None: all
    pause: bool = False  # wait for the operator before each trial
    rest_seconds: int = Field(default=0, ge=0, le=240)  # between trials
    untethered: bool = False  # load all that the board has room for, and let it run them alone
    measure: str | None = None  # TYPED, or "file.py:function"; None: the fitness comes from the counters
    attempts: int = Field(default=3, ge=1, le=100)  # of a trial that keeps being voided
    patience_seconds: float = Field(default=600, ge=0, le=86_400)  # for a robot that is unplugged or out of sight
    emulated_physics: bool = False  # an emulated board drives the physics model

    @model_validator(mode="after")
    def _check_measure(self) -> Self:
        if self.measure not in (None, TYPED) and not is_reference(self.measure):
            raise ValueError(f'measure must be "{TYPED}" or a function, as "file.py:name"')
        if self.measure and self.untethered:
            raise ValueError("measure needs one trial at a time, so untethered must be false")
        return self
