"""Builds the extension modules. Everything else is in pyproject.toml."""

import os
import sys
from pathlib import Path

import numpy
from Cython.Build import cythonize
from setuptools import Extension, setup

CSRC = Path("fastale/csrc")
# The modules that wrap plain C. The others are C++.
C_SOURCES = {"_core": ["*.c"], "_bridge": ["engine/*.c", "bridge/*.c"]}

if sys.platform == "win32":
    C_FLAGS, CPP_FLAGS = ["/fp:precise", "/std:c11"], ["/std:c++17"]
else:
    # OpenCV rounds each product before adding it, and a fused multiply-add would not.
    C_FLAGS = ["-O3", "-g0", "-ffp-contract=off", "-fvisibility=hidden"]
    CPP_FLAGS = ["-O2", "-g0", "-std=c++17", "-fvisibility=hidden"]


def extension(source: Path) -> Extension:
    patterns = C_SOURCES.get(source.stem, ())
    c_sources = [path for pattern in patterns for path in sorted(CSRC.glob(pattern))]
    return Extension(
        f"fastale.{source.stem}",
        [path.as_posix() for path in (source, *c_sources)],
        depends=[path.as_posix() for path in sorted(CSRC.rglob("*.h*"))],
        include_dirs=[str(CSRC), numpy.get_include()],
        define_macros=[("NPY_NO_DEPRECATED_API", "NPY_1_7_API_VERSION")],
        language="c" if c_sources else "c++",
        extra_compile_args=C_FLAGS if c_sources else CPP_FLAGS,
        libraries=["dl"] if sys.platform == "linux" else [],
    )


setup(
    ext_modules=cythonize(
        [extension(source) for source in sorted(Path("fastale").glob("*.pyx"))],
        build_dir="build",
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
    options={"build_ext": {"parallel": os.cpu_count()}},
)
