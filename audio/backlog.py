"""Carries a microphone's chunks from the sound system's thread to the reader, and keeps their times true."""

import math
import queue
import time
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from locutor.device.errors import AudioWarning

CHUNK_SECONDS = 0.02
BACKLOG_SECONDS = 60  # a reader that falls further behind loses audio, so that memory stays bounded
PATIENCE_SECONDS = 5
JITTER_SECONDS = 0.1
CHUNKS_COMPARED = 25


class Clock:
    """Measures lost audio by how late the chunks come, since no sound system says how much it lost."""

    def __init__(self) -> None:
        self._due = math.inf
        self._delays: list[float] = []
        self._earlier_delay = 0.0

    def lost_before(self, seconds: float, overflowed: bool) -> float:
        """Takes a chunk of that length as it comes."""
        now = time.monotonic()
        self._due = min(self._due + seconds, now)
        self._delays.append(now - self._due)
        if overflowed:
            return self._write_off(self._delays[-1])
        if len(self._delays) < CHUNKS_COMPARED:
            return 0
        # PulseAudio does not even report an overflow. Audio that was only held up catches up, so a steady delay is one.
        delay, earlier = min(self._delays), self._earlier_delay
        self._delays, self._earlier_delay = [], delay
        if delay < JITTER_SECONDS:
            self._write_off(delay)  # The two clocks drift apart.
        elif abs(delay - earlier) < JITTER_SECONDS:
            return self._write_off(delay)
        return 0

    def _write_off(self, delay: float) -> float:
        self._due, self._delays, self._earlier_delay = self._due + delay, [], 0
        return delay


class Backlog:
    """Silence keeps the place of any audio that is lost."""

    def __init__(self, name: str, rate: int) -> None:
        self._name, self._rate = name, rate
        self._queue: queue.Queue[tuple[int, NDArray[np.int16]]] = queue.Queue(round(BACKLOG_SECONDS / CHUNK_SECONDS))
        self._lost = 0  # Samples, since the last chunk that was kept.
        self._clock = Clock()

    def keep(self, samples: NDArray[np.int16], _frames: int, _times: object, status: Any) -> None:
        """PortAudio's callback."""
        self._lost += round(self._clock.lost_before(len(samples) / self._rate, status.input_overflow) * self._rate)
        try:
            self._queue.put_nowait((self._lost, samples[:, 0].copy()))
            self._lost = 0
        except queue.Full:
            self._lost += len(samples)

    def __iter__(self) -> Iterator[NDArray[np.int16]]:
        position = 0
        while True:
            lost, chunk = self._next()
            if lost:
                seconds, start = max(lost / self._rate, 0.01), position / self._rate
                message = f"{self._name}: dropped {seconds:.2f} s of audio at {start:.1f} s"
                warnings.warn(message, AudioWarning, stacklevel=1)
                yield from (np.zeros(min(left, self._rate), np.int16) for left in range(lost, 0, -self._rate))
            position += lost + len(chunk)
            yield chunk

    def _next(self) -> tuple[int, NDArray[np.int16]]:
        """It waits a second at a time, so that time spent suspended does not count."""
        for _ in range(PATIENCE_SECONDS):
            with suppress(queue.Empty):
                return self._queue.get(timeout=1)
        raise TimeoutError
