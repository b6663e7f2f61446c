"""Conditions times seeds, and their comparison."""
