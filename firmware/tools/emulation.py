"""Builds and runs the firmware through its Makefile."""

import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

FIRMWARE = Path(__file__).resolve().parents[1]

# The programs that each target needs.
TOOLS = {
    "host": ("cc",),
    "m4": ("arm-none-eabi-gcc", "qemu-system-arm"),
    "m0": ("arm-none-eabi-gcc", "qemu-system-arm"),
    "armv5": ("arm-linux-gnueabi-gcc", "qemu-arm"),
    "armv6": ("arm-linux-gnueabi-gcc", "qemu-arm"),
    "armv7": ("arm-linux-gnueabi-gcc", "qemu-arm"),
    "aarch64": ("aarch64-linux-gnu-gcc", "qemu-aarch64"),
    "rv32": ("riscv64-unknown-elf-gcc", "qemu-system-riscv32"),
    "rp2040": ("arm-none-eabi-gcc", "node"),
    "wasm": ("clang", "wasm-ld", "node"),
}
RP2040JS = FIRMWARE / "node_modules/rp2040js"


@dataclass(frozen=True)
class Build:
    target: str
    folder: Path
    settings: tuple[str, ...] = ()  # More of the Makefile's variables, as NAME=VALUE.

    def make(self, *arguments: str, console: str = "") -> subprocess.CompletedProcess[str]:
        command = ["make", "-s", "--no-print-directory", f"TARGET={self.target}", f"OUT={self.folder}"]
        return subprocess.run(
            [*command, f"PYTHON={sys.executable}", *self.settings, *arguments],
            cwd=FIRMWARE,
            input=console,
            capture_output=True,
            encoding="utf-8",
            timeout=600,
        )

    def run(self, program: str | Path, image: Path, *settings: str, console: str = "") -> str:
        """What a program prints, with `image` in its flash. Raises RuntimeError if it fails."""
        return _output(self.make("run", f"PROGRAM={program}", f"IMAGE={image}", *settings, console=console))

    def code_size(self, *headers: str) -> int:
        """The code and constants of all the functions in these headers."""
        listing = _output(self.make("size", f"INTERFACE={' '.join(headers)}"))
        sizes = {name: int(size) for name, size in re.findall(r"^\.(\S+) +(\d+)", listing, re.M)}
        if sizes.get("data") or sizes.get("bss"):
            raise RuntimeError("the runtime has a mutable global")
        return sizes["text"] + sizes["rodata"] + sizes.get("ARM.exidx", 0)


def _output(result: subprocess.CompletedProcess[str]) -> str:
    if result.returncode:
        raise RuntimeError(result.stdout + result.stderr)
    return result.stdout
