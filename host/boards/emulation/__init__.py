"""What all emulated boards share: a port, a thread that serves it, and the robot around the board."""
