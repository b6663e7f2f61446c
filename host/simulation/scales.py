"""The scale of a score: all that must be the same before two scores may be compared or averaged.

It is stored as text: the measure's name, "#", and a hash of the rest. experiments/digests.py makes it.
"""

from collections.abc import Iterable

UNKNOWN = ""  # of scores that were stored without one
COUNTERS, TYPED, CAMERA = "counters", "typed", "camera"  # the measures beside a user's function


def measure_of(scale: str) -> str:
    return scale.rpartition("#")[0]


def numbered(names: Iterable[tuple[object, str]]) -> dict[object, str]:
    """Name each scale, given as pairs of a key and a name. The second with the same name gets a 2, and so on."""
    labels: dict[object, str] = {}
    counts: dict[str, int] = {}
    for key, name in names:
        if key not in labels:
            counts[name] = counts.get(name, 0) + 1
            labels[key] = name if counts[name] == 1 else f"{name}, scale {counts[name]}"
    return labels
