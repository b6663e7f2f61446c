"""Reading a URDF or MJCF file as people publish them."""

import re
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from host.robots.model.engine import compiling, mujoco
from host.robots.model.extract import NEGLIGIBLE, extract_robot
from host.support.errors import BadInput, import_extra
from host.support.files import read_text

MAX_PARTS = 500  # links or bodies
MAX_MESH_BYTES = 200_000_000  # of all meshes
MAX_FACES = 200_000  # of one STL file, in MuJoCo
_MESH_TYPES = (".stl", ".obj")
_FOLDERS_UP = 3  # from the file, in which a package's meshes are looked for


def read_model(path: Path) -> str:
    """Return the file's robot, as MJCF that needs no other file."""
    text = re.sub("<!--.*?(-->|$)", "", read_text(path), flags=re.DOTALL).strip()
    if re.search(r"<xacro:|\$\{", re.sub("<gazebo.*?(</gazebo>|$)", "", text, flags=re.DOTALL)):
        raise BadInput(f"{path} is a xacro file that has not been expanded. Run: xacro {path.name} > robot.urdf")
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise BadInput(f"{path} is not valid XML: {error}. Give a URDF or an MJCF file.") from error
    if root.tag not in ("robot", "mujoco"):
        raise BadInput(f"{path} begins with <{root.tag}>. Give a URDF (<robot>) or an MJCF file (<mujoco>).")
    if len(root.findall("link") + root.findall(".//body")) > MAX_PARTS:
        raise BadInput(f"{path} has more than {MAX_PARTS} parts, which is the limit. Join those that do not move.")
    with compiling(path):
        model = _from_urdf(root, path) if root.tag == "robot" else mujoco.MjModel.from_xml_path(str(path))
    return extract_robot(model, path)


def _from_urdf(robot: Element, path: Path) -> Any:
    for joint in robot.findall("joint"):
        if joint.find("mimic") is not None and joint.get("type") != "fixed":
            raise BadInput(
                f"The joint {joint.get('name')} of {path} mimics another, and gapwalk needs one servo a joint. "
                "Remove its <mimic> if it has a servo, or else make it fixed."
            )
        if joint.get("type") in ("floating", "planar"):  # the robot is set free later
            joint.set("type", "fixed")
    _choose_shapes(robot, path)
    meshes: dict[Path, str] = {}
    for mesh in robot.findall("link/collision/geometry/mesh"):
        found = _find_mesh(mesh.get("filename", ""), path)
        # MuJoCo tells meshes apart by their names without the folder.
        mesh.set("filename", meshes.setdefault(found, f"{len(meshes)}-{found.stem}{found.suffix.lower()}"))
    if sum(file.stat().st_size for file in meshes) > MAX_MESH_BYTES:
        raise BadInput(
            f"The meshes of {path} are over {MAX_MESH_BYTES // 10**6} MB, which is the limit. Simplify them."
        )
    for own_settings in robot.findall("mujoco"):
        robot.remove(own_settings)
    # Published files have inertias that are zero or impossible. Unfused, the root link can be set free.
    bounds = dict.fromkeys(("boundmass", "boundinertia"), str(NEGLIGIBLE))
    SubElement(SubElement(robot, "mujoco"), "compiler", bounds, fusestatic="false", balanceinertia="true")
    assets = {name: _mesh_bytes(file) for file, name in meshes.items()}
    return mujoco.MjModel.from_xml_string(ElementTree.tostring(robot, "unicode"), assets)


def _choose_shapes(robot: Element, path: Path) -> None:
    """Drop what is only for looks, so that its meshes may be missing. A real part with no other shape keeps that."""
    has_collisions = robot.find("link/collision") is not None
    for link in robot.findall("link"):
        is_bare = link.find("collision") is None and (link.find("inertial") is not None or not has_collisions)
        for visual in link.findall("visual"):
            if is_bare and (not has_collisions or _can_read(visual, path)):
                visual.tag = "collision"
            else:
                link.remove(visual)


def _can_read(shape: Element, path: Path) -> bool:
    try:
        return all(_find_mesh(mesh.get("filename", ""), path) for mesh in shape.iter("mesh"))
    except BadInput:
        return False


def _mesh_bytes(file: Path) -> bytes:
    """Read a mesh. An STL file in ASCII becomes a binary one, which is all that MuJoCo takes."""
    data = file.read_bytes()
    if file.suffix.lower() != ".stl":
        return data
    if b"endfacet" in data:
        # Published files name their solid in any encoding, and some never end it.
        stl = BytesIO(data.decode("ascii", "ignore").encode() + (b"" if b"endsolid" in data else b"\nendsolid"))
        data = import_extra("trimesh", "physics").load(stl, "stl", force="mesh", process=False).export(file_type="stl")
    if len(data) > 84 + 50 * MAX_FACES:
        raise BadInput(f"The mesh {file} has more than {MAX_FACES:,} faces, which is the limit. Simplify it.")
    return data


def _find_mesh(name: str, path: Path) -> Path:
    """Look for ever shorter ends of a name like package://dog/meshes/leg.stl, beside the file and above it."""
    parts = PurePosixPath(name.rpartition("://")[2].replace("\\", "/")).parts
    ends = [Path(*parts[first:]) for first in range(len(parts))]
    places = (folder / end for end in ends for folder in path.resolve().parents[: _FOLDERS_UP + 1])
    found = next((place for place in places if place.is_file()), None)
    if found is None:
        raise BadInput(
            f"{path} needs the mesh {name}, which is missing. Put it in the same folder, or correct its path."
        )
    if found.suffix.lower() not in _MESH_TYPES:
        raise BadInput(f"{path} needs the mesh {name}, and MuJoCo reads only STL and OBJ. Convert it to one of those.")
    return found
