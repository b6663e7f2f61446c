"""Plumbing that every layer uses: errors, users' files and Python, paths, cores and plots."""
