"""The NXT with LEGO's own firmware, programmed in NXC."""
