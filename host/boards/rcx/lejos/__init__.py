"""The RCX with leJOS, programmed in Java."""
