"""From a corpus to a `robust` or `tiny` model: the three searches, then the directions, then the rule."""

from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

import numpy as np

from locutor.device import Model
from locutor.device.arrays import Float32Array
from locutor.device.constants import NEIGHBOURS
from locutor.device.front_end import FrontEnd
from locutor.device.model import Notes
from locutor.export import quantize
from locutor.trainer import front_end as design
from locutor.trainer.codebook import Codebook, Frames, lbg
from locutor.trainer.corpus import Corpus, too_little_speech
from locutor.trainer.feature_search import SearchPlan
from locutor.trainer.ga_lvq import CodebookPlan, design_codebook
from locutor.trainer.homes.population import Population
from locutor.trainer.homes.simulation import Simulator
from locutor.trainer.options import Options
from locutor.trainer.robust.candidates import front_end_of, rule_of_thumb_weights, usual_choice
from locutor.trainer.robust.directions import Features, before_and_after, channel_directions
from locutor.trainer.robust.fitness import PEOPLE, Background, Columns, Evaluator
from locutor.trainer.robust.searches import Searches, Weights
from locutor.trainer.robust.vectors import RELEVANCE, SHARPNESS, accumulate
from locutor.trainer.rule import fit as rule
from locutor.trainer.rule.measuring import HomeScorer
from locutor.trainer.run import Run, on_all_cores

FRAMES_PER_CODEWORD = 200  # A small corpus gets fewer codewords by default, so that each has this many.
CHANNELS_PER_SPEAKER = 10  # Likewise fewer channels, which would only repeat its voices.


@dataclass(frozen=True)
class Size:
    features: int
    codewords: int
    nuisance: int
    bands: int = 40


SIZES = {"robust": Size(48, 128, 24), "tiny": Size(32, 32, 16), "phone": Size(48, 128, 24, bands=64)}


@dataclass(frozen=True)
class Plan:
    selection: SearchPlan
    weighting: SearchPlan
    codebook: CodebookPlan
    homes: int  # That the searches' fitness judges, against a background of as many channels.
    channels: int  # For the directions.


PLANS = {
    "quick": Plan(SearchPlan(6, 3), SearchPlan(6, 3, averaged=True), CodebookPlan(4, 2, 1, 2, 50_000), 20, 150),
    "normal": Plan(SearchPlan(16, 10), SearchPlan(14, 10, averaged=True), CodebookPlan(12, 3, 3, 4, 250_000), 60, 2000),
    "full": Plan(SearchPlan(), SearchPlan(averaged=True), CodebookPlan(), 120, 4000),
}


class RobustRecipe:
    feature_counts: tuple[int, ...] = (16, 24, 32, 48)

    def __init__(self, corpus: Corpus, options: Options, run: Run, population: Population | None = None) -> None:
        self.corpus, self.options, self.run = corpus, options, run
        self.size, self.plan = SIZES[options.recipe], PLANS[options.effort]
        self.population = population or Population.read(corpus, run)
        self.front_end = self._with_corpus_mean()
        self.background = Background.of(self._through_channels(self.front_end, "background", self.plan.homes))
        affordable = self.population.background_seconds.sum() * 100 / FRAMES_PER_CODEWORD
        self.features = self.size.features
        self.codewords = min(self.size.codewords, 2 ** int(max(np.log2(affordable), 4)))

    def train(self, features: int, codewords: int) -> Model:
        return self.with_rule(self.shape(features, codewords))

    def shape(self, features: int, codewords: int) -> Model:
        """All but the rule."""
        searches = self.searches(codewords)
        columns = searches.select(features, self.plan.selection)
        weights = searches.weight(columns, self.plan.weighting)
        return self.with_directions(columns, weights, self.design(columns, weights, codewords))

    def with_rule(self, model: Model) -> Model:
        return rule.with_fitted_rules([model], self.population, rule.PLANS[self.options.effort], self.run)[0]

    def searches(self, codewords: int) -> Searches:
        return Searches(self._evaluator("search"), cache(partial(self._evaluator, "second trial")), codewords, self.run)

    def design(self, columns: Columns, weights: Weights, codewords: int) -> Codebook:
        """Two frames in three are as recorded: a codebook of degraded speech alone parts voices less well."""
        most = self.plan.codebook.max_frames
        channels = self._through_channels(self.front_end, "codebook", min(most // 600, self._channel_count))
        features = np.concatenate(
            [part for pairs in channels for before, after in pairs for part in (before, after[::2])]
        )
        frames = self.background.scale.frames(self.run.random("frames").permutation(features)[:most], columns, weights)
        return design_codebook(frames, codewords, self.options.codebook, self.plan.codebook, self.run)

    def with_directions(self, columns: Columns, weights: Weights, codebook: Codebook) -> Model:
        def means(number: int) -> Float32Array | None:
            pairs = before_and_after(self.population, self.front_end, self.run.random(f"directions {number}"))
            bar.update()
            return replace(Background.of([pairs]), scale=scale).means(columns, weights, codebook)[0] if pairs else None

        scale = self.background.scale
        with self.run.progress("directions", self._channel_count) as bar:
            found = [each for each in on_all_cores(means, range(self._channel_count)) if each is not None]
        return self._assemble(columns, weights, codebook, np.array(found))

    def sketch(self, features: int, codewords: int) -> Model:
        columns = usual_choice(features)
        weights = rule_of_thumb_weights(self.background.scale, columns)
        codebook = lbg(self.background.sample(columns, weights), codewords)
        means = self.background.means(columns, weights, codebook)
        return self._assemble(columns, weights, codebook, np.resize(means, (self._channel_count, *means.shape[1:])))

    @property
    def _channel_count(self) -> int:
        return min(self.plan.channels, CHANNELS_PER_SPEAKER * len(self.population.background))

    @cached_property
    def _simulator(self) -> Simulator:
        """Of those recorded twice, if they fill a few homes: within one recording, the channel passes for the voice."""
        residents = [person for person in self.population.residents if len(person.recordings) > 1]
        population = replace(self.population, residents=residents) if len(residents) >= 2 * PEOPLE else self.population
        return Simulator(
            population, HomeScorer(self.sketch(self.features, self.codewords)).voice_similarities(population.residents)
        )

    def _evaluator(self, purpose: str) -> Evaluator:
        if evaluator := Evaluator.of(
            self.background, self._simulator, self.front_end, self.plan.homes, purpose, self.run
        ):
            return evaluator
        raise too_little_speech(self.corpus.folder)

    def _through_channels(self, front_end: FrontEnd, purpose: str, count: int) -> list[list[tuple[Features, Features]]]:
        randoms = [self.run.random(f"{purpose} {number}") for number in range(count)]
        if not (
            channels := [*filter(None, on_all_cores(partial(before_and_after, self.population, front_end), randoms))]
        ):
            raise too_little_speech(self.corpus.folder)
        return channels

    def _with_corpus_mean(self) -> FrontEnd:
        front_end = front_end_of(self.size.bands)
        channels = self._through_channels(design.without_mean(front_end), "mean", self._channel_count // 8 + 1)
        means = [features.mean(0) for pairs in channels for pair in pairs for features in pair]
        return design.with_mean_prior(front_end, np.mean(means, 0))

    def _assemble(self, columns: Columns, weights: Weights, codebook: Codebook, means: Float32Array) -> Model:
        frames: Frames = self.background.scale.frames(self.background.utterances.features, columns, weights)
        counts = accumulate(codebook, frames, np.array([len(frames)])).counts[0]
        centre, nuisance = channel_directions(means, self.size.nuisance)
        model = Model(
            design.select(self.front_end, columns),
            quantize.quantize_codebook(*self.background.scale.offset_and_gain(columns, weights), codebook),
            quantize.quantize_tables(counts, neighbours=NEIGHBOURS, sharpness=SHARPNESS),
            quantize.quantize_rule(quantize.Calibration()),
            Notes(self.options.recipe, self.options.credits),
            quantize.quantize_slopes(centre.reshape(codebook.shape), nuisance.reshape(-1, *codebook.shape), RELEVANCE),
        )
        return rule.with_blank_rule(model)
