"""The names of the files in a run's folder, and names that are made from a user's text."""

import re

SETTINGS, DATABASE, BEST = "experiment.toml", "run.sqlite", "best.json"  # in a run's folder
ADAPTED = "adapted.json"
REHEARSED = "rehearsed.json"  # what an emulated robot gave, if adapted.json is from a real one
PREVIOUS = "previous-"  # begins the name of a result from before the run went on


def slug(text: str) -> str:
    """Reduce text to lower-case letters, digits and hyphens."""
    return re.sub("[^a-z0-9]+", "-", text.lower()).strip("-")
