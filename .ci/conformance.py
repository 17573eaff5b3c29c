"""Builds tests/c with the C core for each target, runs it, and compares the digests.

    python .ci/conformance.py [TARGET ...]

The first target is the reference. With no names, all are run.
"""

import difflib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))
from setup import compile_all, with_flags  # noqa: E402

BUILD = ROOT / "build" / "conformance"
SANITIZE = "-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all"


class Target(NamedTuple):
    compiler: str
    machine: str = os.uname().machine
    flags: str = ""
    runner: str = ""
    link: str = "-lm -pthread"
    program: str = "conformance"
    linker: str = ""  # if not the compiler


# Neither ThreadSanitizer nor qemu-user allows threads in the child of a threaded process.
NO_FORK = "-DTS_TEST_NO_FORK"
ARM = Target("aarch64-linux-gnu-gcc", "aarch64", NO_FORK, "qemu-aarch64", "-lm -pthread -static")
WINDOWS = Target("x86_64-w64-mingw32-gcc", "x86_64", "", "wine", "-static", "conformance.exe")
TARGETS = {
    "gcc": Target("gcc"),
    "clang": Target("clang"),
    "asan": Target("gcc", flags=f"{SANITIZE} -O1 -g1 -fPIC"),
    # ThreadSanitizer's memory map does not fit every kernel's address randomisation.
    "tsan": Target("gcc", flags=f"-fsanitize=thread -g1 {NO_FORK}", runner="setarch -R"),
    "aarch64": ARM,
    "aarch64-clang": ARM._replace(compiler="clang --target=aarch64-linux-gnu"),
    # GCC on Windows spills wide vectors to a stack that it has not aligned (GCC bug 54412).
    "windows": WINDOWS._replace(flags="-Wa,-muse-unaligned-vector-move"),
    "windows-clang": WINDOWS._replace(
        compiler="clang --target=x86_64-w64-mingw32", linker=WINDOWS.compiler
    ),
}


def command_of(target: Target) -> list[str]:
    return [*with_flags(target.compiler.split()), "-Werror", *target.flags.split()]


def build(name: str) -> Path:
    target, folder = TARGETS[name], BUILD / name
    shutil.rmtree(folder, ignore_errors=True)
    core = [path for path in Path("csrc").glob("*/*.c") if path.parent.name != "python"]
    sources = [*core, *Path("tests/c").glob("*.c")]
    objects = compile_all(command_of(target), sources, target.machine, folder)
    program = folder / target.program
    linker = [target.linker] if target.linker else command_of(target)
    subprocess.check_call([*linker, *objects, *target.link.split(), "-o", program])
    return program


def run(name: str, program: Path) -> list[str]:
    command = [*TARGETS[name].runner.split(), str(program)]
    # Wine's folder links to /, which would trap every tool that walks the checkout.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        environment = {**os.environ, "WINEPREFIX": home, "WINEDEBUG": "-all"}
        text = subprocess.check_output(command, env=environment, text=True, timeout=600)
    (BUILD / name / "digests.txt").write_text(text)
    return text.splitlines()


def check(name: str, program: Path) -> list[str]:
    start = time.monotonic()
    digests = run(name, program)
    print(f"{name}: {len(digests)} digests in {time.monotonic() - start:.0f} s", flush=True)
    return digests


def main(names: list[str]) -> int:
    if unknown := set(names) - TARGETS.keys():
        sys.exit(f"no target {', '.join(unknown)}: choose from {', '.join(TARGETS)}")
    os.chdir(ROOT)
    with ThreadPoolExecutor(os.cpu_count()) as pool:  # each runs while the next is built
        runs = [pool.submit(check, name, build(name)) for name in names]
    reference = runs[0].result()
    differences = [
        line
        for name, done in zip(names, runs, strict=True)
        for line in difflib.unified_diff(reference, done.result(), names[0], name, lineterm="")
    ]
    print(*differences or ["the digests agree"], sep="\n")
    return bool(differences or not reference)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or list(TARGETS)))
