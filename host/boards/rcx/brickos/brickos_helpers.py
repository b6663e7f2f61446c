"""What the brickOS templates and the toolchain must agree on."""

from host.boards.rcx.brickos import lnp
from host.network.description import Network

__all__ = ["SENDER_STACK_BYTES", "lnp", "stack_bytes"]

# Interrupts run on the stack of whichever task is running; the kernel's idle task gives them 128 bytes.
SENDER_STACK_BYTES = 256


def stack_bytes(network: Network) -> int:
    """Return the stack size for the runner's task, which keeps one tick's inputs there."""
    return 384 + 2 * len(network.inputs)
