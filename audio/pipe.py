"""Live audio from another program, passed on as soon as it arrives."""

import io
import queue
import re
import threading
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from locutor.audio.block import Block
from locutor.audio.convert import channels, convert, errors_named, to_pcm, usable
from locutor.audio.decode import finite
from locutor.audio.mix import Mix
from locutor.device.arrays import Floats
from locutor.device.errors import AudioError

NAME = "standard input"
START_BYTES = 8192  # enough for several packets at any bit rate, and a quarter of a second of raw PCM
READ_BYTES = 1 << 16
BACKLOG_BLOCKS = 64
# Their headers can be longer than the start, which then proves nothing by failing to decode.
_STREAMS = re.compile(rb"RIF[FX]|RF64|riff|fLaC|OggS|ID3[\x02-\x04]|\.snd|\x1aE\xdf\xa3|#!AMR|NIST_1A|FLV\x01")
# These may keep their index at the end, or need to be read out of order.
_FILES = re.compile(rb"....ftyp|caff|FORM|0&\xb2u|wvpk|TTA1|MAC |\.RMF", re.DOTALL)


def piped(source: io.BufferedReader) -> Iterator[NDArray[np.int16]]:
    """Audio in any format that FFmpeg knows, or else raw little-endian 16-bit mono PCM at 16 kHz."""
    from locutor.audio.ffmpeg import decodes, live_blocks

    with errors_named(NAME):
        if source.isatty():
            raise AudioError("is a terminal, not audio")
        start = source.read(START_BYTES)
        whole = _Rewound(start, source)
        if _STREAMS.match(start) or decodes(start):
            recording = usable(finite(_in_background(live_blocks(whole, is_wav=start[8:12] == b"WAVE"))), NAME)
            first = next(recording)
            yield from to_pcm(_mixed(first, recording), first.rate)
        elif _FILES.match(start):
            yield from convert(whole, NAME)
        else:
            yield from _raw_samples(whole)


class _Rewound(io.RawIOBase):
    """A pipe from its beginning, although its start has been read. A read waits only if nothing has arrived."""

    def __init__(self, start: bytes, rest: io.BufferedReader) -> None:
        self._start, self._rest = io.BytesIO(start), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._start.read(len(buffer)) or self._rest.read1(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def _raw_samples(source: io.RawIOBase) -> Iterator[NDArray[np.int16]]:
    odd_byte = b""
    while arrived := source.read(READ_BYTES):
        data = odd_byte + arrived
        count = len(data) // 2
        odd_byte = data[2 * count :]
        yield np.frombuffer(data, "<i2", count)


def _mixed(first: Block, rest: Iterator[Block]) -> Iterator[Floats]:
    """Channels are weighed by what they have held so far."""
    mix = Mix(channels(first), first.rate)
    for x in map(channels, chain([first], rest)):
        if len(x) == 1:
            yield x[0]
        else:
            mix.add(x)
            yield np.einsum("c,cn->n", mix.weights(), x)


def _in_background(recording: Iterator[Block]) -> Iterator[Block]:
    """Decodes on another thread, because PyAV swallows a Ctrl-C that comes while FFmpeg waits for input."""
    backlog: queue.Queue[Block | Exception | None] = queue.Queue(BACKLOG_BLOCKS)

    def decode() -> None:
        try:
            for block in chain(recording, [None]):
                backlog.put(block)
        except Exception as error:
            backlog.put(error)

    threading.Thread(target=decode, daemon=True).start()
    while (item := backlog.get()) is not None:
        if isinstance(item, Exception):
            raise item
        yield item
