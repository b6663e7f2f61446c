"""Writing generated sources without destroying a user's work.

A list of checksums in the folder tells the files that gapwalk wrote and nobody changed from all others.
"""

import hashlib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Literal

from host.support.errors import BadInput
from host.support.files import Model, read_json, validate, write_text

MANIFEST = ".gapwalk-files.json"


class Manifest(Model):
    format: Literal[1] = 1
    # Each file's checksums: the newest, and the one before, in case writing was cut short.
    files: dict[str, tuple[str, ...]] = {}


def write_sources(
    files: Mapping[str, str],
    folder: Path,
    *,
    force: bool = False,
    manifest: str = MANIFEST,
    private: Collection[str] = (),
) -> None:
    """Write all the files, or none if one would replace a user's. Only the user may read those in `private`."""
    known = _read_manifest(folder / manifest).files
    wanted = {name: _checksum(text.encode()) for name, text in files.items()}
    found = {name: _checksum((folder / name).read_bytes()) for name in files if (folder / name).is_file()}
    # Libraries with different names share a folder, and the few files that an IDE knows by name.
    lists = [_read_manifest(path).files for path in folder.glob(f"*{MANIFEST[1:]}")]
    ours = {*wanted.items(), *((name, each) for files in lists for name in files for each in files[name])}
    foreign = [name for name, checksum in found.items() if (name, checksum) not in ours]
    if foreign and not force:
        raise BadInput(
            f"Nothing was written, since that would replace {', '.join(foreign)} in {folder}, which gapwalk did not "
            "write or which has been changed. Choose another --out, or add --force."
        )
    folder.mkdir(parents=True, exist_ok=True)
    before = {name: (checksum,) for name, checksum in found.items() if name not in foreign}
    checksums = {name: (checksum, *before.get(name, ())) for name, checksum in wanted.items()}
    write_text(folder / manifest, Manifest(files=known | checksums).model_dump_json(indent=1))
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if name in private:
            (folder / name).unlink(missing_ok=True)
            (folder / name).touch(0o600)
        (folder / name).write_text(text, encoding="utf-8", newline="\n")


def _read_manifest(path: Path) -> Manifest:
    """Read a list of checksums. One that is missing or damaged counts as empty."""
    try:
        return validate(Manifest, read_json(path), path)
    except BadInput:
        return Manifest()


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]  # git on Windows changes line ends
