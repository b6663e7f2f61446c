"""The NXT with leJOS NXJ, programmed in Java."""
