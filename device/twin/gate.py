"""Tells sound from the room's own level, by two floors that drop at once and rise slowly."""

import numpy as np
from numpy.typing import NDArray

from locutor.device.front_end import Features
from locutor.device.twin.fixed import Ints, falling_floor


def _frames_since(happened: NDArray[np.bool_], carried: int) -> Ints:
    """Zero where it happened, and counting up from there, or from `carried` before the first."""
    now = np.arange(len(happened))
    return now - np.maximum.accumulate(np.where(happened, now, -1 - carried))


class Gate:
    def __init__(self, settings: Features, reach: int) -> None:
        """Stays open for `reach` frames after each run of loud ones."""
        self._settings, self._reach = settings, reach
        self._floors: Ints = np.full(2, 32767, np.int32)
        self._loud_run, self._since_open = 0, self._reach + 1

    def step(self, loudness: Ints) -> NDArray[np.bool_]:
        """Whether it is open at each of (frames, 2)."""
        since_open = _frames_since(self.loud_runs(loudness) >= self._settings.gate_run, self._since_open)
        self._since_open = int(since_open[-1])
        return since_open <= self._reach

    def loud_runs(self, loudness: Ints) -> Ints:
        """The first half of `step`: the loud frames in a row, at each frame."""
        floors = falling_floor(loudness, self._floors, self._settings.gate_rise)
        loud_runs = _frames_since(np.maximum(*(loudness - floors).T) <= self._settings.gate_margin, self._loud_run)
        self._floors, self._loud_run = floors[-1], int(loud_runs[-1])
        return loud_runs

    def step_past_end(self) -> NDArray[np.bool_]:
        """The same for `gate_before` quiet frames, which leave the gate as it was."""
        return self._since_open + 1 + np.arange(self._settings.gate_before) <= self._reach
