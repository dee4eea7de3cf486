"""Takes a share of the running mean out of each feature, and the microphone's colour with it."""

import numpy as np

from locutor.device.constants import WHOLE_SHARE
from locutor.device.front_end import Features
from locutor.device.twin.fixed import Ints, saturate


class Mean:
    def __init__(self, settings: Features) -> None:
        self._settings = settings
        self._plain = settings.mean_share == WHOLE_SHARE
        self._start = np.where(self._plain, 0, settings.mean_prior.astype(np.int64) * settings.prior_frames)
        self.reset()

    def reset(self) -> None:
        self._sums: Ints = self._start
        self._frames = 0
        self._held: Ints = np.empty((0, self._settings.count), np.int32)
        self._latest: Ints = self._held  # What the newest frame's mean takes out.

    def push(self, features: Ints) -> Ints:
        """Takes (frames, features), and gives those that have now waited `look_ahead` frames, centred."""
        if not len(features):
            return features
        shares = self._running_shares(features)
        waiting = np.concatenate([self._held, features])
        ready = max(len(waiting) - self._settings.look_ahead, 0)
        self._held, self._latest = waiting[ready:], shares[-1:]
        return saturate(waiting[:ready] - shares[len(shares) - ready :])

    def drain(self) -> Ints:
        return saturate(self._held - self._latest) if len(self._held) else self._held

    def _running_shares(self, features: Ints) -> Ints:
        settings, parts = self._settings, []
        while len(features):
            if self._frames == settings.mean_memory:
                halved = self._sums >> 1, self._frames >> 1
                self._sums, self._frames = halved if settings.look_ahead else (self._start, 0)
            room = settings.mean_memory - self._frames
            sums, features = self._sums + features[:room].cumsum(0, dtype=np.int64), features[room:]
            frames = self._frames + 1 + np.arange(len(sums), dtype=np.int64)[:, None]
            reciprocal = np.where(self._plain, 2**30 // frames, 2**30 // (frames + settings.prior_frames))
            parts.append((sums * reciprocal >> 30).astype(np.int32) * settings.mean_share >> 8)
            self._sums, self._frames = sums[-1], self._frames + len(sums)
        return np.concatenate(parts)
