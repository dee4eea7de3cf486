"""One request's audio, which a thread recognises while it arrives."""

import asyncio
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from queue import SimpleQueue

import numpy as np
from numpy.typing import NDArray
from wyoming.audio import AudioChunk, AudioFormat

from locutor.audio.block import check_limits
from locutor.audio.convert import to_pcm
from locutor.audio.mix import Mix
from locutor.device import Result
from locutor.device.arrays import Floats
from locutor.device.errors import AudioError
from locutor.proxy.home import Home

BLOCK_SECONDS = 0.1  # Waking a thread costs more than recognising one of Home Assistant's chunks of 10 ms.
MAX_MIXED_BYTES = 2**26  # Several channels wait in memory, since their mix depends on the whole request.


class Utterance:
    """With `keep`, the samples stay in memory to be learnt from, as long as this object does."""

    def __init__(self, form: AudioFormat, home: Home, threads: Executor, keep: bool) -> None:
        self._format = form.rate, form.width, form.channels
        if not all(isinstance(number, int) for number in self._format):
            raise AudioError(f"its rate, width and channels must be whole numbers, not {self._format}")
        check_limits(form.rate, form.channels, 0)
        if form.width not in (1, 2, 3, 4) or form.channels < 1:
            raise AudioError(f"cannot be {form.channels} channels of {form.width} bytes")
        self.began, self.seconds = time.monotonic(), 0.0
        self._frame_bytes = form.width * form.channels
        self._bytes_per_second = form.rate * self._frame_bytes
        self._gathered, self._ended = bytearray(), False
        self._blocks: SimpleQueue[bytes | None] = SimpleQueue()
        self._kept: list[NDArray[np.int16]] = []
        self._result = asyncio.wrap_future(threads.submit(lambda: home.recognizer().identify(self._pcm(keep))))

    def add(self, chunk: AudioChunk) -> None:
        if (chunk.rate, chunk.width, chunk.channels) != self._format:
            raise AudioError("changes its format within a request")
        self.seconds += len(chunk.audio) / self._bytes_per_second
        if chunk.channels > 1 and self.seconds * self._bytes_per_second > MAX_MIXED_BYTES:
            raise AudioError(f"has several channels and over {MAX_MIXED_BYTES >> 20} MB")
        if not self._ended:
            self._gathered += chunk.audio
            if len(self._gathered) >= BLOCK_SECONDS * self._bytes_per_second:
                self._hand_over()

    def end(self) -> None:
        """Lets the thread finish. Later audio only counts towards `seconds`."""
        if not self._ended:
            self._hand_over()
            self._blocks.put(None)
            self._ended = True

    async def result(self) -> Result:
        self.end()
        return await self._result

    def samples(self) -> NDArray[np.int16]:
        """Complete once there is a result."""
        return np.concatenate([np.empty(0, np.int16), *self._kept])

    def _hand_over(self) -> None:
        whole = len(self._gathered) - len(self._gathered) % self._frame_bytes
        self._blocks.put(bytes(self._gathered[:whole]))
        del self._gathered[:whole]

    def _pcm(self, keep: bool) -> Iterator[NDArray[np.int16]]:
        rate, width, channels = self._format
        for pcm in to_pcm(_mono(filter(None, iter(self._blocks.get, None)), rate, width, channels), rate):
            if keep:
                self._kept.append(pcm)
            yield pcm


def _mono(blocks: Iterable[bytes], rate: int, width: int, channels: int) -> Iterator[Floats]:
    weights = np.ones(channels)
    if channels > 1 and (blocks := list(blocks)):
        mix = Mix(_decode(blocks[0], width, channels), rate)
        for block in blocks:
            mix.add(_decode(block, width, channels))
        weights = mix.weights()
    return (np.einsum("c,cn->n", weights, _decode(block, width, channels)) for block in blocks)


def _decode(block: bytes, width: int, channels: int) -> Floats:
    """(channels, frames), in steps of a 16-bit sample. From Python 3.13 on, the library cannot take every width."""
    samples = np.frombuffer(block, np.uint8).reshape(-1, channels, width)
    top = (samples - 128.0) * 256 if width == 1 else samples[..., -2:].view("<i2")  # Only bytes are unsigned.
    return top[..., 0].T.astype(np.float64)
