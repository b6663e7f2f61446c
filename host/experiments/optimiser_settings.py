"""The experiment's [optimiser] table."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from host.support.errors import BadInput
from host.support.files import Model, validate
from host.support.hashing import without_defaults
from host.support.usercode import is_reference

MAX_POPULATION = 100_000


class OptimiserSettings(Model):
    """The [optimiser] table of a built-in optimiser. Each kind has a subclass."""

    kind: str
    population: int = Field(default=100, ge=2, le=MAX_POPULATION)


class TournamentSettings(OptimiserSettings):
    kind: Literal["tournament"] = "tournament"
    mutation_rate: float = Field(default=0.02, ge=0, le=1)
    mutation_sd: float = Field(default=18, ge=0, le=1e6)
    elites: int = Field(default=1, ge=0)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.elites >= self.population:
            raise ValueError(f"elites ({self.elites}) must be fewer than the population ({self.population})")
        return self


class TruncationSettings(OptimiserSettings):
    kind: Literal["truncation"] = "truncation"
    population: int = Field(default=20, ge=2, le=MAX_POPULATION)
    survivors: int = Field(default=10, ge=1)
    mutation_rate: float = Field(default=0.05, ge=0, le=1)
    mutation_sd: float = Field(default=0.3, ge=0, le=1e6)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.survivors >= self.population:
            raise ValueError(f"survivors ({self.survivors}) must be fewer than the population ({self.population})")
        return self


class CmaesSettings(OptimiserSettings):
    kind: Literal["cmaes"] = "cmaes"
    population: int = Field(default=100, ge=4, le=MAX_POPULATION)
    sigma: float = Field(default=0.2, gt=0, le=10)  # the first step size, as a share of the genes' range


KINDS: dict[str, type[OptimiserSettings]] = {
    "tournament": TournamentSettings,
    "truncation": TruncationSettings,
    "cmaes": CmaesSettings,
}


def complete_settings(table: Mapping[str, Any], source: object) -> dict[str, Any]:
    """Validate the table and fill in its defaults, so that a stored run does not depend on them."""
    if is_reference(table.get("kind")):
        return dict(table)
    settings = settings_of(table, source).model_dump()
    return {"kind": settings.pop("kind"), **settings}


def chosen_settings(table: Mapping[str, Any]) -> dict[str, Any]:
    """Return a complete table without the keys that have their defaults, for hashing."""
    if is_reference(table["kind"]):
        return dict(table)
    return {"kind": table["kind"], **without_defaults(settings_of(table, "The experiment"))}


def settings_of(table: Mapping[str, Any], source: object) -> OptimiserSettings:
    kind = table.get("kind", "tournament")
    if not isinstance(kind, str) or kind not in KINDS:
        raise BadInput(
            f"{source}: optimiser.kind = {kind!r} names no optimiser. Choose one of {', '.join(KINDS)}, "
            "or your own as 'file.py:Class'."
        )
    return validate(KINDS[kind], table, source, within="optimiser")
