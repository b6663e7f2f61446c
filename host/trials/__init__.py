"""The robot as a world."""
