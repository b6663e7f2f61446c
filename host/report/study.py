"""What a report says about a study."""

from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure

from host.report import curves
from host.report.sections import Section, as_toml, versions_section
from host.study.curve import TOP
from host.study.summary import Finding, Summary
from host.study.tables import tables
from host.support.plotting import BLUE, ORANGE, new_figure

_CLEAR_P = 0.05
_MOST_DOTS = 100  # of one condition


def of_study(summary: Summary) -> Iterator[Section]:
    """Yield the sections of a study's report."""
    yield _opening(summary)
    if summary.failures:
        rows = [[name, str(seed), cause] for name, seed, cause in summary.failures]
        yield Section("Failed runs", tables=[[["condition", "seed", "cause"], *rows]])
    for finding in summary.findings:
        yield Section(finding.title, tables=tables(finding), figure=None if finding.is_yes_no else _runs(finding))
    by_condition = {name: [result.curve for result in by_seed.values()] for name, by_seed in summary.results.items()}
    if any(by_condition.values()):
        text = (
            f"Each line is a condition's mean, over its runs, of the {TOP} best in a generation. Its band is two "
            "standard errors to either side. An axis counts only the generations in its own world."
        )
        yield Section("Fitness by generation", text, figure=curves.study_figure(by_condition))
    for name, condition in summary.plan.conditions.items():
        yield Section(
            f"Condition: {name}", f"Schedule: {condition.experiment.schedule}", listing=as_toml(condition.experiment)
        )
    results = [result for by_seed in summary.results.values() for result in by_seed.values()]
    for versions in dict.fromkeys(tuple(result.versions.items()) for result in results):
        yield versions_section(dict(versions))


def _opening(summary: Summary) -> Section:
    comparisons = [(finding, each) for finding in summary.findings for each in finding.comparisons]
    clear = [
        f"{finding.title}: “{each.condition}” is {'above' if each.difference.mean > 0 else 'below'} “{each.against}”."
        for finding, each in comparisons
        if each.adjusted_p < _CLEAR_P
    ]
    headline = f"{len(clear)} of {len(comparisons)} comparisons show a clear difference."
    text = f"Each condition was run with {len(summary.plan.seeds)} seeds."
    if not comparisons:
        return Section("There is nothing to compare.", text, summary.notes, tone="unsure")
    text += f" Clear means p under {_CLEAR_P} after Holm's adjustment. An unclear difference may need more seeds."
    return Section(headline, text, [*clear, *summary.notes], tone="unsure")


def _runs(finding: Finding) -> Figure:
    """Plot a dot for each run, and each condition's mean with its interval."""
    values = finding.values
    figure = new_figure(0.7 + 0.45 * len(values))
    panel = figure.subplots()
    for row, (name, by_seed) in enumerate(values.items()):
        dots = list(by_seed.values())[:_MOST_DOTS]
        panel.scatter(dots, row + np.linspace(-0.25, 0.25, len(dots)), s=12, color=BLUE, alpha=0.6, linewidths=0)
        estimate = finding.estimates[name]
        if estimate.interval and estimate.mean is not None:
            panel.plot(estimate.interval, [row, row], color=ORANGE, linewidth=3)
            panel.plot([estimate.mean], [row], "o", color=ORANGE)
    panel.set_yticks(range(len(values)), [name[:24] for name in values])
    panel.set(xlabel=finding.title, ylim=(len(values) - 0.5, -0.5))
    return figure
