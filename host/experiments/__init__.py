"""The experiment file: a robot, an optimiser, a schedule and the settings of trials."""
