"""The probes that tell non-speech, a noisy room and a narrow band, by logistic regression."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from locutor.device.arrays import Float32Array
from locutor.device.rule import Input, Probe
from locutor.export.quantize import PROBE_LIMIT
from locutor.trainer.homes.kinds import REAL_CODEC
from locutor.trainer.rule.measuring import NOISE, Measured

NOISY_BELOW_DB, QUIET_ABOVE_DB = 22, 40
NARROW_BELOW_HERTZ, WIDE_ABOVE_HERTZ = 4500, 7000
# Each is positive for at most this share of what is not so. A corpus has noisy recordings of its own.
FALSE_ALARMS = {Probe.NON_SPEECH: 0.02, Probe.NOISY: 0.08, Probe.NARROW_BAND: 0.02}
PENALTY = 1e-5


def fit_detectors(homes: Sequence[Measured]) -> dict[Probe, Float32Array]:
    def enrolments(chosen: Sequence[Measured]) -> list[Float32Array]:
        return [home.speakers.inputs for home in chosen]

    known = [home for home in homes if home.kind != REAL_CODEC]  # A codec chooses its own bandwidth.
    speech = [home.clips.inputs[(home.speaker != NOISE) & ~home.is_enrolment] for home in homes]
    classes = {
        Probe.NON_SPEECH: ([home.clips.inputs[home.speaker == NOISE] for home in homes], speech + enrolments(homes)),
        Probe.NOISY: (
            enrolments([home for home in homes if home.snr_db < NOISY_BELOW_DB]),
            enrolments([home for home in homes if home.snr_db > QUIET_ABOVE_DB]),
        ),
        Probe.NARROW_BAND: (
            enrolments([home for home in known if home.bandwidth_hertz < NARROW_BELOW_HERTZ]),
            enrolments([home for home in known if home.bandwidth_hertz > WIDE_ABOVE_HERTZ]),
        ),
    }
    return {
        probe: _detector(np.concatenate(yes), np.concatenate(no), FALSE_ALARMS[probe])
        for probe, (yes, no) in classes.items()
        if sum(map(len, yes)) and sum(map(len, no))
    }


def _detector(yes: Float32Array, no: Float32Array, false_alarms: float) -> Float32Array:
    """In proportion to the log odds, at a size that the model's integers hold."""
    inputs, truth = np.r_[yes, no], np.arange(len(yes) + len(no)) < len(yes)
    shares = np.where(truth, 0.5 / len(yes), 0.5 / len(no))
    centre = np.r_[shares @ inputs[:, :-1], 0].astype(np.float32)
    inputs -= centre
    inputs[:, Input.SHORTNESS] = 0  # The examples' lengths are the simulation's doing.

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        odds = inputs @ weights.astype(np.float32)
        value = shares @ np.logaddexp(0, np.where(truth, -odds, odds)) + PENALTY * weights @ weights
        return value, (shares * (expit(odds) - truth)).astype(np.float32) @ inputs + 2 * PENALTY * weights

    weights = minimize(loss, np.zeros(len(centre)), jac=True, method="L-BFGS-B", options={"maxiter": 100}).x
    weights[-1] -= weights @ centre
    weights[-1] -= max(np.quantile(no @ weights, 1 - false_alarms), 0)
    probe: Float32Array = (weights * min(1, PROBE_LIMIT / np.abs(weights).max())).astype(np.float32)
    return probe
