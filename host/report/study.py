"""What a report says about a study."""

from collections.abc import Iterator

from host.report import plots
from host.report.sections import Section, as_toml, versions_section
from host.study.summary import Summary
from host.study.tables import tables


def of_study(summary: Summary) -> Iterator[Section]:
    """Yield the sections of a study's report."""
    for note in summary.notes:
        yield Section("Note", note)
    if summary.failures:
        rows = [[name, str(seed), cause] for name, seed, cause in summary.failures]
        yield Section("Failed runs", tables=[[["condition", "seed", "cause"], *rows]])
    for finding in summary.findings:
        yield Section(finding.title, tables=tables(finding), figure=None if finding.is_yes_no else plots.runs(finding))
    for name, condition in summary.plan.conditions.items():
        curves = [result.curve for result in summary.results[name].values()]
        text = "Each line is one run's mean of its ten best. Robot epochs are shaded."
        figure = plots.fitness(curves) if curves else None
        yield Section(f"Condition: {name}", text, figure=figure, listing=as_toml(condition.experiment))
    results = [result for by_seed in summary.results.values() for result in by_seed.values()]
    for versions in dict.fromkeys(tuple(result.versions.items()) for result in results):
        yield versions_section(dict(versions))
