"""From a corpus to a `robust` or `tiny` model: the three searches, then the directions, then the rule."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from locutor.device import Model
from locutor.device.constants import NEIGHBOURS
from locutor.device.front_end import FrontEnd
from locutor.device.model import Notes
from locutor.device.slopes import Slopes
from locutor.export import front_end as design
from locutor.export import quantize
from locutor.trainer.codebook import Codebook
from locutor.trainer.corpus import Corpus
from locutor.trainer.feature_search import SearchPlan
from locutor.trainer.ga_lvq import CodebookPlan, design_codebook
from locutor.trainer.options import Options
from locutor.trainer.robust import decision
from locutor.trainer.robust.candidates import FRONT_END, rule_of_thumb_weights, usual_choice
from locutor.trainer.robust.directions import SPEAKERS_PER_DIRECTION, Voice, fit_slopes
from locutor.trainer.robust.fitness import Columns, Judge
from locutor.trainer.robust.hearings import PLAIN_AND_DEGRADED, Channel, Ear
from locutor.trainer.robust.searches import Searches, Weights
from locutor.trainer.robust.vectors import SHARPNESS
from locutor.trainer.run import Run, on_all_cores
from locutor.trainer.trials import too_little_speech

FRAMES_PER_CODEWORD = 200  # A small corpus gets fewer codewords by default, so that each has this many.
MOST_SPEAKERS = 500  # Whose speech shapes the directions. This bounds memory.


@dataclass(frozen=True)
class Size:
    features: int
    codewords: int
    nuisance: int
    voices: int
    overshoot: float
    rule: quantize.Calibration


# Tuned on speakers outside the training set. docs/design.md explains each.
_ROBUST_RULE = quantize.Calibration(
    table_weight=0.01,
    oddness_weight=0.13,
    stranger_weight=0.39,
    noise_allowance=0.03,
    room_margin=0.005,
    noisy_margin=0.13,
    lone_margin=0.14,
    usual_closeness=0.025,
    close_stranger_share=1.2,
    guest_rate=0.05,
)
_TINY_RULE = replace(_ROBUST_RULE, noisy_margin=0.2, lone_margin=0.24, usual_closeness=0.06, close_stranger_share=0.75)
SIZES = {"robust": Size(48, 128, 13, 10, 0.11, _ROBUST_RULE), "tiny": Size(32, 32, 7, 8, 0.05, _TINY_RULE)}


@dataclass(frozen=True)
class Plan:
    selection: SearchPlan
    weighting: SearchPlan
    codebook: CodebookPlan
    speakers: int  # That the fitness judges; as many more give it a background.
    seconds: float  # Of each recording, for the directions.


PLANS = {
    "quick": Plan(SearchPlan(6, 3), SearchPlan(6, 3, averaged=True), CodebookPlan(4, 2, 1, 2, 50_000), 24, 14),
    "normal": Plan(SearchPlan(16, 10), SearchPlan(14, 10, averaged=True), CodebookPlan(12, 3, 3, 4, 250_000), 100, 36),
    "full": Plan(SearchPlan(), SearchPlan(averaged=True), CodebookPlan(), 200, 36),
}


class RobustRecipe:
    feature_counts: tuple[int, ...] = (16, 24, 32, 48)

    def __init__(self, corpus: Corpus, options: Options, run: Run) -> None:
        self.corpus, self.options, self.run = corpus, options, run
        self.size, self.plan, self.ear = SIZES[options.recipe], PLANS[options.effort], Ear.of(corpus, run)
        self.names = corpus.some_speakers(MOST_SPEAKERS, run)
        self.front_end = self._with_corpus_mean()
        self.judge = Judge.of(self.ear, self.front_end, self.names, self.plan.speakers)
        affordable = len(self.judge.background.features) / FRAMES_PER_CODEWORD
        self.features = self.size.features
        self.codewords = min(self.size.codewords, 2 ** int(max(np.log2(affordable), 4)))

    def train(self, features: int, codewords: int) -> Model:
        searches = self.searches(codewords)
        columns = searches.select(features, self.plan.selection)
        weights = searches.weight(columns, self.plan.weighting)
        return self.finish(columns, weights, self.design(columns, weights, codewords))

    def searches(self, codewords: int) -> Searches:
        other_ear = replace(self.ear, purpose="second trial")
        second_judge = cache(partial(Judge.of, other_ear, self.front_end, self.names, self.plan.speakers))
        return Searches(self.judge, second_judge, codewords, self.run)

    def design(self, columns: Columns, weights: Weights, codewords: int) -> Codebook:
        """Two frames in three are as recorded: a codebook of degraded speech alone parts voices less well."""
        per_speaker = self.plan.codebook.max_frames // len(self.names) + 1

        def sample(name: str) -> NDArray[np.int16]:
            hearings = self.ear.hear(self.front_end, name, 11, PLAIN_AND_DEGRADED)
            parts = [hearing.features[:: 1 + hearing.channel] for hearing in hearings]
            frames = np.concatenate([self.judge.background.features[:0], *parts])
            return self.run.random(f"frames of {name}").permutation(frames)[:per_speaker]

        frames = self.judge.scale.frames(np.concatenate(on_all_cores(sample, self.names)), columns, weights)
        return design_codebook(frames, codewords, self.options.codebook, self.plan.codebook, self.run)

    def finish(self, columns: Columns, weights: Weights, codebook: Codebook) -> Model:
        """A calibrated model around these features and this codebook."""
        channels = (*PLAIN_AND_DEGRADED, Channel.RANDOM, Channel.HOME, Channel.NO_VOICE)
        voices = self._voices(self.names, self.plan.seconds, channels, columns, weights, codebook)
        model = self._assemble(columns, weights, codebook, voices)
        self.run.say("Calibrating.")
        rule = decision.calibrate(model, voices, self._fit_slopes, self.size.rule, self.run.random("folds"))
        return replace(model, rule=quantize.quantize_rule(rule))

    def sketch(self, features: int, codewords: int) -> Model:
        columns = usual_choice(features)
        weights = rule_of_thumb_weights(self.judge.scale, columns)
        codebook = self.judge.starting_codebook(columns, weights, codewords)
        names = self.names[: SPEAKERS_PER_DIRECTION * self.size.voices]
        return self._assemble(
            columns, weights, codebook, self._voices(names, 7, PLAIN_AND_DEGRADED, columns, weights, codebook)
        )

    def _with_corpus_mean(self) -> FrontEnd:
        hear = partial(self.ear.hear, design.without_mean(FRONT_END), seconds=4, channels=PLAIN_AND_DEGRADED)
        means = [hearing.features.mean(0) for voice in on_all_cores(hear, self.names) for hearing in voice]
        if not means:
            raise too_little_speech(self.corpus)
        return design.with_mean_prior(FRONT_END, np.mean(means, 0))

    def _voices(
        self,
        names: Sequence[str],
        seconds: float,
        channels: Sequence[Channel],
        columns: Columns,
        weights: Weights,
        codebook: Codebook,
    ) -> list[Voice]:
        def voice(name: str) -> Voice | None:
            hearings = self.ear.hear(self.front_end, name, seconds, channels)
            bar.update()
            if not any(hearing.channel is Channel.RECORDED for hearing in hearings):
                return None
            frames = self.judge.scale.frames(
                np.concatenate([hearing.features for hearing in hearings]), columns, weights
            )
            return Voice.of(hearings, frames, codebook)

        with self.run.progress("directions", len(names)) as bar:
            return [heard for heard in on_all_cores(voice, names) if heard]

    def _fit_slopes(self, voices: Sequence[Voice]) -> Slopes:
        return fit_slopes(voices, self.size.nuisance, self.size.voices, self.size.overshoot)

    def _assemble(self, columns: Columns, weights: Weights, codebook: Codebook, voices: Sequence[Voice]) -> Model:
        counts = np.sum([voice.recorded.counts.sum(0) for voice in voices], 0)
        return Model(
            design.select(self.front_end, columns),
            quantize.quantize_codebook(*self.judge.scale.offset_and_gain(columns, weights), codebook),
            quantize.quantize_tables(counts, neighbours=NEIGHBOURS, sharpness=SHARPNESS),
            quantize.quantize_rule(replace(self.size.rule, noisy_margin=0, lone_margin=0)),
            Notes(self.options.recipe, self.options.credits),
            self._fit_slopes(voices),
        )
