"""The source of one network's kernel: the functions `step` and `activate`, and the parts that they call."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from host.network.arithmetic import ONE, SATURATION
from host.network.description import Network
from host.network.layout import Layout
from host.network.vector_code import Function, Vector

_LONGEST_PART = 2000  # instructions. LLVM's time grows faster than a function's length


def kernel_source(network: Network, layout: Layout) -> list[Function]:
    step, activate = _Parts("step"), _Parts("activate")
    for row in range(layout.inputs, layout.activations):
        code = step.next()
        code.store(row, code.load(row).minimum(ONE).maximum(-ONE))

    # Work that shares weights goes side by side, so that those weights and equal products stay in registers.
    gated = defaultdict(list)
    for (number, weight), row in layout.gated.items():
        gated[number].append((weight, row))
    gates = [[(term.weight, layout.one + term.source) for term in gate.terms] for gate in network.gates]
    uses = Counter(term for terms in gates for term in terms)
    for number in sorted(gated, key=lambda number: sorted(gates[number])):
        code = step.next()
        is_open = _total(code, sorted(gates[number], key=lambda term: -uses[term])).above(0)
        for weight, row in gated[number]:
            code.store(row, code.load(weight) & is_open)

    for number, neuron in sorted(enumerate(network.neurons), key=lambda numbered: numbered[1].bias):
        code, state = step.next(), layout.states + number
        drive = _total(code, ((layout.weight_of(each), layout.one + each.source) for each in neuron.synapses))
        code.store(state, drive if neuron.rate is None else _leak(code.load(state), drive, code.load(neuron.rate)))

        code = activate.next()
        output = _sigmoid(code, code.load(state) + code.load(neuron.bias)) + network.output_range[0]
        code.store(layout.activations + number, output)
    step.functions[0].call(activate.functions[0])
    return step.functions + activate.functions


class _Parts:
    """A function that calls its parts in turn. It is the first of `functions`."""

    def __init__(self, name: str) -> None:
        self.functions = [Function(name)]

    def next(self) -> Function:
        """Return the part that the next piece of work goes into."""
        if len(self.functions) == 1 or len(self.functions[-1]) > _LONGEST_PART:
            self.functions.append(Function(f"{self.functions[0].name}_{len(self.functions)}"))
            self.functions[0].call(self.functions[-1])
        return self.functions[-1]


def _total(code: Function, terms: Iterable[tuple[int, int]]) -> Vector:
    """Sum the products of pairs of rows."""
    total = code.fill(0)
    for weight, signal in terms:
        total += code.load(weight).high(code.load(signal))
    return total


def _leak(state: Vector, drive: Vector, rate: Vector) -> Vector:
    # The gap needs 17 bits: its low 16 are taken as unsigned, and the sign is put right in the product's high half.
    gap = drive - state
    upper = rate.high(gap, signed=False) - (rate & state.above(drive))
    return state + (upper << 2) + ((rate * gap).shift_unsigned(1) + ONE // 4).shift_unsigned(13)


def _sigmoid(code: Function, x: Vector) -> Vector:
    distance = x.maximum(code.fill(0) - x).short_of(SATURATION) << 5
    tail = distance.high(distance) << 1
    return x.by_sign(tail, code.fill(ONE) - tail)
