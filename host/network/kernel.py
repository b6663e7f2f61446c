"""The network step for a whole population, with the same bits as reference.py.

Each network gets machine code of its own, with no loops and no tables. NumPy simulations use it through `Batch`, and
compiled ones through compiled_trials.py.
"""

import ctypes
import threading
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from host.network.arithmetic import ONE
from host.network.description import Network
from host.network.kernel_source import kernel_source
from host.network.layout import ALIGNMENT, LANES, Layout
from host.network.reference import Reference
from host.network.vector_code import compile_functions
from host.support.errors import BadInput, GapwalkError

Blocks = NDArray[np.int16]  # by block, row and lane

_CHECKED_TICKS, _CHECKED_LANES = 4, (0, LANES - 1)
_ON_A_BLOCK = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
_compiling = threading.Lock()


class Kernel:
    """One network's machine code. `step` runs a tick on a block's inputs; `activate` sets outputs from states."""

    def __init__(self, network: Network) -> None:
        self.network, self.layout = network, Layout(network)
        self._engine = compile_functions(kernel_source(network, self.layout))
        self.addresses = {name: self._engine.get_function_address(name) for name in ("step", "activate")}
        self._calls = {name: _ON_A_BLOCK(address) for name, address in self.addresses.items()}
        self._check()

    def __reduce__(self) -> tuple[object, ...]:
        """Machine code cannot be copied or sent to another process, so a copy looks the kernel up again."""
        return kernel_of, (self.network,)

    def start(self, parameters: NDArray[np.int16]) -> Blocks:
        """Make blocks for these individuals, as after a reset."""
        layout, count = self.layout, -(-len(parameters) // LANES)
        blocks = aligned_zeros(count * layout.rows * LANES).reshape(count, layout.rows, LANES)
        self.write(blocks, 0, parameters)
        blocks[:, layout.one] = ONE
        starts = [[neuron.start] for neuron in self.network.neurons]
        blocks[:, layout.states : layout.states + len(starts)] = starts
        self._call("activate", blocks)
        return blocks

    def step(self, blocks: Blocks, inputs: NDArray[np.int16]) -> NDArray[np.int16]:
        """Run one tick, with a row of inputs for each individual. Return a row of outputs for each."""
        self.write(blocks, self.layout.inputs, inputs)
        self._call("step", blocks)
        outputs = blocks[:, self.layout.outputs].transpose(0, 2, 1)
        return np.ascontiguousarray(outputs).reshape(len(blocks) * LANES, -1)[: len(inputs)]

    @staticmethod
    def write(blocks: Blocks, first_row: int, values: NDArray[np.int16]) -> None:
        """Put a row of values for each individual into the blocks."""
        padded = np.zeros((len(blocks), LANES, values.shape[1]), np.int16)
        padded.reshape(len(blocks) * LANES, -1)[: len(values)] = values
        blocks[:, first_row : first_row + values.shape[1]] = padded.transpose(0, 2, 1)

    def _call(self, name: str, blocks: Blocks) -> None:
        first, size = blocks.ctypes.data, blocks.strides[0]
        for address in range(first, first + len(blocks) * size, size):
            self._calls[name](address)

    def _check(self) -> None:
        """Compare a few ticks with the reference, since the code depends on whichever LLVM is installed."""
        rng, network = np.random.default_rng(0), self.network
        low, high = np.array([(parameter.low, parameter.high) for parameter in network.parameters]).T
        parameters = rng.integers(low, high + 1, (LANES, len(low))).astype(np.int16)
        blocks, references = self.start(parameters), {i: Reference(network, parameters[i]) for i in _CHECKED_LANES}
        for inputs in rng.integers(-ONE, ONE, (_CHECKED_TICKS, LANES, len(network.inputs))).astype(np.int16):
            outputs = self.step(blocks, inputs)
            for lane, reference in references.items():
                expected = reference.step(inputs[lane].tolist())
                states = blocks[0, self.layout.states :, lane][: len(network.neurons)]
                if (outputs[lane].tolist(), states.tolist()) != (expected, reference.states):
                    raise miscompiled()


def miscompiled() -> GapwalkError:
    return GapwalkError(
        "The compiled simulation does not give the reference's numbers on this computer, so nothing was run. "
        "Install another version of numba and llvmlite, and please report this."
    )


def kernel_of(network: Network) -> Kernel:
    """Return the network's kernel, which is compiled when it is first needed. Keep it while its code is in use."""
    with _compiling:
        return _cached_kernel(network)


_cached_kernel = lru_cache(maxsize=32)(Kernel)


def aligned_zeros(count: int) -> NDArray[np.int16]:
    spare = np.zeros(count + ALIGNMENT // 2, np.int16)
    return spare[-spare.ctypes.data % ALIGNMENT // 2 :][:count]


class Batch:
    """A population of one network, for simulations written in NumPy. `parameters` has a row for each individual."""

    def __init__(self, network: Network, parameters: ArrayLike) -> None:
        given = np.asarray(parameters)
        if given.ndim != 2 or not len(given) or given.shape[1] != len(network.parameters):
            raise BadInput(
                f"The parameters have the shape {given.shape}. "
                f"Give a row of {len(network.parameters)} for each individual."
            )
        self._kernel = kernel_of(network)
        self._parameters = given.astype(np.int16, order="C")
        self._shape = (len(given), len(network.inputs))
        self.reset()

    def reset(self) -> None:
        self._blocks = self._kernel.start(self._parameters)

    def step(self, inputs: ArrayLike) -> NDArray[np.int64]:
        """Run one tick, and return a row of outputs for each individual.

        The inputs, from -ONE to ONE, are a row for each individual or one row for all.
        """
        given = np.asarray(inputs)
        if given.shape not in (self._shape, self._shape[1:]):
            raise BadInput(
                f"The network's inputs have the shape {given.shape}. Give {self._shape}: a row for each individual."
            )
        if np.isnan(given).any():
            raise BadInput("A network input is NaN. Check the simulation's sensors for a division by zero.")
        rows = np.empty(self._shape, np.int16)
        rows[:] = np.rint(given.astype(np.float64).clip(-ONE, ONE))
        return self._kernel.step(self._blocks, rows).astype(np.int64)  # so that a user's arithmetic cannot wrap round
