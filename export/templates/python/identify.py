"""Says who speaks in each WAV file (16 kHz, mono, 16-bit), as `locutor identify --json` does."""

import json
import struct
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from locutor.device import Recognizer

PCM, EXTENSIBLE = 1, 0xFFFE


def chunks(path: str) -> Iterator[NDArray[np.int16]]:
    """Python's `wave` will not do: it reads no unfinished file, and before 3.12 no extensible one."""
    with Path(path).open("rb") as wav:
        if wav.read(4) != b"RIFF" or wav.read(8)[4:] != b"WAVE":
            raise ValueError("not a WAV file")
        form = b""
        while len(head := wav.read(8)) == 8 and not head.startswith(b"data"):
            size = int.from_bytes(head[4:], "little")
            start = wav.read(min(size, 16))
            wav.seek(size + size % 2 - len(start), 1)
            form = start if head.startswith(b"fmt ") else form
        if len(head) < 8 or len(form) < 16:
            raise ValueError("ends before its samples")
        coding, channels, rate, bits = struct.unpack("<HHI6xH", form)
        if coding not in (PCM, EXTENSIBLE) or (rate, channels, bits) != (16000, 1, 16):
            raise ValueError("not 16 kHz mono 16-bit PCM")
        left = int.from_bytes(head[4:], "little") or sys.maxsize  # A recorder that was stopped leaves 0.
        while data := wav.read(min(left, 1 << 19)):
            left -= len(data)
            yield np.frombuffer(data, "<i2", len(data) // 2)


def main(paths: list[str]) -> int:
    recognizer = Recognizer.open(Path(__file__).with_name("model.lct"))
    status = 0
    for path in paths:
        try:
            print(json.dumps({"file": path} | vars(recognizer.identify(chunks(path)))))
        except (OSError, ValueError) as error:
            print(f"{path}: {error}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]) if sys.argv[1:] else f"usage: {sys.argv[0]} FILE.wav...")
