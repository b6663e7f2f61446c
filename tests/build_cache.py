"""Compiling each firmware that the tests flash only once, since many tests flash the same."""

import hashlib
import pickle
import shutil
from dataclasses import replace

import filelock

from host.boards.build import build


def cached_build(store):
    """Return a `build` that keeps its emulator images in the folder `store`, where all workers find them."""

    def build_once(firmware, folder, *, emulated=False):
        if not emulated:
            return build(firmware, folder)
        kept = store / f"build-{hashlib.sha256(repr((firmware.files, firmware.target)).encode()).hexdigest()}"
        with filelock.FileLock(kept.with_suffix(".lock")):
            if not kept.exists():
                image = build(firmware, folder, emulated=True)
                shutil.copytree(folder, kept)
                relative = replace(image, path=image.path.resolve().relative_to(folder.resolve()))
                kept.with_suffix(".pickle").write_bytes(pickle.dumps(relative))
                return image
        shutil.copytree(kept, folder, dirs_exist_ok=True)
        image = pickle.loads(kept.with_suffix(".pickle").read_bytes())
        return replace(image, path=folder / image.path)

    return build_once
