"""PCM -> the level of each band, with steady noise and echo taken out."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from locutor.device.constants import BINS, NOISE_BLOCK, NOISE_ORIGIN, NOISE_STEP_BITS, OCTAVE
from locutor.device.front_end import Bands
from locutor.device.twin.fixed import Ints, falling_floor, log2
from locutor.device.twin.spectrum import Framer, spectrum


class Levels(NamedTuple):
    bands: Ints  # (frames of sound, bands + 1): the whole level comes last.
    loudness: Ints  # (frames of sound, 2): the whole frame and its voice bands, noise included.
    sound: NDArray[np.bool_]  # (frames,): false for the blank ones.

    @staticmethod
    def empty() -> "Levels":
        return Levels(np.empty((0, 0), np.int32), np.empty((0, 2), np.int32), np.empty(0, bool))

    def between(self, start: int, stop: int) -> "Levels":
        """Some of the frames of sound."""
        return Levels(self.bands[start:stop], self.loudness[start:stop], np.ones(stop - start, bool))


def _strength(out: Ints, bins: Ints, magnitude: int) -> None:
    z = bins.astype(np.int32)
    if magnitude:
        re, im = np.abs(z)
        large, small = np.maximum(re, im), np.minimum(re, im)
        np.maximum(128 * large + 20 * small, 108 * large + 71 * small, out=out)
    else:
        z *= z
        np.add(z[0], z[1], out=out)


class FilterBank:
    def __init__(self, settings: Bands) -> None:
        self._settings = settings
        self._ramp = settings.ramp.astype(np.int32)[:, None]
        self.reset()

    def reset(self) -> None:
        self._framer = Framer()
        self._floor: Ints = np.full((1, self._settings.count), 32767, np.int32)
        self._masker, self._earlier = self._floor, ~self._floor
        self._recent: Ints = np.empty((0, self._settings.count), np.int32)

    def push(self, pcm: NDArray[np.int16]) -> Levels:
        frames, energy = self._framer.push(pcm)
        sound, count = energy > 0, self._settings.count
        if not sound.all():
            frames, energy = frames[:, sound], energy[sound]
        if not len(energy):
            return Levels(np.empty((0, count + 1), np.int32), np.empty((0, 2), np.int32), sound)
        levels = self._measure(*spectrum(frames, energy))
        self._subtract_noise(levels[:, :count])
        return Levels(levels[:, :-1], levels[:, count:], sound)

    def _measure(self, bins: Ints, shift: Ints) -> Ints:
        settings = self._settings
        totals = np.empty((BINS + 1, 2, len(shift)), np.int32)  # Below each bin: whole strengths, and rising shares.
        totals[0], strength = 0, totals[1:, 0]
        _strength(strength, bins, settings.magnitude)
        low = (strength & 0xFFFF) * self._ramp
        low >>= 16
        np.add((strength >> 16) * self._ramp, low, out=totals[1:, 1])
        in_pairs = totals.reshape(BINS + 1, -1).view(np.int64)  # No total overflows, so two can share a word.
        in_pairs.cumsum(0, out=in_pairs)
        at_edges = totals[settings.edges]
        whole, rising = (at_edges[1:] - at_edges[:-1]).swapaxes(0, 1)
        sums = rising[:-1] + (whole[1:] >> 1) - rising[1:]
        voice = sums[settings.voice_start : settings.voice_stop]
        sums = np.vstack([sums, sums.sum(0, dtype=np.int32), voice.sum(0, dtype=np.int32)])
        levels = log2(sums + 1) * (1 + settings.magnitude) + (shift - 16) * 2 * OCTAVE
        return np.ascontiguousarray(levels.T)

    def _subtract_noise(self, bands: Ints) -> None:
        held, quarters = len(self._recent), np.concatenate([self._recent, bands >> 2])
        whole = len(quarters) - len(quarters) % NOISE_BLOCK
        means = quarters[:whole].reshape(-1, NOISE_BLOCK, bands.shape[1]).sum(1, dtype=np.int32)
        floors = np.concatenate([self._floor, falling_floor(means, self._floor, self._settings.noise_rise)])
        earlier = np.concatenate([self._earlier, means])
        maskers = np.concatenate([self._masker, np.maximum(floors[1:], earlier[:-1] - self._settings.echo_drop)])
        self._floor, self._masker, self._earlier = floors[-1:], maskers[-1:], earlier[-1:]
        self._recent = quarters[whole:]
        masker = maskers[np.arange(held + 1, len(quarters) + 1) // NOISE_BLOCK]
        bands += self._settings.noise_table.take(((bands - masker) >> NOISE_STEP_BITS) + NOISE_ORIGIN, mode="clip")
