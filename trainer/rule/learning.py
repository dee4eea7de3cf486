"""The one learner of a rule: the similarity's weights, the network that predicts guests, and the detectors.

Each has a term of one loss. Only guests teach the network: a corpus's owners have a microphone each, so they would
teach that a matching one proves identity.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import autograd.numpy as anp
import numpy as np
from autograd import grad
from autograd.misc.optimizers import adam
from autograd.scipy.special import logsumexp
from autograd.tracer import getval
from numpy.random import Generator

from locutor.device.constants import SHORTEST
from locutor.device.rule import Input, Probe
from locutor.export.quantize import CURVE_ARGUMENTS, MOST_BACKGROUND_WEIGHT, Calibration, Network
from locutor.trainer.rule.examples import Examples
from locutor.trainer.rule.measuring import Measured, Term
from locutor.trainer.run import Run

Array = Any  # NumPy's, or autograd's wrapper of it.
Weights = dict[str, Array]

BATCH = 512
RATES = (0.01, 0.01, 0.005, 0.002, 0.0005)  # Each for an equal share of the steps.
# The network's is strong, to keep it from wild predictions for channels that were not simulated.
DECAYS = {"probes": 1e-3, "hidden": 1e-3, "outputs": 1e-3, "detectors": 1e-4}
# Each quantile of guests that is fitted, where it lies in spreads, and its weight. The tail is what lets them in.
QUANTILES, DISTANCES, QUANTILE_WEIGHTS = np.array([(0.5, 0.85, 0.97), (0, 0.67, 1.2), (1, 2, 4)], np.float32)
FALSE_ALARM_COSTS = np.array([6, 2, 4], np.float32)  # For each detector, against a miss.
_TIED = [*range(Term.EMBEDDING), Term.COSINE]
ONE_UNIT = -1  # It is 1, as is the last probe, and gives the outputs their biases.


def learn_rule(homes: Sequence[Measured], codewords: int, blank: Calibration, steps: int, run: Run) -> Calibration:
    """Its scores are in spreads above a guest's mean. Of `blank` it keeps the network's size and the durations."""
    learner = _Learner(Examples.of(homes, codewords), run.random("rule"))
    weights = learner.start(blank.network)
    with run.progress("rule", len(RATES)) as bar:
        for rate in RATES:
            weights = adam(grad(learner.loss), weights, num_iters=steps // len(RATES), step_size=rate)
            bar.update()
    return learner.settings(weights, blank)


class _Learner:
    def __init__(self, examples: Examples, random: Generator) -> None:
        self.examples, self.random = examples, random
        self.inputs = examples.inputs @ examples.whitening
        spreads = examples.terms[:, 1].std(0)
        self.scales = np.divide(1, spreads, out=np.zeros_like(spreads), where=spreads > 0)

    def start(self, blank: Network) -> Weights:
        def drawn(*shape: int) -> Array:
            return self.random.normal(0, 0.3 / shape[-1] ** 0.5, shape)

        probes, units, inputs = len(blank.probes) - len(Probe) - 1, len(blank.hidden) - 1, self.inputs.shape[1]
        return {
            "probes": np.r_[np.eye(inputs)[list(Input)], drawn(probes - len(Input), inputs)],
            "hidden": drawn(units, 3 * probes),
            "outputs": drawn(2, units),
            "biases": np.zeros((2, 1)),
            "detectors": np.zeros((len(Probe), inputs)),
            "terms": np.zeros(max(_TIED)),
            "shortness": np.zeros(2),
            "sharpness": np.ones(1),
        }

    def loss(self, weights: Weights, _step: int) -> Array:
        weights = {name: values.astype(np.float32) for name, values in weights.items()}
        penalty = sum(decay * anp.sum(weights[name] ** 2) for name, decay in DECAYS.items())
        return self._owners_loss(weights) + self._guests_loss(weights) + self._detectors_loss(weights) + penalty

    def settings(self, weights: Weights, blank: Calibration) -> Calibration:
        terms, (probes, hidden, _) = self._term_weights(weights), map(np.zeros_like, blank.network)
        probes[:-1] = np.r_[weights["detectors"], weights["probes"]] @ self.examples.whitening.T
        probes[-1, Input.ONE] = 1
        by_side = hidden.reshape(len(hidden), 3, -1)
        by_side[:ONE_UNIT, :, len(Probe) : -1] = weights["hidden"].reshape(len(hidden) - 1, 3, -1)
        by_side[ONE_UNIT, 0, -1] = 1
        gain, table = terms[Term.COSINE] or terms[Term.TABLE] + terms[Term.BACKGROUND], terms[Term.TABLE]
        shortness = np.sqrt(SHORTEST / np.maximum(CURVE_ARGUMENTS, 100 * blank.least_enrolment_seconds))
        enrolment_gain, enrolment_offset = _by_shortness(weights, shortness)
        return replace(
            blank,
            table_weight=(table + terms[Term.BACKGROUND]) / gain,
            background_weight=terms[Term.BACKGROUND] / table,
            channel_weight=terms[Term.CHANNEL] / gain,
            embedding_weight=terms[Term.EMBEDDING] / gain,
            clip_gain=gain,
            enrolment_gain=enrolment_gain,
            enrolment_offset=enrolment_offset,
            guest_weight=1,
            network=Network(probes, hidden, np.c_[weights["outputs"], weights["biases"]]),
        )

    def _term_weights(self, weights: Weights) -> Array:
        """They give guests a spread of about 1, so that the network's target keeps its scale as they move."""
        # An encoder has heard these voices, so it would get too much weight. It gets the spread of the cosine.
        cosine, channel, table, background, embedding = anp.exp(anp.append(0, weights["terms"])[_TIED]) * self.scales
        share = background / (background + self.scales[Term.BACKGROUND] + 1e-9)
        terms = anp.array([cosine, channel, table, table * share * MOST_BACKGROUND_WEIGHT, embedding])
        return terms / anp.sqrt(anp.dot(terms, anp.dot(self.examples.covariance, terms)))

    def _similarities(self, weights: Weights, terms: Array, speakers: Array) -> Array:
        gain, offset = _by_shortness(weights, self.examples.inputs[speakers, Input.SHORTNESS])
        return anp.dot(terms, self._term_weights(weights)) * gain + offset

    def _owners_loss(self, weights: Weights) -> Array:
        """The log probability of the right name, among a home's people."""
        terms, speakers = self.examples.draw_owners(BATCH // 2, self.random)
        scores = self._similarities(weights, terms, speakers) * anp.exp(weights["sharpness"])
        return anp.mean(logsumexp(scores, 1) - scores[:, 0])

    def _guests_loss(self, weights: Weights) -> Array:
        """Quantile regression."""
        terms, rows, shown = self.examples.draw_guests(BATCH, self.random)
        similarities = self._similarities({name: getval(x) for name, x in weights.items()}, terms, rows[1])
        inputs = self.inputs[shown]
        inputs[..., Input.SHORTNESS] = self.inputs[rows, Input.SHORTNESS]
        clip, speaker = (anp.dot(side, weights["probes"].T) for side in inputs)
        hidden = anp.maximum(anp.dot(anp.concatenate([clip, speaker, clip * speaker], 1), weights["hidden"].T), 0)
        mean, log_spread = anp.dot(weights["outputs"], hidden.T) + weights["biases"]
        excess = (similarities - mean)[:, None] - anp.exp2(log_spread)[:, None] * DISTANCES
        return anp.mean(anp.dot(excess * (QUANTILES - (getval(excess) < 0)), QUANTILE_WEIGHTS))

    def _detectors_loss(self, weights: Weights) -> Array:
        """Logistic regression."""
        loss = 0
        for probe, (yes, no) in self.examples.detected.items():
            inputs = self.inputs[[self.random.choice(rows, BATCH // 8) for rows in (yes, no)]]
            inputs[..., Input.SHORTNESS] = 0  # The examples' lengths are the simulation's doing.
            hits, alarms = anp.dot(inputs, weights["detectors"][probe])
            loss += anp.mean(anp.logaddexp(0, -hits) + FALSE_ALARM_COSTS[probe] * anp.logaddexp(0, alarms))
        return loss


def _by_shortness(weights: Weights, shortness: Array) -> tuple[Array, Array]:
    """The gain and the offset that let a short enrolment compete fairly with a long one."""
    return anp.exp(weights["shortness"][0] * shortness), weights["shortness"][1] * shortness
