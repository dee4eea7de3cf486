"""locutor_audio.h for Python."""

import numpy as np
from numpy.typing import NDArray

from locutor.device.constants import SAMPLE_RATE
from locutor.device.native._runtime import ffi, lib


class NativeResampler:
    def __init__(self, rate: int) -> None:
        self._rate, self._resampler = rate, ffi.new("locutor_resampler *")

    def push(self, samples: NDArray[np.int16]) -> NDArray[np.int16]:
        pcm = np.empty(len(samples) * SAMPLE_RATE // self._rate + 1, np.int16)
        audio = ffi.from_buffer(samples), len(samples), self._rate, lib.LOCUTOR_INT16
        return pcm[: lib.batch_resample(ffi.from_buffer("int16_t[]", pcm), self._resampler, [audio])]
