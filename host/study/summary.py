"""What a study found, from whatever runs it has so far."""

from dataclasses import dataclass
from typing import Any

from host.study import statistics
from host.study.curve import world_label
from host.study.folder import StudyFolder, StudyPlan
from host.study.replicate import Result
from host.study.statistics import Difference, Estimate


@dataclass(frozen=True)
class Comparison:
    """One condition against another, with its p value after Holm's adjustment."""

    condition: str
    against: str
    difference: Difference
    adjusted_p: float


@dataclass(frozen=True)
class Finding:
    """What a study found for one metric: each run's value, each condition's mean, and the comparisons."""

    name: str
    world: str
    emulated: bool
    is_yes_no: bool
    values: dict[str, dict[int, float]]  # by condition and seed
    estimates: dict[str, Estimate]
    comparisons: list[Comparison]

    @property
    def title(self) -> str:
        return f"{self.name} [{world_label(self.world, self.emulated)}]"

    @property
    def methods(self) -> tuple[str, str]:
        """The names of the effect size and the test."""
        return ("Cohen's h", "McNemar") if self.is_yes_no else ("Hedges' g", "paired t")


@dataclass(frozen=True)
class Summary:
    plan: StudyPlan
    results: dict[str, dict[int, Result]]
    findings: list[Finding]
    failures: list[tuple[str, int, str]]  # condition, seed, cause
    notes: list[str]

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.plan.name,
            "measures": {finding.name: _finding_as_json(finding) for finding in self.findings},
            "failures": [dict(zip(("condition", "seed", "cause"), each, strict=True)) for each in self.failures],
            "notes": self.notes,
        }


def summarise(folder: StudyFolder) -> Summary:
    plan = folder.plan
    results = {name: folder.results(name) for name in plan.conditions}
    failures = [(name, seed, cause) for name in plan.conditions for seed, cause in folder.failures(name).items()]
    finished = [result for by_seed in results.values() for result in by_seed.values()]
    notes, planned = list(plan.notes), len(plan.seeds) * len(plan.conditions)
    if len(finished) < planned:
        notes.append(f"Only {len(finished)} of {planned} runs have a result. `gapwalk study` tries the rest again.")
    if any(result.versions != finished[0].versions for result in finished):
        notes.append("The runs were not all made with the same versions of gapwalk and its libraries.")
    if any(segment.emulated for result in finished for segment in result.curve):
        notes.append("The robot was emulated.")
    return Summary(plan, results, [_finding(name, plan, results) for name in plan.measures], failures, notes)


def _finding(name: str, plan: StudyPlan, results: dict[str, dict[int, Result]]) -> Finding:
    measure = plan.measures[name]
    values = {
        condition: {seed: value for seed, result in by_seed.items() if (value := result.values[name]) is not None}
        for condition, by_seed in results.items()
    }
    estimates = {
        condition: statistics.estimate(list(by_seed.values()), measure.is_yes_no)
        for condition, by_seed in values.items()
    }
    differences = {
        (a, b): found
        for a, b in plan.pairs
        if (found := statistics.difference(values[a], values[b], measure.is_yes_no))
    }
    adjusted = statistics.holm([found.p for found in differences.values()])
    comparisons = [Comparison(a, b, found, p) for ((a, b), found), p in zip(differences.items(), adjusted, strict=True)]
    emulated = measure.world in plan.emulated_worlds
    return Finding(name, measure.world, emulated, measure.is_yes_no, values, estimates, comparisons)


def _finding_as_json(finding: Finding) -> dict[str, Any]:
    return {
        "world": finding.world,
        "emulated": finding.emulated,
        **dict(zip(("effect_size", "test"), finding.methods, strict=True)),
        "conditions": {
            name: estimate._asdict() | {"by_seed": finding.values[name]} for name, estimate in finding.estimates.items()
        },
        "comparisons": [
            {"condition": each.condition, "against": each.against, "adjusted_p": each.adjusted_p}
            | each.difference._asdict()
            for each in finding.comparisons
        ],
    }
