"""The `paper` recipe: 38 candidate features, one codebook, and a table of label frequencies a speaker."""

import numpy as np

from locutor.device import Model
from locutor.device.errors import LocutorError
from locutor.device.front_end import FrontEnd
from locutor.device.model import Notes
from locutor.device.stages import label
from locutor.export import quantize
from locutor.trainer import front_end as design
from locutor.trainer import paper_search
from locutor.trainer.codebook import Codebook
from locutor.trainer.corpus import Corpus
from locutor.trainer.ga_lvq import design_codebook
from locutor.trainer.homes.population import Population
from locutor.trainer.label_task import SMOOTHING, LabelTask
from locutor.trainer.options import Options
from locutor.trainer.paper_search import Columns, Weights
from locutor.trainer.rule import fit as rule
from locutor.trainer.run import Run
from locutor.trainer.split import Split

CEPSTRA, BANDS = 12, 24
ENERGY = CEPSTRA  # its row of the matrix
CANDIDATES = [
    *(design.Candidate(row, mean_share=1) for row in range(CEPSTRA)),
    design.Candidate(ENERGY),
    *(design.Candidate(row, order=1) for row in range(CEPSTRA + 1)),
    *(design.Candidate(row, order=2) for row in range(CEPSTRA)),
]
MATRIX = design.cepstral_matrix(BANDS, range(1, CEPSTRA + 1), energy=True)
FRONT_END = FrontEnd(
    design.design_bands(design.BandDesign(BANDS, 60, 8000, magnitude=True)),
    # The gate keeps the pauses inside speech, as the paper does. Four seconds' look-ahead is its clips' mean.
    design.design_features(MATRIX, CANDIDATES, design.GateDesign(before=30, after=60), look_ahead=400),
)
FRAMES_PER_CODEWORD = 64  # A small corpus gets fewer codewords by default, so that each has this many.


class PaperRecipe:
    features = 13
    feature_counts: tuple[int, ...] = (4, 6, 8, 10, 13)

    def __init__(self, corpus: Corpus, options: Options, run: Run, split: Split) -> None:
        if (options.features or 0) > len(CANDIDATES):
            raise LocutorError(f"the paper recipe has {len(CANDIDATES)} features, not {options.features}")
        self.corpus, self.options, self.run, self.split = corpus, options, run, split
        self.plan = paper_search.PLANS[options.effort]
        self.task = LabelTask.read(corpus, FRONT_END, self.plan.seconds, run)
        affordable = len(self.task.enrolment.features) / FRAMES_PER_CODEWORD
        self.codewords = 2 ** int(np.clip(np.log2(affordable), 4, 10))

    def train(self, features: int, codewords: int) -> Model:
        task, plan, run = self.task, self.plan, self.run
        columns = paper_search.select(task, features, codewords, plan, run)
        weights = paper_search.weight(task, columns, codewords, plan, run)
        frames = task.scale.frames(task.enrolment.features, columns, weights)
        codebook = design_codebook(frames, codewords, self.options.codebook, plan.codebook, run)
        # The papers' searches hear everyone, so there are no judges to keep apart.
        split, model = self.split, self.assemble(columns, weights, codebook)
        halves = (*split.teachers, *split.learners), (*split.calibrators, *split.judges)
        learners, calibrators = (Population.read(self.corpus, [*dict.fromkeys(names)], run) for names in halves)
        rule_plan = rule.PLANS[self.options.effort]
        return rule.with_fitted_rule(
            model, rule.measure_homes(model, learners, calibrators, rule_plan, run), rule_plan, run
        )

    def sketch(self, features: int, codewords: int) -> Model:
        columns = np.arange(features)
        codebook = paper_search.starting_codebook(self.task, columns, codewords, self.plan, self.run)
        return self.assemble(columns, np.ones(features), codebook)

    def assemble(self, columns: Columns, weights: Weights, codebook: Codebook) -> Model:
        """A model that ranks speakers, but has no calibration yet."""
        scale = self.task.scale
        labels = label(codebook, scale.frames(self.task.enrolment.features, columns, weights))
        model = Model(
            design.select(FRONT_END, columns),
            quantize.quantize_codebook(*scale.offset_and_gain(columns, weights), codebook),
            quantize.quantize_tables(np.bincount(labels, minlength=len(codebook)), SMOOTHING),
            quantize.quantize_rule(quantize.Calibration()),
            Notes("paper", self.options.credits),
        )
        return rule.with_blank_rule(model)
