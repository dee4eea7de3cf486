"""From a corpus to a `phone` model: that of `robust` on more bands, with an encoder that its rule also weighs."""

from dataclasses import replace
from functools import cached_property
from importlib.util import find_spec

from locutor.device import LocutorError, Model
from locutor.device.encoder import Encoder
from locutor.trainer.corpus import Corpus, load_sounds
from locutor.trainer.options import Options
from locutor.trainer.phone.design import SCHEDULES
from locutor.trainer.phone.examples import GROUP_SPEAKERS, Examples
from locutor.trainer.robust.recipe import RobustRecipe
from locutor.trainer.run import Run
from locutor.trainer.split import Split

ENCODER_SPEAKERS = 5000  # Fewer would teach an encoder no more than the built-in one knows.


class PhoneRecipe(RobustRecipe):
    def __init__(self, corpus: Corpus, options: Options, run: Run, split: Split) -> None:
        speakers = len(corpus.speakers)
        self._learns = options.from_scratch or speakers >= ENCODER_SPEAKERS
        if not self._learns:
            run.say(
                f"Too few speakers for a better encoder ({speakers} of {ENCODER_SPEAKERS}), so this keeps the"
                " built-in one. --from-scratch learns one anyway."
            )
        elif not find_spec("torch"):
            raise LocutorError("learning an encoder needs PyTorch: pip install '.[phone]' in Locutor's folder")
        super().__init__(corpus, options, run, split)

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

        sounds = load_sounds(self.corpus.noise), load_sounds(self.corpus.rooms)
        examples, validation = (Examples.of(x.people, *sounds, self.run.seed) for x in (self.teachers, self.learners))
        if len(examples.people) < GROUP_SPEAKERS:
            raise LocutorError(
                f"{self.corpus.folder}: {len(examples.people)} of its speakers are left to teach an encoder,"
                f" which takes {GROUP_SPEAKERS} at least, and thousands to be of use"
            )
        return learn_encoder(examples, validation, SCHEDULES[self.options.effort], self.run)
