"""Building for a board, flashing it, reaching it and emulating it. Each family of boards has a folder."""
