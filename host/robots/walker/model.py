"""The figures of the minimal simulation. They are our reconstruction; see docs/walker.md."""

SCENARIOS = ("forward", "turn_left", "turn_right", "backward")
TOP_SPEED = 0.25  # of the nominal servo under load, in ranges a tick
IR_LEVELS = (0.5, 1.0)  # of an infrared input that sees an obstacle
