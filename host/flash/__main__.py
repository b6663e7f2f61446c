"""`python -m host.flash` is `gapwalk flash`."""

from host.cli import board, make_app, run

run(make_app(board.flash))
