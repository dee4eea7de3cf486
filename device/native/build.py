"""Tells cffi how to build the C runtime as a Python extension. `setup.py` runs this from the project's root."""

import re
import sys
from pathlib import Path

from cffi import FFI

RUNTIME, BINDING = Path("device/c"), Path("device/native")
HEADERS = [*(RUNTIME / f"include/locutor{part}.h" for part in ("", "_audio", "_roster")), BINDING / "batch.h"]


def declarations(header: Path) -> str:
    """A header without the lines that cffi cannot parse."""
    return re.sub(r"#ifdef __cplusplus.*?#endif|^#[^\n]*", "", header.read_text("ascii"), flags=re.M | re.S)


ffi = FFI()
ffi.cdef("".join(map(declarations, HEADERS)))
ffi.set_source(
    "locutor.device.native._runtime",
    "".join(f'#include "{header.name}"\n' for header in HEADERS),
    sources=[str(path) for folder in (RUNTIME, BINDING) for path in sorted(folder.rglob("*.c"))],
    depends=[str(path) for folder in (RUNTIME, BINDING) for path in sorted(folder.rglob("*.h"))],
    include_dirs=[str(RUNTIME), str(RUNTIME / "include"), str(BINDING)],
    define_macros=[("LCT_KERNELS_FROM_ENVIRONMENT", None)],
    extra_compile_args=[] if sys.platform == "win32" else ["-O3", "-fno-wrapv", "-fvisibility=hidden"],
)
