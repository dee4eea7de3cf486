"""The C that Windows users compile: the export, and the extensions that pip builds."""

import subprocess
from pathlib import Path

import pytest

from locutor.device.native.batch import kernel_sets

ROOT = Path(__file__).parents[2]
CLANG_CL = ["clang", "--driver-mode=cl", "--target=x86_64-pc-windows-msvc"]
MINGW = "x86_64-w64-mingw32-gcc"

# clang-cl knows more C than MSVC does without a flag, so that is taken away. Only MSVC's own spellings remain.
MSVC_LACKS = "restrict _Alignas _Alignof _Atomic _Generic _Noreturn _Static_assert __attribute__ __typeof__ __asm__"
# Microsoft's headers are not at hand. These declare what the sources take from them.
LIBRARY = """
#include <stddef.h>
void *memchr(const void *, int, size_t), *memset(void *, int, size_t);
void *memcpy(void *, const void *, size_t), *memmove(void *, const void *, size_t);
int memcmp(const void *, const void *, size_t), strcmp(const char *, const char *);
size_t strlen(const char *);
char *strcpy(char *, const char *);
void *malloc(size_t), *calloc(size_t, size_t), free(void *);
"""


@pytest.fixture
def msvc(need, tmp_path):
    """The flags that stand in for it."""
    need("clang")
    for header in ("stdlib.h", "string.h"):
        (tmp_path / header).write_text(LIBRARY)
    known = "".join(f"#include <{name}.h>\n" for name in ("stdint", "stdbool", "stddef", "intrin"))
    (tmp_path / "msvc.h").write_text(f"{known}#pragma GCC poison {MSVC_LACKS}\n")
    flags = ["/W3", "/WX", "-Wvla", "-Wgnu", "-Wpointer-arith", "/clang:-ffreestanding"]
    return [*flags, f"/I{tmp_path}", f"/I{ROOT}/device/c", f"/I{ROOT}/device/c/include", "/FImsvc.h"]


def test_the_runtime_and_the_extensions_are_c_that_msvc_takes(msvc):
    sources = [path for folder in ("device/c", "device/native", "trainer/c") for path in (ROOT / folder).rglob("*.c")]
    result = subprocess.run([*CLANG_CL, "/Zs", "/arch:AVX2", *msvc, "--", *sources], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.skipif("avx2" not in kernel_sets(), reason="needs AVX2")
def test_msvc_finds_the_avx2_kernels_and_they_give_the_portable_bits(need, tmp_path):
    """Compiled for Windows as far as LLVM's own code, and from there for this machine."""
    need("clang")
    for header in ("stdio.h", "stdlib.h", "string.h"):
        (tmp_path / header).write_text(f"{LIBRARY}int printf(const char *, ...), puts(const char *);")
    (tmp_path / "main.c").write_text('#include "tests/firmware/kernels.c"\nint main(void) { return run(0, 0); }')
    runtime = [path for files in ("base/*.c", "kernels/*.c", "*/spectrum.c") for path in ROOT.glob(f"device/c/{files}")]
    includes = [f"-I{folder}" for folder in (tmp_path, ROOT, ROOT / "device/c", ROOT / "firmware")]
    windows = ["clang", "--target=x86_64-pc-windows-msvc", "-mavx2", "-ffreestanding", "-c", "-emit-llvm", *includes]
    subprocess.run([*windows, *runtime, "main.c"], cwd=tmp_path, check=True)
    subprocess.run(["clang", "-w", "-no-pie", *tmp_path.glob("*.bc")], cwd=tmp_path, check=True)
    assert subprocess.check_output(tmp_path / "a.out", text=True) == "avx2: 0 failures\n"


def test_mingw_builds_the_export(export, need, tmp_path):
    need(MINGW)
    export("c", tmp_path)
    command = [MINGW, "-std=c99", "-Wall", "-Wextra", "-Werror", *tmp_path.glob("*.c"), "-o", tmp_path / "identify.exe"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    assert (tmp_path / "identify.exe").read_bytes().startswith(b"MZ")
