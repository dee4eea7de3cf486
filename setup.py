"""Builds the C extensions and the WebAssembly runtime where there is a compiler. The rest is in pyproject.toml."""

import runpy
from pathlib import Path
from subprocess import CalledProcessError

from setuptools import setup
from setuptools.command.build_ext import build_ext


class OptionalExtensions(build_ext):
    def finalize_options(self):
        super().finalize_options()
        for extension in self.extensions:
            extension.optional = True

    def run(self):
        super().run()
        packages = Path() if self.inplace else Path(self.build_lib, "locutor")
        try:
            runpy.run_path("device/web/build.py")["build"](packages / "device/web/locutor.wasm")
        except CalledProcessError:
            self.warn("the WebAssembly runtime was not built")


setup(
    cffi_modules=["device/native/build.py:ffi", "trainer/c/build.py:ffi"],
    cmdclass={"build_ext": OptionalExtensions},
    options={"bdist_wheel": {"py_limited_api": "cp310"}},  # one wheel for every Python
)
