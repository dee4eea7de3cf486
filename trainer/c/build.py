"""Tells cffi how to build the trainer's extension. `setup.py` runs this from the project's root."""

import sys
from pathlib import Path

from cffi import FFI

RUNTIME, HERE = Path("device/c"), Path("trainer/c")
KERNELS = ["constants.c", "convolve*.c", "dispatch.c", "fft*.c", "kernels*.c"]

ffi = FFI()
ffi.cdef((HERE / "lvq.h").read_text("ascii"))
ffi.set_source(
    "locutor.trainer._lvq",
    '#include "lvq.h"',
    sources=[str(HERE / "lvq.c"), *(str(path) for name in KERNELS for path in sorted(RUNTIME.glob(name)))],
    depends=[str(path) for folder in (RUNTIME, HERE) for path in sorted(folder.glob("*.h"))],
    include_dirs=[str(RUNTIME), str(HERE)],
    define_macros=[("LCT_KERNELS_FROM_ENVIRONMENT", None)],
    extra_compile_args=[] if sys.platform == "win32" else ["-O3", "-fno-wrapv", "-fvisibility=hidden"],
)
