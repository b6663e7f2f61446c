"""Recordings of a trial, tick by tick: their file, and replaying them."""
