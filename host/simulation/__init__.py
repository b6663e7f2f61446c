"""What all simulations share: worlds, scales of scores, and the one path of a tick."""
