"""Runs the Python tests that reach the C code on an extension built with ASan and UBSan.

    python .ci/sanitize.py [PYTEST ARGUMENT ...]

It links the objects that `python .ci/conformance.py asan` has built.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from conformance import BUILD, ROOT, TARGETS, command_of, compile_all
from tidy import PYTHON_HEADERS

HOME = BUILD / "extension"
TESTS = [
    "test_*_engine.py",
    "test_render_*.py",
    "test_terms.py",
    "test_buffers.py",
    "test_scenes.py",
    "test_reader_helpers.py",
    "test_obj.py",
    "test_gltf.py",
    "test_untrusted_models.py",
]
# ASan's allocator may stay locked in a forked child, and ASan does not fit in the memory that the
# process which parses FBX is allowed. Most tests of untrusted references include an FBX file.
CHOSEN = "not forked_child and not fbx and (mutated or not untrusted)"


def build() -> None:
    target = TARGETS["asan"]
    core = [path for path in (BUILD / "asan").glob("*.o") if not path.name.startswith("c_")]
    if not core:
        sys.exit("run `python .ci/conformance.py asan` first")
    shutil.rmtree(HOME, ignore_errors=True)
    shutil.copytree("toonshade", HOME / "toonshade", ignore=shutil.ignore_patterns("*.so"))
    sources = Path("csrc/python").glob("*.c")
    binding = compile_all([*command_of(target), *PYTHON_HEADERS], sources, target.machine, HOME)
    library = HOME / "toonshade" / "_toonshade.abi3.so"
    subprocess.check_call([*command_of(target), "-shared", *core, *binding, "-lm", "-o", library])


def run(arguments: list[str]) -> int:
    # Python is not instrumented, so the runtime must load first, and C++'s with it for exceptions.
    runtimes = [
        subprocess.check_output(["gcc", f"-print-file-name={name}"], text=True).strip()
        for name in ("libasan.so", "libstdc++.so")
    ]
    environment = {
        **os.environ,
        "LD_PRELOAD": " ".join(runtimes),
        "ASAN_OPTIONS": "detect_leaks=0:allocator_may_return_null=1",
        "UBSAN_OPTIONS": "print_stacktrace=1",
        "PYTHONMALLOC": "malloc",
        "PYTHONPATH": str(HOME),
    }
    check = f"import toonshade; assert toonshade.__file__.startswith({str(HOME)!r})"
    subprocess.check_call([sys.executable, "-c", check], env=environment, cwd=HOME)
    tests = [str(path) for pattern in TESTS for path in sorted((ROOT / "tests").glob(pattern))]
    pytest = [str(Path(sysconfig.get_path("scripts"), "pytest")), "-q", "--capture=sys"]
    chosen = arguments or ["-n", "auto", "-k", CHOSEN, *tests]
    return subprocess.call([*pytest, *chosen], env=environment, cwd=HOME)


if __name__ == "__main__":
    os.chdir(ROOT)
    build()
    sys.exit(run(sys.argv[1:]))
