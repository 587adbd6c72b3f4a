"""Builds the extension modules. Everything else is in pyproject.toml."""

import os
import sys
from pathlib import Path

import numpy
from Cython.Build import cythonize
from setuptools import Extension, setup

PACKAGE = Path("fastale")
HEADERS = [path.as_posix() for path in sorted(PACKAGE.rglob("*.h*"))]
# The modules that wrap plain C. The others are C++.
C_SOURCES = {
    "fastale._core": ["csrc/pixels/*.c"],
    "fastale._ale.bridge": ["csrc/engine/*.c", "_ale/csrc/*.c"],
}

if sys.platform == "win32":
    C_FLAGS, CPP_FLAGS = ["/fp:precise", "/std:c11"], ["/std:c++17"]
else:
    # OpenCV rounds each product before adding it, and a fused multiply-add would not.
    C_FLAGS = ["-O3", "-g0", "-ffp-contract=off", "-fvisibility=hidden"]
    CPP_FLAGS = ["-O2", "-g0", "-std=c++17", "-fvisibility=hidden"]


def extension(source: Path) -> Extension:
    name = ".".join(source.with_suffix("").parts)
    c_sources = [path for each in C_SOURCES.get(name, ()) for path in sorted(PACKAGE.glob(each))]
    return Extension(
        name,
        [path.as_posix() for path in (source, *c_sources)],
        depends=HEADERS,
        include_dirs=[str(PACKAGE), numpy.get_include()],
        define_macros=[("NPY_NO_DEPRECATED_API", "NPY_1_7_API_VERSION")],
        language="c" if c_sources else "c++",
        extra_compile_args=C_FLAGS if c_sources else CPP_FLAGS,
        libraries=["dl"] if sys.platform == "linux" else [],
    )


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
        options={"build_ext": {"parallel": os.cpu_count()}},
    )
