"""The key that a host needs to reach a robot over Wi-Fi. It is kept in the target's folder, as the password is."""

import re
import secrets
from pathlib import Path

from host.hardware.target import Target
from host.link import login as login  # for the templates
from host.support.errors import BadInput
from host.support.files import check_format, read_text

_FORMAT = 1
_KEY_FILE = """\
// The key to this robot's Wi-Fi link, made by gapwalk. Whoever has it can drive the robot, so keep it private.
#define WIFI_KEY_FORMAT {format}
#define WIFI_KEY "{key}"
"""


def key_path(target: Target) -> Path:
    return target.folders[0] / "wifi_key.h"


def read_key(target: Target) -> bytes:
    """Return the target's key. Raise BadInput if it is missing or damaged."""
    path = key_path(target)
    if not path.exists():
        raise BadInput(
            f"The robot asks for its key, and there is no {path}. Copy that file from the target's folder on the "
            "computer that generated the sketch, or from the sketch's own folder."
        )
    text = read_text(path)
    if version := re.search(r"^#define WIFI_KEY_FORMAT (\d{1,9})\b", text, re.MULTILINE):
        check_format(int(version[1]), _FORMAT, path)
    if not (key := re.search(r'^#define WIFI_KEY "([0-9a-f]{64})"', text, re.MULTILINE)):
        raise BadInput(
            f"{path} is damaged: it holds no key. Copy it back from the sketch's folder. Or delete it, and generate "
            "and upload the sketch again, which makes a new key."
        )
    return key[1].encode()


def key_header(target: Target) -> str:
    """Return the text of the sketch's wifi_key.h. If the target has no key yet, make one and store it first."""
    path = key_path(target)
    if not path.exists():
        try:
            path.touch(0o600, exist_ok=False)
            path.write_text(_KEY_FILE.format(format=_FORMAT, key=secrets.token_hex(32)), encoding="utf-8")
        except OSError as error:
            raise BadInput(
                f"Cannot store the robot's Wi-Fi key in {path}: {error.strerror}. Make that folder writable."
            ) from error
    return _KEY_FILE.format(format=_FORMAT, key=read_key(target).decode())
