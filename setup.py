"""Builds the C core. Files named *_simd.c are compiled once for each SIMD level.

CFLAGS and LDFLAGS add to the flags, as usual.
"""

import os
import platform
import subprocess
import sysconfig
from collections.abc import Sequence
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


def simd_levels() -> dict[str, list[str]]:
    target = (os.environ.get("ARCHFLAGS") or sysconfig.get_platform()).lower()
    if "universal" in target:
        target = platform.machine()
    if "x86_64" in target or "amd64" in target:
        return {"avx512": AVX512, "avx2": AVX2, "baseline": []}
    if "aarch64" in target or "arm64" in target:
        return {"neon": [], "baseline": []}
    return {"baseline": []}


class BuildLevels(build_ext):
    def command_line(self) -> list[str]:
        if self.compiler.compiler_type == "msvc":  # which has no vector types, but links for clang
            return ["clang", "-fms-runtime-lib=dll", *FLAGS]
        words, rest = [], iter(self.compiler.compiler_so)
        for word in rest:  # a universal macOS Python names two architectures; build for one
            next(rest) if word == "-arch" and "ARCHFLAGS" not in os.environ else words.append(word)
        version = subprocess.run([*words, "--version"], capture_output=True, check=False).stdout
        own = [*FLAGS, "-fvisibility=hidden", *([] if b"clang" in version else GCC_FLAGS)]
        return [*words, *own, *os.environ.get("CFLAGS", "").split()]

    def build_extension(self, ext: Extension) -> None:
        includes = [*ext.include_dirs, *self.compiler.include_dirs]
        shared = [*self.command_line(), "-DPy_LIMITED_API=0x030B0000", "-Icsrc"]
        shared += [f"-isystem{folder}" for folder in includes]
        commands: list[Sequence[str]] = []
        Path(self.build_temp).mkdir(parents=True, exist_ok=True)
        for source in map(Path, ext.sources):
            levels = simd_levels() if source.stem.endswith("_simd") else {"baseline": []}
            for level, flags in levels.items():
                name = f"{source.parent.name}_{source.stem}_{level}{self.compiler.obj_extension}"
                defines = [f"-DTS_LEVEL={level}", f"-DTS_LEVEL_{level}"]
                output = str(Path(self.build_temp, name))
                commands.append([*shared, *flags, *defines, "-c", str(source), "-o", output])
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(subprocess.check_call, commands))
        self.compiler.link_shared_object(
            [command[-1] for command in commands],
            self.get_ext_fullpath(ext.name),
            libraries=self.get_libraries(ext),
            export_symbols=self.get_export_symbols(ext),
            build_temp=self.build_temp,
        )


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
