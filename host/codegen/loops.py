"""Rolling a network's flat lists back into loops, which is what makes its step small and fast on an 8-bit chip.

The work for each gate and neuron is a list of statements. Those whose statements differ only in their indices share a
loop, where each index is a constant, a multiple of the loop's counter, or read from a table.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from host.network.description import Network

COUNTER = "i"
MOST_TERMS_UNROLLED = 6
_FEWEST_ITERATIONS_UNROLLED = 8


@dataclass(frozen=True)
class Statement:
    """One piece of the work for a gate or a neuron, with the array indices that it uses."""

    kind: str  # the template has a form for each
    indices: dict[str, int] = field(default_factory=dict)
    count: int = 1  # how many terms it covers, whose weights and sources are both consecutive


@dataclass(frozen=True)
class Index:
    """An array index inside a loop: scale * variable + offset."""

    variable: str
    scale: int
    offset: int

    def __add__(self, more: int) -> "Index":
        return Index(self.variable, self.scale, self.offset + more)

    def __str__(self) -> str:
        if self.scale == 0:
            return str(self.offset)
        product = self.variable if self.scale == 1 else f"{self.scale} * {self.variable}"
        return f"{product} {'-' if self.offset < 0 else '+'} {abs(self.offset)}" if self.offset else product


# Returns the name of what a statement's index in this role points at.
Namer = Callable[[Statement, str], str]


class Loop:
    """One loop over gates or neurons, its members, that are wired alike.

    Each lookup table is named after its entry for the first member.
    """

    def __init__(self, members: dict[str, list[Statement]], name_of: Namer) -> None:
        self.members, self.name_of = list(members), name_of
        self.lookups: dict[str, list[int]] = {}
        self.statements = [
            (alike[0], {role: self._index(role, alike) for role in alike[0].indices})
            for alike in zip(*members.values(), strict=True)
        ]

    def unrolls(self, statement: Statement) -> bool:
        """Whether unrolling the statement's terms is worth the flash memory."""
        return len(self.members) >= _FEWEST_ITERATIONS_UNROLLED and statement.count <= MOST_TERMS_UNROLLED

    def _index(self, role: str, alike: Sequence[Statement]) -> Index:
        values = [statement.indices[role] for statement in alike]
        if len(set(values)) == 1:
            return Index(COUNTER, 0, values[0])
        for variable, known in {COUNTER: list(range(len(values))), **self.lookups}.items():
            other = next(place for place, value in enumerate(known) if value != known[0])
            scale = (values[other] - values[0]) // (known[other] - known[0])
            offset = values[0] - scale * known[0]
            if scale > 0 and values == [scale * value + offset for value in known]:
                return Index(variable, scale, offset)
        variable = f"{role}_like_{self.name_of(alike[0], role)}"
        while variable in self.lookups:
            variable += "_again"
        self.lookups[variable] = [value - min(values) for value in values]
        return Index(variable, 1, min(values))


def gated_weights(network: Network) -> dict[tuple[int, int], int]:
    """Number each pair of gate and weight, for an array of copies of the weights.

    A copy holds 0 while its gate is closed, so that sums need no branches.
    """
    pairs = ((s.gate, s.weight) for neuron in network.neurons for s in neuron.synapses if s.gate is not None)
    return {pair: place for place, pair in enumerate(dict.fromkeys(pairs))}


class Plan:
    """The loops of one step, in order."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self.gated = gated_weights(network)
        self._gated_pairs = list(self.gated)
        self.gates = _roll(self._gate_work(), self._name_of)
        self.drives = _roll(self._drive_work(), self._name_of)
        self.activations = Loop(
            {
                neuron.name: [Statement("activate", {"neuron": number, "bias": neuron.bias})]
                for number, neuron in enumerate(network.neurons)
            },
            self._name_of,
        )

    def _name_of(self, statement: Statement, role: str) -> str:
        network, index = self._network, statement.indices[role]
        if role == "source":
            return network.signal_names[index]
        if role == "neuron":
            return network.neurons[index].name
        if role == "copy" or statement.kind == "gated":
            _, index = self._gated_pairs[index]
        return network.parameters[index].name

    def _gate_work(self) -> Iterator[tuple[str, list[Statement]]]:
        """Yield the gates' statements. Gates with the same weights add up their common terms only once."""
        copies = defaultdict(list)
        for (gate, weight), place in self.gated.items():
            copies[gate].append(Statement("gate", {"copy": place, "weight": weight}))
        families = defaultdict(list)
        for gate in copies:
            families[tuple(term.weight for term in self._network.gates[gate].terms)].append(gate)
        for family in families.values():
            members = [[("parameters", t.weight, t.source) for t in self._network.gates[gate].terms] for gate in family]
            common = [len(set(terms)) == 1 for terms in zip(*members, strict=True)]
            work = _runs(term for term, shared in zip(members[0], common, strict=True) if shared)
            if len(family) > 1:
                work.append(Statement("keep"))
            for gate, terms in zip(family, members, strict=True):
                if gate != family[0]:
                    work.append(Statement("recall"))
                work += _runs(term for term, shared in zip(terms, common, strict=True) if not shared) + copies[gate]
            yield "+".join(map(str, family)), work

    def _drive_work(self) -> Iterator[tuple[str, list[Statement]]]:
        for number, neuron in enumerate(self._network.neurons):
            work = _runs(
                ("parameters", s.weight, s.source)
                if s.gate is None
                else ("gated", self.gated[s.gate, s.weight], s.source)
                for s in neuron.synapses
            )
            if neuron.rate is None:
                work.append(Statement("follow", {"neuron": number}))
            else:
                work.append(Statement("leak", {"neuron": number, "rate": neuron.rate}))
            yield neuron.name, work


def _runs(terms: Iterable[tuple[str, int, int]]) -> list[Statement]:
    """Merge consecutive terms into one statement each. A term is its weight's array, its place there, its source."""
    runs: list[Statement] = []
    following = None
    for array, weight, source in terms:
        if (array, weight, source) == following:
            runs[-1] = Statement(array, runs[-1].indices, runs[-1].count + 1)
        else:
            runs.append(Statement(array, {"weight": weight, "source": source}))
        following = (array, weight + 1, source + 1)
    return runs


def _roll(work: Iterable[tuple[str, list[Statement]]], name_of: Namer) -> Sequence[Loop]:
    """Group work whose statements differ only in their indices, with a loop for each group."""
    shapes: dict[object, dict[str, list[Statement]]] = defaultdict(dict)
    for name, statements in work:
        shapes[tuple((statement.kind, statement.count) for statement in statements)][name] = statements
    return [Loop(members, name_of) for members in shapes.values()]
