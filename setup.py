"""Builds the extension modules. Everything else is in pyproject.toml."""

import os
import sys
from pathlib import Path

import numpy
from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

PACKAGE = Path("fastale")
DEPENDS = [p.as_posix() for p in sorted(PACKAGE.rglob("*")) if p.suffix in (".c", ".h", ".hpp")]
# The plain C that is linked into each module.
C_SOURCES = {
    "fastale._core": ["csrc/pixels/*.c"],
    "fastale._emulator.emulator": ["csrc/engine/*.c", "csrc/games/*.c"],
}

if sys.platform == "win32":
    C_FLAGS, CPP_FLAGS = ["/fp:precise", "/std:c11"], ["/std:c++17"]
else:
    # OpenCV rounds each product before adding it, and a fused multiply-add would not.
    C_FLAGS = ["-O3", "-g0", "-ffp-contract=off", "-fvisibility=hidden"]
    CPP_FLAGS = ["-O2", "-g0", "-std=c++17", "-fvisibility=hidden"]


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

    def build_extension(self, ext: Extension) -> None:
        patterns = C_SOURCES.get(ext.name, ())
        sources = [path.as_posix() for each in patterns for path in sorted(PACKAGE.glob(each))]
        ext.extra_objects = self.compiler.compile(sources, self.build_temp, extra_postargs=C_FLAGS)
        super().build_extension(ext)


if __name__ == "__main__":  # Cython's worker processes may import this file
    setup(
        ext_modules=cythonize(
            [extension(source) for source in sorted(PACKAGE.rglob("*.pyx"))],
            build_dir="build",
            nthreads=min(os.cpu_count() or 1, 8),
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
        options={"build_ext": {"parallel": os.cpu_count()}},
    )
