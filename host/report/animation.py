"""The walk as an SVG that moves by itself: it takes no script to play, and no GPU or display to make."""

from collections.abc import Callable, Iterable, Sequence

from host.robots.drawing import Line, Sketch

_VIEW_METRES = 1.2


def animate(scenery: Sequence[Line], sketches: Sequence[Sketch], tick_seconds: float) -> str:
    """Return an SVG of the robot seen from above, following it in real time.

    Lengths become millimetres, and y points down.
    """
    seconds = len(sketches) * tick_seconds

    def changing(attribute: str, value: Callable[[Sketch], str], mode: str = "linear") -> str:
        values = ";".join(map(value, sketches))
        timing = f'dur="{seconds:g}s" calcMode="{mode}" repeatCount="indefinite"'
        return f'<animate attributeName="{attribute}" values="{values}" {timing}/>'

    def part(style: str, lines: Callable[[Sketch], Iterable[Line]], mode: str = "linear") -> str:
        return f"<path {style}>{changing('d', lambda sketch: _path(lines(sketch)), mode)}</path>"

    return "\n".join(
        [
            f'<svg viewBox="{_view(sketches[0])}" fill="none" stroke-linecap="round" stroke-linejoin="round" '
            'role="img" aria-label="The robot moving, seen from above">',
            changing("viewBox", _view),
            f'<path d="{_path(scenery)}" stroke="#333" stroke-width="14"/>',
            f'<path d="{_path([[sketch.position for sketch in sketches]])}" stroke="#c8d6e5" stroke-width="6"/>',
            part('fill="#2b6ca3"', lambda sketch: [sketch.body]),
            part('stroke="#333" stroke-width="8"', lambda sketch: sketch.limbs),
            part('stroke="#d9730d" stroke-width="26"', lambda sketch: [[foot] * 2 for foot in sketch.feet], "discrete"),
            "</svg>",
        ]
    )


def _view(sketch: Sketch) -> str:
    (x, y), half = sketch.position, _VIEW_METRES / 2
    return " ".join(f"{1000 * metres:.0f}" for metres in (x - half, -y - half, _VIEW_METRES, _VIEW_METRES))


def _path(lines: Iterable[Line]) -> str:
    return "".join("M" + "L".join(f"{1000 * x:.0f} {-1000 * y:.0f}" for x, y in line) for line in lines) or "M0 0"
