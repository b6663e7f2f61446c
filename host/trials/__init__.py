"""Trials on a board, real or emulated: connecting, running, retrying and scoring them."""
