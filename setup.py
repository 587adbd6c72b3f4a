"""Builds the extension modules. Everything else is in pyproject.toml."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

PACKAGE = Path("fastale")
DEPENDS = [p.as_posix() for p in sorted(PACKAGE.rglob("*")) if p.suffix in (".c", ".h", ".hpp")]
CORES = min(os.cpu_count() or 1, 8)
# Cython's runtime, compiled once for all the modules.
SHARED = "fastale._base.cython_runtime"
# The folders of csrc/ that are linked into each module.
C_FOLDERS = {"fastale._core": ["pixels"], "fastale._emulator.emulator": ["console", "games"]}

if sys.platform == "win32":
    C_FLAGS, SHARED_FLAGS, CPP_FLAGS = ["/fp:precise", "/std:c11"], [], ["/std:c++17"]
else:
    # OpenCV rounds each product before adding it, and a fused multiply-add would not.
    C_FLAGS = ["-O3", "-g0", "-ffp-contract=off", "-fvisibility=hidden"]
    SHARED_FLAGS = ["-O2", "-g0", "-fvisibility=hidden"]
    CPP_FLAGS = [*SHARED_FLAGS, "-std=c++17"]


def extension(source: Path) -> Extension:
    return Extension(
        ".".join(source.with_suffix("").parts),
        [source.as_posix()],
        depends=DEPENDS,
        include_dirs=[str(PACKAGE), numpy.get_include()],
        define_macros=[("NPY_NO_DEPRECATED_API", "NPY_1_7_API_VERSION")],
        language="c++",
        extra_compile_args=CPP_FLAGS,
    )


class BuildWithC(build_ext):
    """An extension has one set of flags, so its C is compiled apart from its C++."""

    def compile_c(self, source: Path) -> str:
        return self.compiler.compile([str(source)], self.build_temp, extra_postargs=C_FLAGS)[0]

    def build_extension(self, ext: Extension) -> None:
        folders = [PACKAGE / "csrc" / name for name in C_FOLDERS.get(ext.name, ())]
        sources = [path for folder in folders for path in sorted(folder.rglob("*.c"))]
        with ThreadPoolExecutor(CORES) as threads:
            ext.extra_objects = list(threads.map(self.compile_c, sources))
        super().build_extension(ext)


if __name__ == "__main__":  # Cython's worker processes may import this file
    setup(
        ext_modules=cythonize(
            [
                *map(extension, sorted(PACKAGE.rglob("*.pyx"))),
                Extension(SHARED, [], extra_compile_args=SHARED_FLAGS),
            ],
            build_dir="build",
            nthreads=CORES,
            shared_utility_qualified_name=SHARED,
            compiler_directives={
                "language_level": 3,
                "autotestdict": False,
                "binding": False,
                "embedsignature": True,
                "embedsignature.format": "clinic",
                "boundscheck": False,
                "cdivision": True,
                "initializedcheck": False,
                "auto_pickle": False,
            },
        ),
        cmdclass={"build_ext": BuildWithC},
        options={"build_ext": {"parallel": CORES}},
    )
