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
        floors = falling_floor(loudness, self._floors, self._settings.gate_rise)
        self._floors = floors[-1]
        return self._keep(np.maximum(*(loudness - floors).T) > self._settings.gate_margin)

    def step_past_end(self) -> NDArray[np.bool_]:
        """The same for `gate_before` quiet frames, which leave the gate as it was."""
        return self._since_open + 1 + np.arange(self._settings.gate_before) <= self._reach

    def _keep(self, loud: NDArray[np.bool_]) -> NDArray[np.bool_]:
        loud_run = _frames_since(~loud, self._loud_run)
        since_open = _frames_since(loud_run >= self._settings.gate_run, self._since_open)
        self._loud_run, self._since_open = int(loud_run[-1]), int(since_open[-1])
        return since_open <= self._reach
