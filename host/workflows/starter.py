"""Writing an experiment file to start from: for a preset, a model file, or a robot's measurements."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from host.operator.base import Operator
from host.operator.events import Caution, Notice
from host.robots.catalog import presets
from host.robots.model.starting.servos import servo_named
from host.support.errors import BadInput
from host.support.files import read_text, validate, write_text
from host.support.paths import relative_path

USUAL_TRAVEL_DEG = 30
_PICTURE_SUFFIX = ".gapwalk.png"  # so that it never replaces a photograph of the robot


class ServoChoice(NamedTuple):
    """A model's servos: a name, or figures, or a name with some figures replaced."""

    name: str | None = None
    torque_nm: float | None = None
    speed_deg_s: float | None = None
    travel_deg: float | None = None


def init(
    source: str, out: Path | None, servo: ServoChoice, keys: Mapping[str, Any], force: bool, operator: Operator
) -> str:
    """Return the text of an experiment for a preset or a model file, and write it to `out` if that is given.

    `keys` are further keys of a model's [robot] table, such as up, front and mass_kg.
    """
    if source.lower() in presets():
        if keys or servo != ServoChoice():
            raise BadInput("A preset has its own servos and body. Leave those options out, and edit the file.")
        text = read_text(presets()[source.lower()])
        _write_all({out: text} if out else {}, force)
        return text
    if not (file := Path(source)).is_file():
        raise BadInput(f"There is no preset or model file {source!r}. Choose one of {', '.join(presets())}.")
    if out and out.resolve() == file.resolve():
        raise BadInput(f"--out is the model file itself. Give another, such as {file.with_suffix('.toml').name}.")
    return _for_model(file, None, out, servo, keys, force, operator)


def init_from_ruler(
    measurements: Mapping[str, Any], out: Path, servo: ServoChoice, force: bool, operator: Operator
) -> str:
    """Write a URDF for a robot's measurements beside `out`, and its experiment to `out`. Return the experiment."""
    from host.robots.model.starting.ruler import OWN_MARK, Measurements, urdf_of

    if out.suffix.lower() == ".urdf" or not out.stem:
        raise BadInput(f"--out is {out}. Give the experiment's file, such as dog.toml; its URDF is written beside it.")
    if (file := out.with_suffix(".urdf")).is_file() and OWN_MARK.encode() not in file.read_bytes():
        raise BadInput(f"{file} is already there, and `init` did not write it. Choose another --out.")
    urdf = urdf_of(validate(Measurements, measurements, "The measurements"))
    return _for_model(file, urdf, out, servo, {}, force, operator)


def check_measurement(name: str, value: str) -> None:
    """Raise BadInput for one measurement that cannot be right, so that a front can ask for it again."""
    from host.robots.model.starting.ruler import EXAMPLE, Measurements

    validate(Measurements, EXAMPLE | {name: value}, "That cannot be used")


def check_servo_name(name: str) -> None:
    _figures(ServoChoice(name))


def _for_model(
    file: Path,
    new_urdf: str | None,
    out: Path | None,
    servo: ServoChoice,
    keys: Mapping[str, Any],
    force: bool,
    operator: Operator,
) -> str:
    """`new_urdf` is the file's text, if it is yet to be written. Nothing is written unless all is well."""
    # These need MuJoCo.
    from host.robots.model.reading.model_file import read_model
    from host.robots.model.starting.experiment import experiment_text, settle_design
    from host.robots.model.starting.picture import draw_robot

    figures, servo_g = _figures(servo)
    with tempfile.TemporaryDirectory() as scratch:
        if new_urdf:
            write_text(Path(scratch, file.name), new_urdf)
        mjcf = read_model(Path(scratch, file.name) if new_urdf else file, keys.get("xacro_args", {}))
    table = {"file": file.as_posix(), "servo": figures, **keys, "stored": {"of": file.as_posix(), "mjcf": mjcf}}
    design, summary = settle_design(table, servo_g, lambda text: operator.tell(Caution(text)))
    folder = out.parent if out else Path()
    path = file if file.is_absolute() and not new_urdf else relative_path(file.resolve(), folder.resolve())
    text = experiment_text(design, file.stem, path.as_posix())
    _write_all(({file: new_urdf} if new_urdf else {}) | ({out: text} if out else {}), force)
    picture = folder / ((out or file).stem + _PICTURE_SUFFIX)
    draw_robot(design).savefig(picture, dpi=90)
    operator.tell(Notice(f"{summary}\n{picture} shows it, with its front marked and its joints named."))
    return text


def _figures(servo: ServoChoice) -> tuple[dict[str, float], float]:
    """Return the keys of [robot.servo], and one servo's mass in grams if that is known."""
    known = servo_named(servo.name) if servo.name else None
    given = {key: value for key, value in servo._asdict().items() if key != "name" and value is not None}
    figures = {"travel_deg": USUAL_TRAVEL_DEG, **(known.figures if known else {}), **given}
    if not figures.keys() >= {"torque_nm", "speed_deg_s"}:
        raise BadInput(
            "Say which servos it has: by name, such as --servo mg90s, or from their data sheet, such as "
            "--torque-nm 0.2 --speed-deg-s 500."
        )
    return figures, known.mass_g if known else 0


def _write_all(files: Mapping[Path, str], force: bool) -> None:
    for path, text in files.items():
        if (
            path.exists()
            and path.stat().st_size
            and not (force or (path.is_file() and path.read_bytes() == text.encode()))
        ):
            raise BadInput(f"{path} is already there, and may have your changes. Choose another --out, or add --force.")
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_text(path, text)
