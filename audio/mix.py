"""How to mix a recording's channels into one, so that none spoils the speech on another."""

import numpy as np

from locutor.device.arrays import Floats

FRAME_SECONDS = 0.05
FLOOR_SHARE = 0.1  # a channel's noise floor is the power below which this share of its frames lie
STEADY = 2  # a channel with less than this times its floor's power holds only steady noise
CLEAN = 1000  # a floor further below a channel's power than this makes it no better
ROUNDING = 1e-12  # the most that sums of floats are out by
DECIBELS = np.arange(-200, 301)  # every power that a frame can have, against a 16-bit step


class Mix:
    """Statistics of the channels so far, in constant memory. Samples are (channels, frames), in 16-bit steps."""

    def __init__(self, first: Floats, rate: int) -> None:
        channels = len(first)
        self._origin = first[:, :1].copy()  # sums about a sample keep their precision under a large offset
        self._count, self._sums, self._products = 0, np.zeros(channels), np.zeros((channels, channels))
        self._frame, self._unframed = round(rate * FRAME_SECONDS), first[:, :0]
        self._histograms = np.zeros((channels, len(DECIBELS)))

    def add(self, samples: Floats) -> None:
        x = samples - self._origin
        self._count += x.shape[1]
        self._sums += x.sum(1)
        self._products += np.einsum("an,bn->ab", x, x)  # `@` would wake BLAS threads, at several times the cost
        if len(x) > 1:
            self._count_powers(np.concatenate([self._unframed, x], axis=1))

    @property
    def means(self) -> Floats:
        means: Floats = self._origin[:, 0] + self._sums / self._count
        return means

    @property
    def levels(self) -> Floats:
        levels: Floats = np.sqrt(self._covariance().diagonal().clip(0))
        return levels

    def weights(self) -> Floats:
        """Each channel's weight. Copies of one channel, inverted or beside silence or steady noise, give it back."""
        levels = self.levels
        shares, merits = self._shares() or (levels, levels)
        best = (merits >= 0.99 * merits.max()).argmax()
        signs = np.where(self._covariance()[best] < 0, -1, 1)
        weights: Floats = signs * shares * levels[best] / (shares @ levels or 1)
        return weights

    def _shares(self) -> tuple[Floats, Floats] | None:
        """Each channel's part in the mix, and its claim to be the best. None if all are steady."""
        frames = self._histograms.sum(1).clip(1)
        powers = self._histograms @ 10 ** (DECIBELS / 10) / frames
        floors = 10 ** (DECIBELS[(self._histograms.cumsum(1) >= FLOOR_SHARE * frames[:, None]).argmax(1)] / 10)
        floors = np.maximum(floors, powers / CLEAN)
        speech = (powers - STEADY * floors).clip(0)
        if not speech.any():
            return None
        # A noisier channel than the best is turned down until it adds no more noise than that has. None is turned up.
        merits = speech / np.sqrt(floors)
        return speech / np.maximum(powers, floors) / np.sqrt(np.maximum(floors, floors[merits.argmax()])), merits

    def _count_powers(self, x: Floats) -> None:
        whole = x.shape[1] - x.shape[1] % self._frame
        frames, self._unframed = x[:, :whole].reshape(len(x), -1, self._frame), x[:, whole:]
        squares = np.einsum("cfn,cfn->cf", frames, frames) / self._frame
        powers = squares - frames.mean(2) ** 2
        sounding = powers > ROUNDING * squares  # digital silence says nothing of the noise
        bins = np.rint(10 * np.log10(powers[sounding]) - DECIBELS[0]).clip(0, len(DECIBELS) - 1).astype(int)
        np.add.at(self._histograms, (sounding.nonzero()[0], bins), 1)

    def _covariance(self) -> Floats:
        return self._products / self._count - np.outer(self._sums, self._sums) / self._count**2
