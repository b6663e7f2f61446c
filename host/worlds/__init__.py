"""Worlds turn a population into scores: simulations, and the robot itself."""
