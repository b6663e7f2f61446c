"""The constants of the minimal simulation. They are our reconstruction; see docs/walker.md."""

SCENARIOS = ("forward", "turn_left", "turn_right", "backward")
# For each scenario: which of ir_left, ir_right and bumper is on, and which way the left and right sides should go.
SENSED = ((0, 0, 0), (0, 1, 0), (1, 0, 0), (0, 0, 1))
DIRECTIONS = ((1, 1), (-1, 1), (1, -1), (-1, -1))

TOP_SPEED = 0.25  # of the nominal servo under load, in ranges a tick
RESPONSE = 0.5  # the share of its remaining error that the nominal servo makes up in a tick
IR_LEVELS = (0.5, 1.0)  # of an infrared input that sees an obstacle
SAFE_LOW = 0.7  # a leg that is told to be less low than this may not hold the body up

# What varies from trial to trial.
SPEED_FACTOR = 1.5  # a servo is up to this many times faster or slower
RESPONSE_SPREAD = 0.15
IR_BACKGROUND = 0.1
START_NOISE = 0.5
LENGTH_SPREAD = 0.2

JUDGING_TICKS = 300  # of each scenario
JUDGING_TRIALS = 8
SHAPING_ENDS = 0.75  # the share of the run after which there is no shaping
STRIDE_REWARD = 2.0
SAG_PENALTY = 6.0
