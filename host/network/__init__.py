"""The description of a network and a body, and their integer arithmetic."""
