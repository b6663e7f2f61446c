"""Bringing stored files up to today's formats. No other code knows the older ones."""
