"""Tells cffi how to build the trainer's extension. `setup.py` runs this from the project's root."""

import sys
from pathlib import Path

from cffi import FFI

RUNTIME, HERE = Path("device/c"), Path("trainer/c")
KERNELS = [RUNTIME / "base/constants.c", *sorted(RUNTIME.glob("kernels/*.c"))]

ffi = FFI()
ffi.cdef((HERE / "lvq.h").read_text("ascii"))
ffi.set_source(
    "locutor.trainer._lvq",
    '#include "lvq.h"',
    sources=[str(HERE / "lvq.c"), *map(str, KERNELS)],
    depends=[str(path) for folder in (RUNTIME, HERE) for path in sorted(folder.rglob("*.h"))],
    include_dirs=[str(RUNTIME), str(HERE)],
    define_macros=[("LCT_KERNELS_FROM_ENVIRONMENT", None)],
    extra_compile_args=[] if sys.platform == "win32" else ["-O3", "-fno-wrapv", "-fvisibility=hidden"],
)
