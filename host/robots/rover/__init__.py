"""Goosen's LEGO rover."""
