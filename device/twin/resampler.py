"""A polyphase filter, cut from one windowed sinc for the rate at hand. It interpolates between its phases."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from locutor.device.constants import FILTER_BANK, SAMPLE_RATE, SINC_STEPS, SINC_ZEROS, sinc
from locutor.device.twin.fixed import Ints, round_shift, saturate

_MOST_AT_ONCE = 2048


def design_filters(rate: int) -> Ints:
    """(phases + 1, taps), Q14."""
    slower = min(rate, SAMPLE_RATE)
    half = (-(-SINC_ZEROS * rate // slower) + 7) & ~7
    phases = FILTER_BANK // (2 * half)
    distances = np.abs(np.arange(1 - half, half + 1) * phases - np.arange(phases + 1)[:, None])
    places_q16 = distances * ((slower * SINC_STEPS << 16) // (rate * phases))
    below, above = (sinc().astype(np.int64).take((places_q16 >> 16) + step, mode="clip") for step in (0, 1))
    values = below + round_shift((above - below) * (places_q16 & 0xFFFF), 16)
    return round_shift(values * ((slower << 15) // rate), 16).astype(np.int32)


class TwinResampler:
    def __init__(self, rate: int) -> None:
        self._rate, self._filters = rate, design_filters(rate)
        self._held = np.zeros(self._filters.shape[1] // 2 - 1, np.int32)
        self._fraction = 0

    def push(self, samples: NDArray[np.int16]) -> NDArray[np.int16]:
        starts = range(0, len(samples), _MOST_AT_ONCE)
        return np.concatenate([samples[:0], *(self._push(samples[at : at + _MOST_AT_ONCE]) for at in starts)])

    def _push(self, samples: NDArray[np.int16]) -> NDArray[np.int16]:
        phases, taps = len(self._filters) - 1, self._filters.shape[1]
        self._held = held = np.concatenate([self._held, samples])
        if len(held) < taps:
            return samples[:0]
        times = np.arange(self._fraction, (len(held) - taps + 1) * SAMPLE_RATE, self._rate, dtype=np.int64)
        after = self._fraction + len(times) * self._rate
        self._held, self._fraction = held[after // SAMPLE_RATE :], after % SAMPLE_RATE
        windows = sliding_window_view(held, taps)[times // SAMPLE_RATE]
        phases_q15 = (times % SAMPLE_RATE * phases << 15) // SAMPLE_RATE
        sums = np.einsum("ij,ij->i", windows, self._filters[phases_q15 >> 15]).astype(np.int64)
        if (weights := phases_q15 & 0x7FFF).any():
            sums += (np.einsum("ij,ij->i", windows, self._filters[(phases_q15 >> 15) + 1]) - sums) * weights >> 15
        return saturate(round_shift(sums, 14)).astype(np.int16)
