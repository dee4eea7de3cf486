"""Says who speaks in each WAV file (16 kHz, mono, 16-bit), as `locutor identify --json` does."""

import json
import sys
import wave
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from locutor.device import Recognizer


def chunks(path: str) -> Iterator[NDArray[np.int16]]:
    with wave.open(path) as wav:
        if (wav.getframerate(), wav.getnchannels(), wav.getsampwidth()) != (16000, 1, 2):
            raise wave.Error("not 16 kHz mono 16-bit PCM")
        while data := wav.readframes(1 << 18):
            yield np.frombuffer(data, np.int16, len(data) // 2)


def main(paths: list[str]) -> int:
    recognizer = Recognizer.open(Path(__file__).with_name("model.lct"))
    status = 0
    for path in paths:
        try:
            print(json.dumps({"file": path} | vars(recognizer.identify(chunks(path)))))
        except (OSError, EOFError, RuntimeError, wave.Error) as error:  # `wave` raises all four.
            print(f"{path}: {str(error) or 'ends before its samples'}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]) if sys.argv[1:] else f"usage: {sys.argv[0]} FILE.wav...")
