"""Builds the C core. Files named *_simd.c are compiled once for each SIMD level.

CFLAGS and LDFLAGS add to the flags, as usual.
"""

import os
import platform
import shlex
import shutil
import subprocess
import sysconfig
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

AVX2 = ["-mavx2", "-mfma", "-mbmi", "-mbmi2"]
AVX512 = [*AVX2, "-mavx512f", "-mavx512dq", "-mavx512bw", "-mavx512vl"]
# The same bytes everywhere need every rounding to be the one that the source spells out.
FLAGS = [
    *("-std=c11", "-O2", "-g0", "-ffp-contract=off", "-fno-math-errno", "-ftree-vectorize"),
    *("-fno-strict-aliasing", "-Wall", "-Wextra"),
]
# GCC interleaves the vectors of a chunk only when asked. Clang always does.
GCC_FLAGS = ["-fschedule-insns", "-fsched-pressure", "-fvect-cost-model=dynamic"]


def simd_levels(target: str) -> dict[str, list[str]]:
    """The levels of a platform, as in TS_LEVELS of csrc/platform/cpu.h, with their flags."""
    if "x86_64" in target or "amd64" in target:
        return {"avx512": AVX512, "avx2": AVX2, "baseline": []}
    if "aarch64" in target or "arm64" in target:
        return {"neon": [], "baseline": []}
    return {"baseline": []}


def with_flags(compiler: Sequence[str]) -> list[str]:
    version = subprocess.run([*compiler, "--version"], capture_output=True, check=False).stdout
    return [*compiler, *FLAGS, *([] if b"clang" in version else GCC_FLAGS)]


def units(sources: Iterable[Path], target: str) -> Iterator[tuple[Path, str, list[str]]]:
    """Each compilation: a source, a level, and the flags that it adds. The longest come first."""
    for source in sorted(sources, key=lambda path: (not path.stem.endswith("_simd"), path)):
        levels = simd_levels(target) if source.stem.endswith("_simd") else {"baseline": []}
        for level, flags in levels.items():
            defines = [f"-DTS_LEVEL={level}", f"-DTS_LEVEL_{level}", "-DPy_LIMITED_API=0x030B0000"]
            yield source, level, ["-Icsrc", *flags, *defines]


def compile_all(
    command: Sequence[str], sources: Iterable[Path], target: str, folder: Path, suffix: str = ".o"
) -> list[str]:
    """Compiles on every core, and returns the object files."""
    folder.mkdir(parents=True, exist_ok=True)
    commands = []
    for source, level, flags in units(sources, target):
        output = folder / f"{source.parent.name}_{source.stem}_{level}{suffix}"
        commands.append([*command, *flags, "-c", str(source), "-o", str(output)])
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(subprocess.check_call, commands))
    return [command[-1] for command in commands]


class BuildLevels(build_ext):
    def target(self) -> str:
        target = (os.environ.get("ARCHFLAGS") or sysconfig.get_platform()).lower()
        if target.count("-arch") > 1:
            raise SystemExit("toonshade builds for one architecture: name only one in ARCHFLAGS")
        return platform.machine() if "universal" in target else target

    def command_line(self) -> list[str]:
        if self.compiler.compiler_type == "msvc":  # which has no vector types, but links for clang
            if not shutil.which("clang"):
                raise SystemExit("toonshade needs clang on the PATH: `winget install LLVM.LLVM`")
            return with_flags(["clang", "-fms-runtime-lib=dll"])
        words, rest = [], iter(self.compiler.compiler_so)
        for word in rest:  # a universal macOS Python names two architectures; build for one
            next(rest) if word == "-arch" and "ARCHFLAGS" not in os.environ else words.append(word)
        return [*with_flags(words), "-fvisibility=hidden"]

    def build_extension(self, ext: Extension) -> None:
        command = [*self.command_line(), *shlex.split(os.environ.get("CFLAGS", ""))]
        command += [f"-isystem{path}" for path in [*ext.include_dirs, *self.compiler.include_dirs]]
        sources, folder = map(Path, ext.sources), Path(self.build_temp)
        objects = compile_all(command, sources, self.target(), folder, self.compiler.obj_extension)
        self.compiler.link_shared_object(
            objects,
            self.get_ext_fullpath(ext.name),
            libraries=self.get_libraries(ext),
            export_symbols=self.get_export_symbols(ext),
            build_temp=self.build_temp,
        )


if __name__ == "__main__":  # the scripts in .ci import the flags
    setup(
        ext_modules=[
            Extension(
                "toonshade._toonshade",
                sources=sorted(path.as_posix() for path in Path("csrc").rglob("*.c")),
                depends=sorted(path.as_posix() for path in Path("csrc").rglob("*.h")),
                include_dirs=[numpy.get_include()],
                libraries=[] if os.name == "nt" else ["m", "pthread"],
                py_limited_api=True,
            )
        ],
        cmdclass={"build_ext": BuildLevels},
        options={"bdist_wheel": {"py_limited_api": "cp311"}},
    )
