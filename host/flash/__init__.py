"""The entry point `python -m host.flash`."""
