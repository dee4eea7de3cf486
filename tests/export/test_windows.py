"""The C that Windows users compile: the export, and the extensions that pip builds."""

import subprocess
from pathlib import Path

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


def test_the_runtime_and_the_extensions_are_c_that_msvc_takes(need, tmp_path):
    need("clang")
    for header in ("stdlib.h", "string.h"):
        (tmp_path / header).write_text(LIBRARY)
    (tmp_path / "msvc.h").write_text(
        f"#include <stdint.h>\n#include <stdbool.h>\n#include <stddef.h>\n#pragma GCC poison {MSVC_LACKS}\n"
    )
    sources = [path for folder in ("device/c", "device/native", "trainer/c") for path in (ROOT / folder).glob("*.c")]
    flags = ["/Zs", "/W3", "/WX", "-Wvla", "-Wgnu", "-Wpointer-arith", "/clang:-ffreestanding"]
    includes = [f"/I{tmp_path}", f"/I{ROOT}/device/c", "/FImsvc.h"]
    result = subprocess.run([*CLANG_CL, *flags, *includes, "--", *sources], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


def test_mingw_builds_the_export(export, need, tmp_path):
    need(MINGW)
    export("c", tmp_path)
    command = [MINGW, "-std=c99", "-Wall", "-Wextra", "-Werror", *tmp_path.glob("*.c"), "-o", tmp_path / "identify.exe"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    assert (tmp_path / "identify.exe").read_bytes().startswith(b"MZ")
