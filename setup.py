"""Builds the extension modules. Everything else is in pyproject.toml."""

import os
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

PACKAGE = Path("fastale")
DEPENDS = [p.as_posix() for p in sorted(PACKAGE.rglob("*")) if p.suffix in (".c", ".h", ".hpp")]
# The slowest to compile comes first, so that the cores finish together.
MODULES = sorted(PACKAGE.rglob("*.pyx"), key=lambda path: (path.stem != "episode", path))
# The folders of csrc/ that are linked into each module.
C_FOLDERS = {"fastale._core": ["pixels"], "fastale._emulator.emulator": ["console", "games"]}
RUNTIME = "fastale._base.cython_runtime"  # Cython's helpers, compiled once for all the modules
COLD = {"fastale._ale.calls"}  # like the runtime, it spends its time in Python's API
DIRECTIVES = {
    "language_level": 3,
    "autotestdict": False,
    "binding": False,
    "embedsignature": True,
    "embedsignature.format": "clinic",
    "boundscheck": False,
    "cdivision": True,
    "initializedcheck": False,
    "auto_pickle": False,
}

if sys.platform == "win32":
    C_FLAGS, CPP_FLAGS = ["/fp:precise", "/std:c11"], ["/std:c++17"]
    MODULE_FLAGS, COLD_FLAGS = [], []
else:
    # OpenCV rounds each product before adding it, and a fused multiply-add would not.
    C_FLAGS = ["-O3", "-g0", "-ffp-contract=off", "-fvisibility=hidden"]
    MODULE_FLAGS, COLD_FLAGS = ["-O2", "-g0", "-fvisibility=hidden"], ["-O1"]
    CPP_FLAGS = [*MODULE_FLAGS, "-std=c++17"]


def extension(source: Path) -> Extension:
    name = ".".join(source.with_suffix("").parts)
    return Extension(
        name,
        [source.as_posix()],
        depends=DEPENDS,
        include_dirs=[str(PACKAGE), numpy.get_include()],
        define_macros=[("NPY_NO_DEPRECATED_API", "NPY_1_7_API_VERSION")],
        language="c++",
        extra_compile_args=CPP_FLAGS + COLD_FLAGS * (name in COLD),
    )


def c_sources(module: str) -> list[str]:
    folders = [PACKAGE / "csrc" / name for name in C_FOLDERS.get(module, ())]
    return [str(path) for folder in folders for path in sorted(folder.rglob("*.c"))]


class Build(build_ext):
    """Keeps all cores busy: the C, and each module that Cython has done, compile beside Cython."""

    def build_extensions(self) -> None:
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            # An extension has one set of flags, so its C is compiled apart from its C++.
            objects = [threads.map(self.compile_c, c_sources(ext.name)) for ext in self.extensions]
            builds = [
                threads.submit(self.build_module, cythonized(ext), its_objects)
                for ext, its_objects in zip(self.extensions, objects, strict=True)
            ]
        for build in builds:
            build.result()

    def compile_c(self, source: str) -> str:
        return self.compiler.compile([source], self.build_temp, extra_postargs=C_FLAGS)[0]

    def build_module(self, ext: Extension, objects: Iterable[str]) -> None:
        ext.extra_objects = list(objects)
        self.build_extension(ext)


def cythonized(ext: Extension) -> Extension:
    options = {"shared_utility_qualified_name": RUNTIME, "compiler_directives": DIRECTIVES}
    ext.sources = cythonize([ext], build_dir="build", **options)[0].sources
    return ext


runtime = Extension(RUNTIME, [], extra_compile_args=MODULE_FLAGS + COLD_FLAGS)
setup(ext_modules=[*map(extension, MODULES), runtime], cmdclass={"build_ext": Build})
