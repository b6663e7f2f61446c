"""Generating source files from a controller and a target."""
