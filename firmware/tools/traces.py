"""What a model costs an Arm processor under Linux, in instructions, counted from QEMU's log of the blocks it runs."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from emulation import Build


def count(build: Build, model: Path, audio: Path, *flags: str) -> dict[str, int]:
    """The mean for a frame of speech, and the whole clip with its answer. `flags` are QEMU's."""
    log = build.folder / "trace.log"
    tracing = f"QEMU_FLAGS=-d in_asm,exec,nochain -D {log} {' '.join(flags)}"
    kinds = np.array(build.run("trace", model, tracing, console=f"{audio}\n").split())
    with log.open() as lines:
        costs = np.array([*_between_marks(lines)][1:])
    log.unlink()
    return {"frame": round(costs[kinds == "frame"].mean()), "clip": int(costs[kinds != "harness"].sum())}


def _between_marks(log: Iterable[str]) -> Iterator[int]:
    """QEMU lists a block's instructions once, just before it first runs, and then names it at each run."""
    sizes: dict[str, int] = {}
    listed = total = 0
    for line in log:
        if line.startswith("Trace"):
            if listed:
                sizes[line], listed = listed, 0
            if line.endswith(" trace_mark\n"):
                yield total
                total = 0
            else:
                total += sizes[line]
        elif line.startswith("0x"):
            listed += 1
