"""The description of a network, and its integer arithmetic."""
