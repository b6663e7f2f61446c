"""Telling the robot's marker from spare prints of it. A spare lies still, so the robot's is the one that moves."""

from collections.abc import Sequence

from host.camera.markers import Corners, Sighting, is_among, sides_apart
from host.support.errors import BadInput


class AmbiguousMarker(BadInput):
    """Several prints of the marker are in view, and the film does not show which is on the robot."""

    def __init__(self, prints: int, why: str) -> None:
        super().__init__(
            f"{prints} prints of the robot's marker are in view. {why}, so the robot cannot be told from a spare. "
            "Take the spare prints out of view."
        )


def find_spares(sightings: Sequence[Sighting]) -> list[Corners]:
    """Return where the spare prints lie. Raise AmbiguousMarker unless exactly one of the prints moves."""
    frames = [each.prints for each in sightings]
    fullest = max(range(len(frames)), key=lambda number: len(frames[number]), default=None)
    if fullest is None or len(places := frames[fullest]) < 2:
        return []
    left = _places_left(places, frames[fullest:]) | _places_left(places, frames[fullest::-1])
    spares = [place for number, place in enumerate(places) if number not in left]
    if not left:
        raise AmbiguousMarker(len(places), "None of them moves")
    if len(left) > 1 or any(len(each.without(spares).prints) > 1 for each in sightings):
        raise AmbiguousMarker(len(places), "More than one of them moves")
    return spares


def _places_left(places: Sequence[Corners], frames: Sequence[Sequence[Corners]]) -> set[int]:
    """Return the indices of the places that a print moves away from. The first frame has a print at each place."""
    left: set[int] = set()
    last: Corners | None = None
    for prints in frames:
        for moved in (each for each in prints if not is_among(each, places)):
            distances = {n: sides_apart(moved, place) for n, place in enumerate(places) if not is_among(place, prints)}
            nearest = min(distances, key=distances.__getitem__)
            # A robot that walks over a spare hides it, but it comes from where it was last seen.
            if last is None or sides_apart(moved, last) > max(distances[nearest], 1):
                left.add(nearest)
            last = moved
    return left
