"""Ports and wire formats."""
