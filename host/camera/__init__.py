"""Measuring how a robot really moved, with a camera that follows a printed marker."""
