"""Makes anybody say a phrase, from the pieces of their own speech that are most like it.

Few corpora have people who say the same words, and none that we know has them at one microphone.
"""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator

from locutor.audio import RATE
from locutor.device.arrays import Float32Array, Samples
from locutor.device.constants import HOP
from locutor.device.front_end import FrontEnd
from locutor.device.stages import extract
from locutor.trainer import front_end as design

PIECE_FRAMES, FADE = 4, HOP
PIECE = PIECE_FRAMES * HOP
CHOICES = 4  # Each take draws each of its pieces from so many, so that takes differ.
MOST_SAMPLES = 40 * RATE
MARGIN = RATE // 5  # Of the speaker's quietest sound, around a take.
# The first cepstra show what is said, and little of who says it.
_ROWS, _BANDS = range(9), 24
_FRONT_END = FrontEnd(
    design.design_bands(design.BandDesign(_BANDS, 60, 4000)),
    design.design_features(
        design.cepstral_matrix(_BANDS, _ROWS), [*map(design.Candidate, _ROWS)], design.GateDesign(margin_db=None)
    ),
)


class Mimic:
    def __init__(self, speech: Samples) -> None:
        self._speech = speech[:MOST_SAMPLES]
        dithered = self._speech.copy()
        dithered[::2] ^= 1  # The front end skips digital silence, which would shift every later frame.
        cepstra = extract(_FRONT_END, dithered).astype(np.float32)
        cepstra -= cepstra.mean(0)
        cepstra /= cepstra.std(0) + 1
        self._pieces = sliding_window_view(cepstra, PIECE_FRAMES, 0).reshape(-1, PIECE_FRAMES * len(_ROWS))
        self._levels = cepstra[:, 0]

    def phrase(self, seconds: float, random: Generator) -> Float32Array:
        """Some of this speaker's words, for others to say: the loudest of a few stretches, so not a pause."""
        frames = min(round(seconds * RATE / HOP), len(self._pieces))
        starts = random.integers(len(self._pieces) - frames + 1, size=4)
        start = max(starts, key=lambda start: self._levels[start : start + frames].sum())
        return self._pieces[start : start + frames : PIECE_FRAMES]

    def takes(self, phrase: Float32Array, random: Generator) -> Iterator[Samples]:
        distances = np.square(self._pieces).sum(1) - 2 * phrase @ self._pieces.T
        choices = np.argpartition(distances, CHOICES)[:, :CHOICES] * HOP
        quietest = np.convolve(self._levels, np.ones(MARGIN // HOP), "valid").argmin() * HOP
        margin, fade = self._speech[quietest:][:MARGIN], np.linspace(0, np.pi / 2, FADE)
        while True:
            starts = choices[np.arange(len(choices)), random.integers(CHOICES, size=len(choices))]
            pieces = self._speech[starts[:, None] + np.arange(PIECE + FADE)].astype(np.float32)
            pieces[1:, :FADE] = pieces[1:, :FADE] * np.sin(fade) + pieces[:-1, PIECE:] * np.cos(fade)
            yield np.concatenate([margin, pieces[:, :PIECE].ravel().clip(-32767, 32767).astype(np.int16), margin])
