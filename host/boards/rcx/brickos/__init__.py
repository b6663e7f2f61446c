"""The RCX with brickOS, programmed in C."""
