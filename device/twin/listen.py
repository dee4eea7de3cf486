"""Finds utterances in an endless stream: each runs from the gate's opening to a pause."""

from collections.abc import Iterator

import numpy as np

from locutor.device.constants import EARLY_STEP, LONGEST_UTTERANCE, PAUSE, QUIET_BELOW_PEAK
from locutor.device.front_end import Features
from locutor.device.twin.bands import Levels
from locutor.device.twin.gate import Gate


class Listener:
    def __init__(self, settings: Features) -> None:
        self._gate = Gate(settings, reach=0)
        self._now = self._peak = self.start = self.end = 0
        self.speaking = self.answered = False

    def moments(self, levels: Levels) -> Iterator[tuple[int, bool]]:
        """When to try for an answer: after how many of these frames of sound, and whether it is the final one."""
        opens, voice_levels = np.zeros(len(levels.sound), bool), levels.loudness[:, 1].tolist()
        if len(levels.loudness):
            opens[levels.sound] = self._gate.step(levels.loudness)
        for is_open, taken in zip(opens.tolist(), levels.sound.cumsum().tolist(), strict=True):
            now, self._now = self._now, self._now + 1
            if is_open:
                self._hear_open_gate(now, voice_levels[taken - 1])
            if not self.speaking:
                continue
            if self._now - self.end == PAUSE or now - self.start == LONGEST_UTTERANCE:
                yield taken, True
                self.speaking = self.answered = False
            elif not self.answered and (now - self.start) % EARLY_STEP == 0:
                yield taken, False

    def _hear_open_gate(self, now: int, level: int) -> None:
        if not self.speaking:
            self.speaking, self.start, self._peak = True, now, level
        self._peak = max(self._peak, level)
        if level > self._peak - QUIET_BELOW_PEAK:
            self.end = now + 1
