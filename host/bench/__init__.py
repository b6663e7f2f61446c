"""Tools for setting a robot up: calibration, and checks of the computer."""
