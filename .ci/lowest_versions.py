"""Print pip constraints that hold each dependency at the lower bound in pyproject.toml."""

import re
import sys
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))[
    "project"
]
for requirement in [*project["dependencies"], *project["optional-dependencies"]["testing"]]:
    bound = re.match(r"([\w.-]+)(?:\[.*\])?\s*>=\s*([\w.]+)", requirement)
    if bound is None:
        sys.exit(f"pyproject.toml: {requirement!r} has no lower bound, such as >=1.2")
    print(f"{bound[1]}=={bound[2]}")
