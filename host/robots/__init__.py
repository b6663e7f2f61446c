"""A folder for each robot."""
