"""A run's folder: what is stored there, and reading it back."""
