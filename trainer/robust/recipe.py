"""From a corpus to a `robust` or `tiny` model: the three searches, then the directions, then the rule."""

from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

import numpy as np

from locutor.device import Model
from locutor.device.arrays import Float32Array
from locutor.device.constants import NEIGHBOURS, SHARES
from locutor.device.front_end import FrontEnd
from locutor.device.model import Notes
from locutor.device.stages import accumulate
from locutor.export import quantize
from locutor.trainer import front_end as design
from locutor.trainer.codebook import Codebook, lbg
from locutor.trainer.corpus import Corpus, too_little_speech
from locutor.trainer.feature_search import SearchPlan
from locutor.trainer.ga_lvq import CodebookPlan, design_codebook
from locutor.trainer.homes.population import Population
from locutor.trainer.options import Method, Options
from locutor.trainer.robust.background import Background, Columns
from locutor.trainer.robust.candidates import front_end_of, rule_of_thumb_weights, usual_choice
from locutor.trainer.robust.directions import SPEAKERS, Features, before_and_after, nuisance_directions
from locutor.trainer.robust.fitness import Evaluator
from locutor.trainer.robust.searches import Searches, Weights
from locutor.trainer.robust.vectors import RELEVANCE, SHARPNESS, supervectors
from locutor.trainer.rule import fit as rule
from locutor.trainer.rule.measuring import simulator_of
from locutor.trainer.run import Run, on_all_cores
from locutor.trainer.split import Split

FRAMES_PER_CODEWORD = 200  # A small corpus gets fewer codewords by default, so that each has this many.
CHANNELS_PER_SPEAKER = 20  # Likewise fewer channels, which would only repeat its voices.
CHANNELS_PER_DIRECTION = 4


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

    def __init__(self, corpus: Corpus, options: Options, run: Run, split: Split) -> None:
        self.corpus, self.options, self.run, self.split = corpus, options, run, split
        self.size, self.plan = SIZES[options.recipe], PLANS[options.effort]
        self.teachers = Population.read(corpus, split.teachers, run)
        self.channel_count = min(self.plan.channels, CHANNELS_PER_SPEAKER * len(self.teachers.people))
        front_end = self._with_corpus_mean(front_end_of(self.size.bands))
        self.background = Background.of(front_end, self._pairs(self.teachers, front_end, "background", self.plan.homes))
        affordable = sum(person.seconds for person in self.teachers.people) * 100 / FRAMES_PER_CODEWORD
        self.features = self.size.features
        self.codewords = min(self.size.codewords, 2 ** int(max(np.log2(affordable), 4)))

    def train(self, features: int, codewords: int) -> Model:
        model, plan = self.shape(features, codewords), rule.PLANS[self.options.effort]
        return rule.with_fitted_rule(model, self.homes(model, plan), plan, self.run)

    def shape(self, features: int, codewords: int) -> Model:
        """All but the rule."""
        searches = self.searches(codewords)
        columns = searches.select(features, self.plan.selection)
        weights = searches.weight(columns, self.plan.weighting)
        return self.with_directions(columns, weights, self.design(columns, weights, codewords, self.options.codebook))

    def homes(self, model: Model, plan: rule.RulePlan) -> rule.Homes:
        calibrators = Population.read(self.corpus, self.split.calibrators, self.run)
        return rule.measure_homes(model, self.teachers + self.learners, calibrators, plan, self.run)

    def searches(self, codewords: int) -> Searches:
        second = cache(lambda: self._evaluator(self.learners, "second trial"))
        return Searches(self._evaluator(self.teachers, "search"), second, codewords, self.run)

    def design(self, columns: Columns, weights: Weights, codewords: int, method: Method) -> Codebook:
        """Two frames in three are as recorded: a codebook of degraded speech alone parts voices less well."""
        most = self.plan.codebook.max_frames
        pairs = self._pairs(
            self.teachers + self.learners,
            self.background.front_end,
            "codebook",
            min(most // (120 * SPEAKERS), self.channel_count),
        )
        features = np.concatenate([part for before, after in pairs for part in (before, after[::2])])
        frames = self.background.scale.frames(self.run.random("frames").permutation(features)[:most], columns, weights)
        return design_codebook(frames, codewords, method, self.plan.codebook, self.run)

    def with_directions(self, columns: Columns, weights: Weights, codebook: Codebook) -> Model:
        bare = self.background.bare_model(columns, weights, codebook)
        pairs = self._pairs(self.teachers + self.learners, bare.front_end, "directions", self.channel_count)
        before, after = zip(*pairs, strict=True)
        return self._assemble(bare, columns, supervectors(bare, before), supervectors(bare, after))

    def sketch(self, features: int, codewords: int) -> Model:
        background, columns = self.background, usual_choice(features)
        weights = rule_of_thumb_weights(background.scale, columns)
        bare = background.bare_model(columns, weights, lbg(background.sample(columns, weights), codewords))
        sides = background.before, background.after
        return self._assemble(bare, columns, *(supervectors(bare, (x[:, columns] for x in side)) for side in sides))

    @cached_property
    def learners(self) -> Population:
        return Population.read(self.corpus, self.split.learners, self.run)

    def _evaluator(self, population: Population, purpose: str) -> Evaluator:
        simulator = simulator_of(population.speaking_freely.for_searches(), self.sketch(self.features, self.codewords))
        evaluator = Evaluator.of(self.background, simulator, self.plan.homes, purpose, self.run)
        if not evaluator.homes:
            raise too_little_speech(self.corpus.folder)
        return evaluator

    def _pairs(
        self, population: Population, front_end: FrontEnd, purpose: str, channels: int
    ) -> list[tuple[Features, Features]]:
        randoms = [self.run.random(f"{purpose} {number}") for number in range(channels)]
        found = on_all_cores(partial(before_and_after, population.speaking_freely, front_end), randoms)
        if not (pairs := [pair for each in found for pair in each]):
            raise too_little_speech(self.corpus.folder)
        return pairs

    def _with_corpus_mean(self, front_end: FrontEnd) -> FrontEnd:
        pairs = self._pairs(self.teachers, design.without_mean(front_end), "mean", self.channel_count // 8 + 1)
        return design.with_mean_prior(front_end, np.mean([features.mean(0) for pair in pairs for features in pair], 0))

    def _assemble(self, bare: Model, columns: Columns, before: Float32Array, after: Float32Array) -> Model:
        count = min(self.size.nuisance, self.channel_count // CHANNELS_PER_DIRECTION)
        centre, nuisance = nuisance_directions(before, after, count)
        counts, sums = accumulate(bare, self.background.frames[:, columns])
        model = replace(
            bare,
            tables=quantize.quantize_tables(counts / SHARES, neighbours=NEIGHBOURS, sharpness=SHARPNESS),
            slopes=quantize.quantize_slopes(centre.reshape(sums.shape), nuisance.reshape(-1, *sums.shape), RELEVANCE),
            notes=Notes(self.options.recipe, self.options.credits),
        )
        return rule.with_blank_rule(model)
