"""Any board with an Arduino core, running the runner as a sketch."""
