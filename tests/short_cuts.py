"""Work that many tests would repeat: compiling the same code, and running an Arduino's bootloader."""

import hashlib
import pickle
import shutil
from dataclasses import replace
from unittest import mock

import filelock
from numba.core.compiler_lock import global_compiler_lock
from numba.core.dispatcher import Dispatcher

from host.boards.avr.flasher import Avrdude
from host.boards.build import build
from host.support.clock import clock_of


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


def compiling_in_turn(store):
    """Make a worker wait while another compiles the same Numba function, so that it finds that in the cache."""
    compile_function = Dispatcher.compile

    def in_turn(dispatcher, signature):
        if dispatcher.stats.cache_path is None:
            return compile_function(dispatcher, signature)
        name = f"{dispatcher.py_func.__module__}.{dispatcher.py_func.__name__}"
        with global_compiler_lock, filelock.FileLock(store / f"{name}.lock"):
            return compile_function(dispatcher, signature)

    return mock.patch.object(Dispatcher, "compile", in_turn)


def no_bootloaders():
    """Flash this process's emulated Arduinos as a hardware programmer does, which takes their bootloader away."""
    avrdude = Avrdude.flash

    def flash(flasher, job):
        clock = clock_of(job.port)
        if not clock.is_virtual:
            return avrdude(flasher, job)
        emulator = clock._board
        with emulator.lock:
            emulator._board._bootloader_address = emulator._board.chip.load(job.image.path)
            emulator._board.reset()

    return mock.patch.object(Avrdude, "flash", flash)
