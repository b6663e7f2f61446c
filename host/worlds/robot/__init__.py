"""The robot as a world: trials on a board, real or emulated."""
