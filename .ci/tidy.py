"""Runs clang-tidy on the C core and its tests: each SIMD level, and the Arm and Windows code.

python .ci/tidy.py [FILE ...]
"""

import os
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))
from setup import FLAGS, units  # noqa: E402

PYTHON_HEADERS = [
    f"-isystem{path}" for path in (sysconfig.get_path("include"), numpy.get_include())
]

# In vector code, products of ints are lane numbers. Sizes are worked out in the other files.
LANE_INDICES = "--checks=-bugprone-implicit-widening-of-multiplication-result"


def commands(sources: list[Path]) -> list[list[str]]:
    platform = [path for path in sources if path.parent.name == "platform"]
    per_level = [path for path in sources if path.stem.endswith("_simd")]
    passes = {
        "x86_64-linux-gnu": sources,
        "aarch64-linux-gnu": per_level + platform,
        "x86_64-w64-mingw32": platform,
    }
    return [
        [
            "clang-tidy",
            "--quiet",
            *([LANE_INDICES] if source in per_level else []),
            str(source),
            "--",
            f"--target={target}",
            *FLAGS,
            *flags,
            *PYTHON_HEADERS,
        ]
        for target, files in passes.items()
        for source, level, flags in units(files, target)
        if not (source in per_level and level == "baseline" and files is not sources)
    ]


def passes(command: list[str]) -> bool:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        print(" ".join(command), done.stdout, done.stderr, sep="\n", flush=True)
    return done.returncode == 0


if __name__ == "__main__":
    os.chdir(ROOT)
    everything = [*Path("csrc").rglob("*.c"), *Path("tests/c").glob("*.c")]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        sys.exit(
            not all(list(pool.map(passes, commands([*map(Path, sys.argv[1:])] or everything))))
        )
