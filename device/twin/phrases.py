"""Cuts a stream into phrases by level alone: stretches of one foreground sound, with no pause in them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from locutor.device import constants as c
from locutor.device.front_end import Features
from locutor.device.twin.bands import Levels
from locutor.device.twin.gate import Gate

_LOWEST_LEVEL = -32768


@dataclass
class Span:
    start: int  # Frames since the reset.
    end: int
    peak: int  # From the lowest level up, as are all levels here.


class PhraseFinder:
    def __init__(self, settings: Features) -> None:
        self._gate, self._gate_run = Gate(settings, reach=0), settings.gate_run
        self._recent = np.zeros(c.SUSTAIN - 1, np.int64)
        self._envelope = self._background = 0
        self.now = 0
        self.phrase: Span | None = None

    def steps(self, levels: Levels) -> Iterator[tuple[Span | None, bool]]:
        """Takes one frame at a time. Gives any phrase that has ended, and whether the frame is loud to the gate."""
        frames = np.zeros((2, len(levels.sound)), np.int64)
        if len(levels.loudness):
            frames[:, levels.sound] = levels.loudness[:, 0] - _LOWEST_LEVEL, self._gate.loud_runs(levels.loudness)
        recent, count = np.concatenate([self._recent, frames[0]]), len(levels.sound)
        self._recent = recent[count:]
        frames[0] = np.min([recent[age : age + count] for age in range(c.SUSTAIN)], 0)  # So a click counts for nothing.
        for sound, level, loud_run in zip(levels.sound.tolist(), *frames.tolist(), strict=True):
            self._envelope = max(level, self._envelope - c.ENVELOPE_FALL) if sound else 0
            self._background = min(self._envelope, (self._background or self._envelope) + c.BACKGROUND_RISE)
            yield self._step(level, loud_run >= self._gate_run), loud_run > 0

    def is_behind(self, level: int, peak: int) -> bool:
        """Whether sound of this level is only the background to one with that peak."""
        return level <= min(max(self._background + c.BACKGROUND_MARGIN, peak - c.WIDEST_RANGE), peak - c.LEAST_RANGE)

    def _step(self, level: int, is_open: bool) -> Span | None:
        now, self.now, ended = self.now, self.now + 1, None
        if phrase := self.phrase:
            age = now - phrase.start
            onset = is_open and age > c.SETTLING and level > phrase.peak + c.ONSET
            if is_open and not onset and not self.is_behind(level, phrase.peak):
                phrase.end = self.now
                if level > phrase.peak:
                    phrase.peak = min(level, phrase.peak + c.PEAK_RISE) if age > c.SETTLING else level
            if onset or age + (self.now - phrase.end) * (c.LONGEST_PHRASE // c.PHRASE_PAUSE) >= c.LONGEST_PHRASE:
                ended, self.phrase = phrase, None
        if is_open and not self.phrase:
            self.phrase = Span(now, self.now, level)
        return ended
