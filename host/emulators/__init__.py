"""Emulated robots behind real ports."""
