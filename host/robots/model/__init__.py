"""Any walking robot, from its URDF or MJCF file."""
