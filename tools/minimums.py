"""Print each declared dependency at its lowest version, to test those:

python tools/minimums.py > minimums.txt && pip install --constraint minimums.txt -e '.[dev]'
"""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text("utf-8"))["project"]
requirements = [
    *project["dependencies"],
    *(each for extra in project["optional-dependencies"].values() for each in extra),
]
for name, version in sorted(
    {match.groups() for each in requirements if (match := re.match(r"([\w-]+).*>=([^;]+)", each))}
):
    print(f"{name}=={version}")
