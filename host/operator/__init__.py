"""The operator: the person, or the program, that looks after the robot while gapwalk uses it."""
