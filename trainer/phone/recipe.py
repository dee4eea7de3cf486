"""From a corpus to a `phone` model: that of `robust` on more bands, with an encoder that its rule also weighs."""

from dataclasses import replace
from functools import cached_property
from importlib.util import find_spec

from locutor.device import LocutorError, Model
from locutor.device.encoder import Encoder
from locutor.trainer.corpus import Corpus
from locutor.trainer.homes.population import Population
from locutor.trainer.options import Options
from locutor.trainer.phone.design import SCHEDULES
from locutor.trainer.phone.examples import Examples
from locutor.trainer.phone.split import teachers
from locutor.trainer.robust.recipe import RobustRecipe
from locutor.trainer.run import Run

ENCODER_SPEAKERS = 5000  # Fewer would teach an encoder no more than the built-in one knows.
AMPLE_SPEAKERS = 4000  # So many can spare any encoder's teachers from the homes, as the built-in one's corpus must.


class PhoneRecipe(RobustRecipe):
    def __init__(self, corpus: Corpus, options: Options, run: Run) -> None:
        speakers = len(corpus.speakers)
        self._learns = options.from_scratch or speakers >= ENCODER_SPEAKERS
        if not self._learns:
            run.say(
                f"Too few speakers for a better encoder ({speakers} of {ENCODER_SPEAKERS}), so this keeps the"
                " built-in one. --from-scratch learns one anyway."
            )
        elif not find_spec("torch"):
            raise LocutorError("learning an encoder needs PyTorch: pip install '.[phone]' in Locutor's folder")
        self._teachers = teachers(corpus)
        unheard = corpus.speakers.keys() - self._teachers if self._learns or speakers >= AMPLE_SPEAKERS else None
        super().__init__(corpus, options, run, Population.read(corpus, run, unheard))

    def shape(self, features: int, codewords: int) -> Model:
        model = super().shape(features, codewords)  # First, since it finds a corpus wanting in minutes, not hours.
        return replace(model, encoder=self._learn_encoder()) if self._learns else self._with_built_in(model)

    def sketch(self, features: int, codewords: int) -> Model:
        return self._with_built_in(super().sketch(features, codewords))

    @cached_property
    def _built_in(self) -> Model:
        return Model.built_in("phone")

    def _with_built_in(self, model: Model) -> Model:
        """Its speech keeps its credits."""
        credits = " ".join(dict.fromkeys(filter(None, [model.notes.credits, self._built_in.notes.credits])))
        return replace(model, encoder=self._built_in.encoder, notes=replace(model.notes, credits=credits))

    def _learn_encoder(self) -> Encoder:
        from locutor.trainer.phone.learning import learn_encoder

        examples = Examples.of(self.corpus, self._teachers, self.run)
        return learn_encoder(examples, SCHEDULES[self.options.effort], self.run)
