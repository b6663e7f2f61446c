"""A film as an SVG that moves by itself: it takes no script to play, and no GPU or display to make."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, to_hex

from host.robots.drawing import SIDE_VIEW_HEIGHT, Film, Line, Point, Sketch
from host.support.plotting import BLUE, GREY, ORANGE, PALE

_WIDTH = 1000  # in the SVG's own units
_MOST_FRAMES, _SHORTEST_FRAME_SECONDS = 300, 0.04
_FAR_TO_NEAR = LinearSegmentedColormap.from_list("depth", ["#b9d0e4", BLUE])


def animate(film: Film) -> str:
    """Return the start of the film, in real time. It follows the robot if the film has a `view_m`."""
    step = max(round(_SHORTEST_FRAME_SECONDS / film.frame_seconds), 1)
    sketches = film.sketches[: step * _MOST_FRAMES : step]
    seconds = len(sketches) * step * film.frame_seconds
    trail = [sketch.position for sketch in sketches]
    middle, (width, height) = _frame(film, trail)
    scale, tall = _WIDTH / width, round(_WIDTH * height / width)

    def centre(sketch: Sketch) -> Point:
        return sketch.position if film.view_m else middle

    def changing(tag: str, values: list[str], mode: str = "linear") -> str:
        values = values + values[-1:] * (mode == "linear")  # which needs a value at each end of the last frame too
        return f'<{tag} values="{";".join(values)}" dur="{seconds:g}s" calcMode="{mode}" repeatCount="indefinite"/>'

    def still(style: str, lines: Sequence[Line]) -> str:
        return f'<path {style} d="{_path(lines, (0, 0), scale)}"/>' if len(lines) else ""

    def moving(style: str, lines: Callable[[Sketch], Iterable[Line]], mode: str = "linear") -> str:
        paths = [_path(lines(sketch), centre(sketch), scale) for sketch in sketches]
        change = changing('animate attributeName="d"', paths, mode)
        return f'<path {style} d="{paths[0]}">{change}</path>' if len(set(paths) - {"M0 0"}) else ""

    def part(number: int, count: int) -> str:
        style = f'fill="{to_hex(_FAR_TO_NEAR((number + 1) / count))}" stroke="#17384f" stroke-width="2"'
        return moving(style, lambda sketch: [[*sketch.parts[number], sketch.parts[number][0]]])

    shifts = [f"{-scale * x:.0f} {scale * y:.0f}" for x, y in map(centre, sketches)]
    parts = len(sketches[0].parts)
    foot_style = f'stroke="{ORANGE}" stroke-width="{20 if film.from_above else 34}"'
    feet = moving(foot_style, lambda sketch: [[foot] * 2 for foot in sketch.feet], "discrete")
    elements = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{-_WIDTH // 2} {-tall // 2} {_WIDTH} {tall}" fill="none" '
        'stroke-linecap="round" stroke-linejoin="round">',
        f'<rect x="{-_WIDTH // 2}" y="{-tall // 2}" width="{_WIDTH}" height="{tall}" fill="#fff"/>',
        f'<g transform="translate({shifts[0]})">',
        changing('animateTransform attributeName="transform" type="translate"', shifts) if film.view_m else "",
        *(still(f'fill="{PALE}"', [patch]) for patch in film.dark),
        still(f'stroke="{PALE}" stroke-width="2"', film.grid),
        still(f'stroke="{GREY}" stroke-width="8"', film.scenery),
        still('stroke="#9dbcd8" stroke-width="4"', [trail] * film.from_above),
        "</g>",
        "" if film.from_above else feet,
        *(part(number, parts) for number in range(parts)),
        moving(f'fill="{BLUE}"', lambda sketch: [sketch.body]),
        moving(f'stroke="{GREY}" stroke-width="6"', lambda sketch: sketch.limbs),
        feet if film.from_above else "",
        f'<text x="{_WIDTH // 2 - 16}" y="{tall // 2 - 18}" text-anchor="end" font-family="sans-serif" font-size="34" '
        f'fill="{GREY}" stroke="#fff" stroke-width="8" paint-order="stroke">Simulation</text>',
        "</svg>\n",
    ]
    return "\n".join(filter(None, elements))


def _frame(film: Film, trail: Sequence[Point]) -> tuple[Point, tuple[float, float]]:
    """Return the middle of the view, unless it follows the robot, and its width and height in metres."""
    if film.view_m:
        return (0, 0), (film.view_m, film.view_m * (0.8 if film.from_above else SIDE_VIEW_HEIGHT))
    points = np.concatenate([trail, *film.scenery])
    (x, y), span = (points.min(axis=0) + points.max(axis=0)) / 2, np.ptp(points, axis=0)
    margin = span.max() / 10 or 1.0
    return (x, y), (max(span[0], span[1] * 0.8) + margin, max(span[1], span[0] / 3) + margin)


def _path(lines: Iterable[Line], origin: Point, scale: float) -> str:
    """Write lines in the SVG's units, in which y points down."""

    def point(x: float, y: float) -> str:
        return f"{round(scale * (x - origin[0]))} {round(scale * (origin[1] - y))}"

    return "".join("M" + "L".join(point(*each) for each in line) for line in lines if len(line)) or "M0 0"
