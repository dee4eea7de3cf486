"""Levels -> statics -> the chosen statics and deltas of the frames that pass the gate, less their mean."""

import numpy as np

from locutor.device.blocks import from_blocks
from locutor.device.constants import CONTEXT, MATRIX_BITS, WHOLE_SHARE
from locutor.device.front_end import Features, FrontEnd
from locutor.export.tflite.bands import Levels
from locutor.export.tflite.frames import chosen, falling_floor, positions, recent_sum
from locutor.export.tflite.graph import Tensor

# A static, its delta and its double delta, as weights on the frames around it.
_TAPS = np.array(
    [
        np.array([0, 0, 0, 0, 1, 0, 0, 0, 0]),
        np.array([0, 0, -2, -1, 0, 1, 2, 0, 0]) / 4,
        np.array([4, 4, 1, -4, -10, -4, 1, 4, 4]) / 16,
    ]
)


def make_features(front_end: FrontEnd, levels: Levels) -> tuple[Tensor, Tensor]:
    """(kept frames, features), and their number as (1, 1). If that is 0, the features mean nothing."""
    settings, bands = front_end.features, front_end.bands.count
    matrix = from_blocks(settings.matrix)[: settings.statics]
    statics = levels.bands.dot_rows(matrix[:, :bands]) + levels.loudness[:, :1] * matrix[:, bands]
    sources = (statics * 2.0**-MATRIX_BITS).take(settings.source, axis=1)

    keep = _gate(settings, levels.loudness) * levels.any_sound
    around = chosen(keep).astype(np.int32).reshape(-1, 1) + np.arange(-CONTEXT, CONTEXT + 1)
    context = sources.take(around.clip(0, sources.length() - 1))
    features = (context * _TAPS[settings.order].T).sum(1).reshape(-1, settings.count)
    return features - _mean_share(settings, features), keep.sum(0)


def _gate(settings: Features, loudness: Tensor) -> Tensor:
    above = (loudness - falling_floor(loudness, settings.gate_rise)).max(1)
    loud = (above > settings.gate_margin + 0.5).astype(np.float32)
    opens = (recent_sum(loud, settings.gate_run - 1) - (settings.gate_run - 1)).maximum(0)
    return recent_sum(opens, settings.gate_after, settings.gate_before).minimum(1)


def _mean_share(settings: Features, features: Tensor) -> Tensor:
    prior_frames = np.where(settings.mean_share == WHOLE_SHARE, 0, settings.prior_frames)
    prior, now = settings.mean_prior * prior_frames, positions(features)
    if settings.look_ahead:
        # Where the runtime halves its sums, this doubles the weight of the frames to come.
        half = settings.mean_memory // 2
        halvings = (((now + 0.5) / half).floor() - 1).maximum(0)
        weight, forgotten = halvings.exp2(), halvings * half
        sums = ((features * weight).cumsum() + prior) / weight
    else:
        forgotten = ((now + 0.5) / settings.mean_memory).floor() * settings.mean_memory
        totals = features.pad((1, 0), (0, 0)).cumsum()
        sums = totals[1:, :] - totals.take(forgotten.reshape(-1)) + prior
    means = sums / (now - forgotten + (1 + prior_frames))
    later = (now + settings.look_ahead).minimum(now.max(0)).reshape(-1)
    return means.take(later) * (settings.mean_share / WHOLE_SHARE)
