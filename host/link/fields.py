"""The fixed part of a message, declared once for the host and for every runner's template."""

import struct
from collections.abc import Iterator


class Fields:
    """Named little-endian numbers, each given as a `struct` letter. The host packs them, and a template lists them."""

    def __init__(self, **letters: str) -> None:
        layout = struct.Struct("<" + "".join(letters.values()))
        self._letters, self.size = letters, layout.size
        self.pack, self.unpack, self.unpack_from = layout.pack, layout.unpack, layout.unpack_from

    def __iter__(self) -> Iterator[tuple[str, int]]:
        """Each field's name and its bits, in order."""
        return ((name, 8 * struct.calcsize("<" + letter)) for name, letter in self._letters.items())
