"""`phone`'s rule, refitted for a similarity that has a published encoder's cosine too.

It fits five numbers and the thresholds, which forty speakers can bear. A network of its own would learn their voices.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from locutor.device import Model
from locutor.device.arrays import Float32Array, Floats
from locutor.device.constants import MAX_LARGE_WEIGHT, OCTAVE
from locutor.export.quantize import Calibration, Network, quantize_rule
from locutor.trainer.rule.calibration import calibrate
from locutor.trainer.rule.households import predict
from locutor.trainer.rule.learning import DISTANCES, ONE_UNIT, QUANTILE_WEIGHTS, QUANTILES
from locutor.trainer.rule.measuring import Measured, Term
from locutor.trainer.run import Run

# Of `phone`'s spread among guests, to the encoder's. It has heard the usual corpora, so on them it seems too good.
SHARES = (0.1, 1 / 3)
# Real guests come closer than a corpus's, by a shared accent or age. So the simulated ones get half the guest rate.
STRICTER_OCTAVES = 1


def with_fitted_fusion(model: Model, homes: Sequence[Measured], run: Run) -> Model:
    assert model.large
    phone, free = _floats_of(model), [home for home in homes if not home.is_phrase]
    weight = _weight(phone, free)
    learnt = _with_guests_refitted(phone, [_fused(home, phone, weight) for home in free])
    strict = replace(learnt, guest_rate=phone.guest_rate / 2**STRICTER_OCTAVES)
    strict = calibrate(strict, [_fused(home, phone, weight) for home in homes], run)
    margins = np.pad(np.asarray(strict.rate_margin), (0, STRICTER_OCTAVES), "edge")[STRICTER_OCTAVES:]
    rule = quantize_rule(replace(strict, guest_rate=phone.guest_rate, rate_margin=margins))
    return replace(model, large=replace(model.large, weight=round(weight * 2**12)), rule=rule)


def _floats_of(model: Model) -> Calibration:
    """What the learner made of its rule, but for the scale of the guests' spread."""
    rule = model.rule
    weights = "table_weight", "background_weight", "channel_weight", "embedding_weight"
    probes = rule.probe_matrix[:, : model.probe_inputs] / 2**10
    return Calibration(
        **{name: getattr(rule, name) / 2**12 for name in weights},
        clip_gain=rule.clip_gain / 2**6,
        enrolment_gain=rule.enrolment_gain / 2**12,
        enrolment_offset=rule.enrolment_offset / OCTAVE,
        guest_weight=1,
        network=Network(probes, rule.hidden_matrix / 2**15, rule.outputs / 2**12),
    )


def _fused(home: Measured, phone: Calibration, weight: float) -> Measured:
    """With both encoders' cosines as one term."""
    terms = home.terms[..., :-1].copy()
    terms[..., Term.EMBEDDING] += weight / phone.embedding_weight * home.terms[..., -1]
    return replace(home, terms=terms)


def _of_guests(home: Measured, values: Float32Array) -> Float32Array:
    """(..., clips, speakers) -> (..., pairs of two people)"""
    return values[..., home.speaker[:, None] != np.arange(len(home.speakers))]


def _weight(phone: Calibration, homes: Sequence[Measured]) -> float:
    """That with which the right name is likeliest, among a home's people."""
    parts = [np.array([predict(phone, _fused(home, phone, weight))[0] for weight in (0, 1)]) for home in homes]
    parts = [np.diff(both, axis=0, prepend=0) for both in parts]
    spreads = np.concatenate([*map(_of_guests, homes, parts)], 1).std(1) + 1e-3

    def loss(point: Floats) -> float:
        total, (share, sharpness) = 0.0, point
        for home, both in zip(homes, parts, strict=True):
            scores = np.tensordot([share, 1] / spreads, both[:, home.is_own], 1) * np.exp(sharpness)
            total += (logsumexp(scores, 1) - scores[np.arange(len(scores)), home.speaker[home.is_own]]).mean()
        return total / len(homes)

    share = minimize(loss, [SHARES[1], 0], bounds=[SHARES, (-4, 4)]).x[0]
    return float(min(spreads[0] / spreads[1] / share, MAX_LARGE_WEIGHT / 2**12))


def _with_guests_refitted(phone: Calibration, homes: Sequence[Measured]) -> Calibration:
    """A guest's mean, and log2 of their spread, each become a line in what `phone`'s network predicts for it."""
    similarities, *predicted = np.concatenate([_of_guests(home, predict(phone, home)) for home in homes], 1)
    scale = 1 / float(similarities.std())  # It keeps the network's outputs in their range.

    def loss(point: Floats) -> float:
        mean, log_spread = point[:2, None] * predicted + point[2:, None]
        excess = (scale * similarities - mean)[:, None] - np.exp2(log_spread)[:, None] * DISTANCES
        return float(np.mean(excess * (QUANTILES - (excess < 0)) @ QUANTILE_WEIGHTS))

    gains, biases = np.split(minimize(loss, np.zeros(4), bounds=[(0, 2)] * 2 + [(-4, 4)] * 2).x, 2)
    outputs = gains[:, None] * phone.network.outputs
    outputs[:, ONE_UNIT] += biases
    return replace(
        phone,
        clip_gain=np.multiply(phone.clip_gain, scale),
        enrolment_offset=np.multiply(phone.enrolment_offset, scale),
        network=phone.network._replace(outputs=outputs),
    )
