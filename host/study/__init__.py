"""Studies: running each of several conditions with many seeds, and comparing the results."""
