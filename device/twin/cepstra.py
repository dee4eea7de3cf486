"""Levels -> statics -> the chosen statics and deltas of the frames that pass the gate, less their mean."""

import numpy as np
from numpy.typing import NDArray

from locutor.device.blocks import from_blocks
from locutor.device.constants import CONTEXT, MATRIX_BITS
from locutor.device.front_end import Features
from locutor.device.twin.bands import Levels
from locutor.device.twin.fixed import Ints, product, round_shift, saturate
from locutor.device.twin.gate import Gate
from locutor.device.twin.mean import Mean


class FeatureExtractor:
    def __init__(self, settings: Features) -> None:
        self._settings = settings
        self._matrix = from_blocks(settings.matrix)[: settings.statics].T.astype(np.float64)
        self._columns = settings.order.astype(np.intp) * settings.statics + settings.source
        self._highest_order = int(settings.order.max())
        self.mean = Mean(settings)
        self.reset()

    def reset(self) -> None:
        self._gate = Gate(self._settings, self._settings.gate_before + self._settings.gate_after)
        self._restart()

    def _restart(self) -> None:
        # From CONTEXT frames before the next one that the gate will judge.
        self._history: Ints = np.empty((0, self._settings.statics), np.int32)
        self._delayed = 0
        self.mean.reset()

    def push(self, levels: Levels, last: bool = False) -> Ints:
        """The (frames, features) of the earlier frames that these levels settle.

        With `last` the utterance ends: all held frames come too, and only the gate remembers it.
        """
        statics, keep = self._history[:0], np.empty(0, bool)
        if len(levels.bands):
            sums = product(levels.bands, self._matrix[: levels.bands.shape[1]]).astype(np.int32)
            statics, keep = saturate(round_shift(sums, MATRIX_BITS)), self._gate.step(levels.loudness)
            if not len(self._history):
                self._history = statics[:1].repeat(CONTEXT, 0)
        if not len(self._history) or not (len(keep) or last):
            return np.empty((0, self._settings.count), np.int32)
        if not last:
            return self._apply_gate(statics, keep)
        padding = (statics if len(statics) else self._history)[-1:].repeat(self._settings.gate_before, 0)
        settled = self._apply_gate(
            np.concatenate([statics, padding]), np.concatenate([keep, self._gate.step_past_end()])
        )
        features = np.concatenate([settled, self.mean.drain()])
        self._restart()
        return features

    def _apply_gate(self, statics: Ints, keep: NDArray[np.bool_]) -> Ints:
        early = min(self._settings.gate_before - self._delayed, len(keep))
        self._delayed += early
        keep, history = keep[early:], np.concatenate([self._history, statics])
        self._history = history[len(keep) :]
        return self.mean.push(self._gather(history, len(keep))[keep])

    def _gather(self, history: Ints, frames: int) -> Ints:
        def at(step: int) -> Ints:
            return history[CONTEXT + step : CONTEXT + step + frames]

        orders = [at(0), (at(1) - at(-1) + 2 * (at(2) - at(-2))) >> 2]
        if self._highest_order == 2:
            fours = at(4) + at(-4) + at(3) + at(-3) - at(1) - at(-1)
            orders.append((4 * fours + at(2) + at(-2) - 10 * at(0)) >> 4)
        return saturate(np.hstack(orders).take(self._columns, 1))
