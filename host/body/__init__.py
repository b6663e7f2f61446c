"""What firmware needs around a network: sensors, actuators, and rules for inputs and counters."""
