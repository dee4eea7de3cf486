"""The stage that goes on training the built-in encoder."""

import zlib
from dataclasses import replace

from locutor.device import Model
from locutor.trainer.corpus import load_sounds
from locutor.trainer.people import read_people
from locutor.trainer.phone.design import Schedule
from locutor.trainer.phone.examples import Examples
from locutor.trainer.phone.learning import learn_encoder
from locutor.trainer.run import Run
from locutor.trainer.split import Split
from recipe.corpora import Corpora


def teachers(corpora: Corpora) -> list[str]:
    """By a hash of the name, so that whoever one release's encoder has not heard stays unheard in the next."""
    unheard = corpora.tuning | corpora.held_out
    return [name for name in corpora.corpus.speakers if zlib.crc32(name.encode()) % 8 and name not in unheard]


def around_the_teachers(corpora: Corpora, run: Run) -> Split:
    """Few speakers are left, so all of them calibrate, but for those whom the learners need: owners on other days."""
    corpus, taught = corpora.corpus, teachers(corpora)
    usual, unheard = Split.of(corpus, run, corpora.tuning), sorted(corpus.speakers.keys() - {*taught} - corpora.tuning)
    twice = {name for name in unheard if len({clip.recording for clip in corpus.speakers[name]}) > 1}
    # A source that the encoder never heard would have no learners otherwise.
    sources = {corpus.sources[name] for name in taught}
    learners = twice | {name for name in unheard if corpus.sources[name] not in sources} - {*usual.calibrators}
    return Split(taught, sorted(learners), [name for name in unheard if name not in learners], usual.judges)


def with_trained_encoder(model: Model, corpora: Corpora, schedule: Schedule, afresh: bool, run: Run) -> Model:
    corpus = corpora.corpus
    sounds = load_sounds(corpus.noise), load_sounds(corpus.rooms)
    examples, validation = (
        Examples.of(read_people(corpus, names, run), *sounds, run.seed)
        for names in (teachers(corpora), sorted(corpora.tuning))
    )
    return replace(model, encoder=learn_encoder(examples, validation, schedule, run, None if afresh else model.encoder))
