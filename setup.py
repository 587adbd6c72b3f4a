"""Builds the extension modules. Everything else is in pyproject.toml."""

import os
import sys
import sysconfig
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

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
COLD = {RUNTIME, "fastale._ale.calls"}  # these spend their time in Python's API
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


class Flags(NamedTuple):
    """For the C, and for Cython's modules, which are C++ but for the runtime."""

    c: list[str]
    avx2: list[str]  # added for the C files of that name
    module: list[str]
    cpp: list[str]
    cold: list[str]


# OpenCV rounds each product before adding it, and a fused multiply-add would not. platform.h says
# so to MSVC. Without the macro, its std::mutex crashes beside an older msvcp140.dll.
MSVC = Flags(
    c=["/std:c11", "/fp:precise"],
    avx2=["/arch:AVX2"],
    module=[],
    cpp=["/std:c++17", "/D_DISABLE_CONSTEXPR_MUTEX_CONSTRUCTOR"],
    cold=[],
)
ALWAYS = ["-g0", "-ffp-contract=off", "-fvisibility=hidden"]
GNU = Flags(c=["-O3", *ALWAYS], avx2=[], module=["-O2", *ALWAYS], cpp=["-std=c++17"], cold=["-O1"])

# Python's own target can be too old for C++17's library, and for the JIT's calls.
if sys.platform == "darwin":
    target = sysconfig.get_config_var("MACOSX_DEPLOYMENT_TARGET")
    if int(str(os.environ.get("MACOSX_DEPLOYMENT_TARGET") or target or 0).split(".")[0]) < 11:
        os.environ["MACOSX_DEPLOYMENT_TARGET"] = "11.0"


def extension(source: Path) -> Extension:
    name = ".".join(source.with_suffix("").parts)
    return Extension(
        name,
        [source.as_posix()],
        depends=DEPENDS,
        include_dirs=[str(PACKAGE), numpy.get_include()],
        define_macros=[("NPY_NO_DEPRECATED_API", "NPY_1_7_API_VERSION")],
        language="c++",
    )


def c_sources(module: str) -> list[str]:
    folders = [PACKAGE / "csrc" / name for name in C_FOLDERS.get(module, ())]
    return [str(path) for folder in folders for path in sorted(folder.rglob("*.c"))]


class Build(build_ext):
    """Keeps all cores busy: the C, and each module that Cython has done, compile beside Cython."""

    def build_extensions(self) -> None:
        self.flags = MSVC if self.compiler.compiler_type == "msvc" else GNU
        if self.flags is MSVC and not self.compiler.initialized:
            self.compiler.initialize()  # or several threads would, and it allows only one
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
        flags = self.flags.c + self.flags.avx2 * source.endswith("avx2.c")
        return self.compiler.compile([source], self.build_temp, extra_postargs=flags)[0]

    def build_module(self, ext: Extension, objects: Iterable[str]) -> None:
        cpp, cold = self.flags.cpp * (ext.language == "c++"), self.flags.cold * (ext.name in COLD)
        ext.extra_compile_args = self.flags.module + cpp + cold
        ext.extra_objects = list(objects)
        self.build_extension(ext)


def cythonized(ext: Extension) -> Extension:
    options = {"shared_utility_qualified_name": RUNTIME, "compiler_directives": DIRECTIVES}
    ext.sources = cythonize([ext], build_dir="build", **options)[0].sources
    return ext


setup(ext_modules=[*map(extension, MODULES), Extension(RUNTIME, [])], cmdclass={"build_ext": Build})
