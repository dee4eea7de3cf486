"""Predicts the similarity that a guest would have, heard as a clip was, with a speaker."""

import numpy as np

from locutor.device.constants import MOST_LOG_SPREAD
from locutor.device.rule import Rule
from locutor.device.twin.fixed import Ints, clamp, saturate
from locutor.device.twin.probes import project


def predict_guests(rule: Rule, clip: Ints, speaker: Ints) -> tuple[Ints, Ints]:
    """Its mean, and log2 of its spread, in Q8, from the probes of both."""
    clip, speaker = clip[: rule.probe_count], speaker[: rule.probe_count]
    hidden_q10 = project(rule.hidden_matrix, np.concatenate([clip, speaker, saturate(clip * speaker >> 10)]))
    mean_q8, log_spread = (np.maximum(hidden_q10, 0) * rule.outputs[:, : len(hidden_q10)] >> 8).sum(1) >> 6
    return saturate(mean_q8), clamp(log_spread, -MOST_LOG_SPREAD, MOST_LOG_SPREAD)
