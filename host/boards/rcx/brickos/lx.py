"""brickOS's executable, as in util/dll-src/lx.c: a header, code, data, and the places to relocate."""

import struct
from typing import NamedTuple

_MAGIC = b"brickOS\0"
_HEADER = struct.Struct(">8s8H")


class Header(NamedTuple):
    version: int = 0
    base: int = 0
    code_bytes: int = 0
    data_bytes: int = 0
    zeroed_bytes: int = 0
    stack_bytes: int = 0
    entry: int = 0
    relocations: int = 0


def read_header(executable: bytes) -> Header:
    return Header(*_HEADER.unpack_from(executable)[1:])


def wrap(code: bytes) -> bytes:
    """Wrap any bytes as an executable, in a form that dll sends unchanged."""
    return _HEADER.pack(_MAGIC, *Header(code_bytes=len(code))) + code
