"""One robot's hardware: its kind of board, its pins and its calibration."""
