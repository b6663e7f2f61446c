"""The names of the files in a run's folder."""

SETTINGS, DATABASE, BEST = "experiment.toml", "run.sqlite", "best.json"  # in a run's folder
ADAPTED = "adapted.json"
REHEARSED = "rehearsed.json"  # what an emulated robot gave, if adapted.json is from a real one
PREVIOUS = "previous-"  # begins the name of a result from before the run went on
