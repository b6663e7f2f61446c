"""The expressions and numbers that the Java templates print."""

from collections.abc import Iterable
from itertools import groupby

from host.network.description import Network, Synapse, Term


def products(terms: Iterable[Term]) -> list[str]:
    """The terms of a sum, written out. TinyVM runs that about twice as fast as a loop over tables, in less memory."""
    return [_product(term) for term in terms] or ["0"]


def _product(term: Term) -> str:
    product = f"p[{term.weight}] * s[{term.source}] >> 16"
    if isinstance(term, Synapse) and term.gate is not None:
        return f"(open[{term.gate}] ? {product} : 0)"
    return f"({product})"


def range_runs(network: Network) -> list[tuple[int, int, int]]:
    """For each run of parameters with one range: the index after its last, its low and its high."""
    runs, end = [], 0
    for (low, high), run in groupby(network.parameters, lambda parameter: (parameter.low, parameter.high)):
        end += len(list(run))
        runs.append((end, low, high))
    return runs
