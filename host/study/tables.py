"""A summary as tables of text, for the terminal and the report, and its runs as CSV."""

import csv
import io

from host.runs.export import as_cell
from host.study.statistics import Estimate, Interval
from host.study.summary import Finding, Summary

TextTable = list[list[str]]  # the first row is the header


def tables(finding: Finding) -> list[TextTable]:
    """Lay a finding out as a table of means and, if there are comparisons, a table of differences."""
    means = [["condition", "runs", "yes" if finding.is_yes_no else "mean", "95% interval"]]
    for name, estimate in finding.estimates.items():
        means.append([name, str(estimate.runs), _mean(estimate, finding), _interval(estimate.interval, finding)])
    effect, test = finding.methods
    differences = [["comparison", "difference", "95% interval", effect, f"p, {test}", "p, Holm"]]
    for each in finding.comparisons:
        found = each.difference
        differences.append(
            [
                f"{each.condition} - {each.against}",
                _number(found.mean, finding),
                _interval(found.interval, finding),
                "-" if found.effect is None else f"{found.effect:.2f}",
                f"{found.p:.2g}",
                f"{each.adjusted_p:.2g}",
            ]
        )
    return [means, differences] if finding.comparisons else [means]


def as_text(summary: Summary) -> str:
    parts = [summary.plan.name]
    for finding in summary.findings:
        parts += [finding.title, *map(_aligned, tables(finding))]
    parts += [f"Failed: {name}, seed {seed}: {cause}" for name, seed, cause in summary.failures]
    parts += [f"Note: {note}" for note in summary.notes]
    return "\n\n".join(parts)


def as_csv(summary: Summary) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["condition", "seed", *(as_cell(finding.title) for finding in summary.findings)])
    for name, by_seed in summary.results.items():
        for seed, result in by_seed.items():
            writer.writerow([as_cell(name), seed, *(result.values[finding.name] for finding in summary.findings)])
    return text.getvalue()


def _number(value: float, finding: Finding) -> str:
    if finding.is_yes_no:
        return f"{value:.0%}"
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _mean(estimate: Estimate, finding: Finding) -> str:
    if estimate.mean is None:
        return "-"
    number = _number(estimate.mean, finding)
    return f"{round(estimate.mean * estimate.runs)} ({number})" if finding.is_yes_no else number


def _interval(interval: Interval, finding: Finding) -> str:
    return " to ".join(_number(end, finding) for end in interval) if interval else "-"


def _aligned(table: TextTable) -> str:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join(f"  {'  '.join(map(str.ljust, row, widths))}".rstrip() for row in table)
