"""Image to board. A module for each protocol."""
