"""Live audio from another program, passed on as soon as it arrives."""

import io
import re
import wave
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from locutor.audio.convert import RATE, to_pcm
from locutor.audio.decode import MAX_RATE, MIN_RATE
from locutor.device.errors import AudioError

_READ_BYTES = 1 << 16
_OTHER_FORMATS = re.compile(rb"RIFX|RF64|fLaC|OggS|ID3|FORM|caff|\.snd|\x1aE\xdf\xa3|....ftyp", re.DOTALL)
_REFUSAL = "standard input: takes raw 16-bit mono PCM at 16 kHz, or 16-bit mono WAV; give other files by name"


def piped(source: io.BufferedReader) -> Iterator[NDArray[np.int16]]:
    """Raw little-endian PCM, or a WAV stream such as recorders write. Its stated length is ignored."""
    if source.isatty():
        raise AudioError("standard input: is a terminal, not audio")
    start = source.peek(8)
    if _OTHER_FORMATS.match(start):
        raise AudioError(_REFUSAL)
    rate = _read_wav_header(source) if start.startswith(b"RIFF") else RATE
    return to_pcm(_samples(source), rate)


def _read_wav_header(source: io.BufferedReader) -> int:
    try:
        with wave.open(source, "rb") as header:
            channels, width, rate, *_ = header.getparams()
    except (wave.Error, EOFError, RuntimeError):  # the last is for a chunk that overruns the file
        raise AudioError(_REFUSAL) from None
    if (channels, width) != (1, 2) or not MIN_RATE <= rate <= MAX_RATE:
        raise AudioError(_REFUSAL)
    return rate


def _samples(source: io.BufferedReader) -> Iterator[NDArray[np.int16]]:
    odd_byte = b""
    while arrived := source.read1(_READ_BYTES):
        data = odd_byte + arrived
        count = len(data) // 2
        odd_byte = data[2 * count :]
        yield np.frombuffer(data, "<i2", count)
