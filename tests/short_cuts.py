"""Short cuts past work that many tests would repeat: compiling the same code, starting javac, and bootloaders."""

import hashlib
import pickle
import shutil
import subprocess
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from unittest import mock

import filelock
import jinja2
from numba.core.compiler_lock import global_compiler_lock
from numba.core.dispatcher import Dispatcher

from host.boards.avr.flasher import Avrdude
from host.boards.base import Image
from host.boards.bricks import java
from host.boards.build import build
from host.boards.nxt.lego.toolchain import Nbc
from host.support.clock import clock_of

JAVAC_SERVER = Path(__file__).with_name("Javac.java")


def cached_build(store, *, with_nbc):
    """Make a board compile each emulator image once, into the folder `store`, where all workers find it.

    The emulated NXT runs its program as C, and needs nbc only for the sizes. That is most of the build's time.
    """

    def build_once(firmware, folder, *, emulated=False):
        if not emulated:
            return build(firmware, folder)
        skips_nbc = firmware.target.name == "nxt-nxc" and not with_nbc
        key = repr((firmware.files, firmware.target, skips_nbc))
        kept = store / f"build-{hashlib.sha256(key.encode()).hexdigest()}"
        with filelock.FileLock(kept.with_suffix(".lock")), ExitStack() as patches:
            if skips_nbc:
                patches.enter_context(mock.patch.object(Nbc, "compile_image", return_value=Image(folder, 1, 1)))
            if not kept.exists():
                image = build(firmware, folder, emulated=True)
                shutil.copytree(folder, kept)
                relative = replace(image, path=image.path.resolve().relative_to(folder.resolve()))
                kept.with_suffix(".pickle").write_bytes(pickle.dumps(relative))
                return image
        shutil.copytree(kept, folder, dirs_exist_ok=True)
        image = pickle.loads(kept.with_suffix(".pickle").read_bytes())
        return replace(image, path=folder / image.path)

    return mock.patch("host.boards.board.build", build_once)


@contextmanager
def resident_javac():
    """Compile the emulators' Java in one JVM. A new one needs two seconds to warm up, and then a tenth as long."""
    javac = java.JAVAC

    @cache
    def jvm():
        command = [java.JAVA.find(), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", JAVAC_SERVER]
        return stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True))

    def run(*arguments, folder):
        words = [str(folder.resolve() / each if str(each).endswith(".java") else each) for each in arguments]
        if "-g:none" in words:
            print(*(word for word in words if not word.startswith("-J")), sep="\t", file=jvm().stdin, flush=True)
            if jvm().stdout.readline() == "0\n":
                return ""
        return javac.run(*arguments, folder=folder)  # which also reports a failure

    with ExitStack() as stack, mock.patch.object(java, "JAVAC", mock.Mock(wraps=javac, run=run)):
        yield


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


def templates_compiled_once():
    """Share compiled templates among targets. Each has a Jinja environment of its own, all with the same settings."""
    compile_template, compiled = jinja2.Environment.compile, {}

    def compile_once(environment, *arguments, **options):
        key = (environment.autoescape, *arguments, *options.items())
        if key not in compiled:
            compiled[key] = compile_template(environment, *arguments, **options)
        return compiled[key]

    return mock.patch.object(jinja2.Environment, "compile", compile_once)


def hardware_programmer(*, keeps_bootloader):
    """Write the flash of this process's emulated Arduinos directly. A bootloader's busy waits are slow to emulate."""
    avrdude = Avrdude.flash

    def flash(flasher, job):
        clock = clock_of(job.port)
        if not clock.is_virtual:
            return avrdude(flasher, job)
        with clock._board.lock:
            wired = clock._board._board
            start = wired.chip.load(job.image.path)
            if not keeps_bootloader:
                wired._bootloader_address = start
                wired.reset()

    return mock.patch.object(Avrdude, "flash", flash)
