"""The bound that is read from a disassembly, against the stack that the same program uses in simavr."""

from pathlib import Path

import pytest

from host.boards.avr.stack import deepest_stack
from host.boards.tools import run
from tests.codegen.c_support import run_on_avr

PROBE = Path(__file__).parent / "stack_probe.c"


def bound_of(folder):
    return deepest_stack(run(["avr-objdump", "-d", "program.elf"], folder=folder))


# gcc makes a frame by pushes, by calls to the next instruction, or by taking 6, 8 or 16 bits off the stack pointer.
@pytest.mark.parametrize("frame_bytes", [1, 3, 5, 40, 100, 700])
@pytest.mark.parametrize("flags", [[], ["-flto", "-mrelax"]], ids=["long calls", "short calls"])
def test_the_bound_is_what_the_worst_case_uses(tmp_path, frame_bytes, flags):
    used = int(run_on_avr(tmp_path, PROBE, f"-DFRAME_BYTES={frame_bytes}", *flags))
    assert bound_of(tmp_path) == used > frame_bytes


def test_a_recursive_function_counts_once(tmp_path):
    (tmp_path / "main.c").write_text(
        "__attribute__((noinline)) void down(int n) { volatile char frame[200]; if (n) down(n - 1); frame[0] = 0; }\n"
        "int main(void) { down(3); return 0; }\n"
    )
    run(["avr-gcc", "-mmcu=atmega2560", "-Os", "main.c", "-o", "program.elf"], folder=tmp_path)
    assert 200 < bound_of(tmp_path) < 220
