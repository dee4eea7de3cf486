"""Builds the C extensions where there is a compiler. Everything else is in pyproject.toml."""

from setuptools import setup
from setuptools.command.build_ext import build_ext


class OptionalExtensions(build_ext):
    def finalize_options(self):
        super().finalize_options()
        for extension in self.extensions:
            extension.optional = True


setup(
    cffi_modules=["device/native/build.py:ffi", "trainer/c/build.py:ffi"],
    cmdclass={"build_ext": OptionalExtensions},
    options={"bdist_wheel": {"py_limited_api": "cp310"}},  # one wheel for every Python
)
