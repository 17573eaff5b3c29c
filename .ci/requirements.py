"""Prints an extra's requirements or, for `oldest`, each dependency at its declared minimum."""

import sys
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
oldest = [requirement.replace(">=", "==") for requirement in project["dependencies"]]
print(*{"oldest": oldest, **project["optional-dependencies"]}[sys.argv[1]], sep="\n")
