"""Writing an experiment file to start from."""

from pathlib import Path

from host.operator.base import Operator
from host.operator.events import Caution
from host.robots.catalog import presets
from host.support.errors import BadInput
from host.support.files import read_text, write_text


def init(
    preset: str,
    out: Path | None,
    *,
    torque_nm: float | None,
    speed_deg_s: float | None,
    travel_deg: float | None,
    force: bool,
    operator: Operator,
) -> str:
    """Return the text of an experiment for a preset or a model file, and write it to `out` if that is given."""
    figures = {"torque_nm": torque_nm, "speed_deg_s": speed_deg_s, "travel_deg": travel_deg}
    servo = {name: value for name, value in figures.items() if value is not None}
    if preset.lower() in presets():
        if servo:
            raise BadInput("A preset has its own servos. Leave their options out, and edit the file that is printed.")
        text = read_text(presets()[preset.lower()])
    elif not Path(preset).is_file():
        raise BadInput(f"There is no preset or model file {preset!r}. Choose one of {', '.join(presets())}.")
    elif servo != figures:
        raise BadInput(
            "A model needs its servos' figures, from their data sheet. For example: "
            "--torque-nm 0.2 --speed-deg-s 500 --travel-deg 30"
        )
    else:
        from host.robots.model.starter import experiment_for  # needs MuJoCo

        folder = out.parent if out else Path()
        text = experiment_for(Path(preset), servo, lambda text: operator.tell(Caution(text)), folder)
    if out is None:
        return text
    if out.exists() and out.stat().st_size and not (force or (out.is_file() and out.read_bytes() == text.encode())):
        raise BadInput(f"{out} is already there, and may have your changes. Choose another --out, or add --force.")
    out.parent.mkdir(parents=True, exist_ok=True)
    write_text(out, text)
    return text
