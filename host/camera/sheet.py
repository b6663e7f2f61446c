"""The sheets of markers to print."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path as Outline

from host.camera.markers import CELLS, FLOOR_IDS, ROBOT_ID, pattern
from host.support.errors import BadInput

_FORMATS = (".pdf", ".png", ".svg")
_WIDTH_MM, _HEIGHT_MM = 210, 279  # fits both A4 and US Letter
_MM_AN_INCH = 25.4
_LARGEST_MM, _LARGEST_FLOOR_MM = 150, 80


def write_sheet(out: Path, marker_mm: float, floor: bool) -> None:
    """Write a page with the robot's marker, or with the four floor markers."""
    if out.suffix.lower() not in _FORMATS:
        raise BadInput(f"--out is {out}. Give a name that ends in {', '.join(_FORMATS)}; PDF prints most exactly.")
    if marker_mm > (largest := _LARGEST_FLOOR_MM if floor else _LARGEST_MM):
        raise BadInput(f"--marker-mm is {marker_mm:g}, and the page has room for {largest}. Lower it.")
    figure = Figure((_WIDTH_MM / _MM_AN_INCH, _HEIGHT_MM / _MM_AN_INCH))
    page = figure.add_axes((0, 0, 1, 1), xlim=(-_WIDTH_MM / 2, _WIDTH_MM / 2), ylim=(-_HEIGHT_MM / 2, _HEIGHT_MM / 2))
    page.set_axis_off()
    if floor:
        for marker_id, (x, y) in zip(FLOOR_IDS, ((-52, 64), (52, 64), (-52, -44), (52, -44)), strict=True):
            _draw_marker(page, marker_id, x, y, marker_mm)
        advice = "Cut the page in four. Lay the pieces flat and far apart, around where the robot walks."
    else:
        _draw_marker(page, ROBOT_ID, 0, 10, marker_mm)
        page.text(0, 14 + marker_mm * (0.5 + 1 / CELLS), "\u2191 front of the robot \u2191", ha="center", size=16)
        advice = "Fix it flat on top of the robot, on card, and keep a white margin around it."
    size = f"Print at 100%. A black square must measure {marker_mm:g} mm; if not, give its size as --marker-mm."
    page.text(0, -115, f"{advice}\n{size}", ha="center", va="center", size=10, linespacing=1.8)
    figure.savefig(out, dpi=10 * _MM_AN_INCH)


def _draw_marker(page: Axes, marker_id: int, x: float, y: float, side: float) -> None:
    # One shape for all black cells, since a viewer may show seams between several.
    rows, columns = np.nonzero(pattern(marker_id) == 0)
    corners = np.stack([np.add.outer(columns, [0, 1, 1, 0]), np.add.outer(rows, [0, 0, 1, 1])], axis=-1)
    cells = np.array([x, y]) + (corners / CELLS - 0.5) * np.array([side, -side])
    outline = Outline.make_compound_path_from_polys(cells)
    page.add_patch(PathPatch(outline, facecolor="black", linewidth=0))
