"""Experiments, optimisers, schedules, the loop and the run store."""
