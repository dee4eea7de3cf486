"""From a corpus and an ONNX file to a large model."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from threadpoolctl import threadpool_limits

from locutor.device import LocutorError, Model
from locutor.device.model import Notes
from locutor.trainer.comparison import compare
from locutor.trainer.corpus import Corpus, too_little_speech
from locutor.trainer.homes.population import Population
from locutor.trainer.large.fusion import with_fitted_fusion
from locutor.trainer.large.measuring import measure, with_centre, with_encoder
from locutor.trainer.options import Options
from locutor.trainer.rule.fit import in_homes
from locutor.trainer.rule.measuring import LEAST_SECONDS
from locutor.trainer.run import Run
from locutor.trainer.split import LEAST_SPEAKERS

ENOUGH_SPEAKERS, MOST_SPEAKERS = 40, 400
PEOPLE = (6, 6, 10)  # In each home in turn, guests included.
HOMES = {"quick": 30, "normal": 120, "full": 600}


def train_large(corpus: Corpus, encoder: Path, options: Options, run: Run) -> Model:
    """The encoder is taken not to have heard these speakers, and so few numbers are fitted that none is held out."""
    phone = Model.built_in("phone")
    notes = Notes("large", f"{options.credits} {phone.notes.credits}".strip())
    model, names = with_encoder(replace(phone, notes=notes), encoder), corpus.some_speakers(MOST_SPEAKERS, run)
    population = Population.read(corpus, names, run)
    speakers = sum(person.seconds >= LEAST_SECONDS for person in population.people)
    if speakers < LEAST_SPEAKERS:
        raise LocutorError(
            f"{corpus.folder}: {speakers} speakers with {LEAST_SECONDS} s of speech cannot show what guests sound like:"
            f" train on a corpus of {ENOUGH_SPEAKERS} with --no-enroll, and give that model to `enroll --base`"
        )
    if speakers < ENOUGH_SPEAKERS:
        run.say(f"Learning from only {speakers} speakers, so the guest rate will be a rough estimate.")
    with threadpool_limits(1):
        model = with_centre(model, population, run)
        homes = in_homes("homes", partial(measure, model), population, PEOPLE, model, HOMES[options.effort], run)
        if all(home.is_phrase for home in homes):
            raise too_little_speech(corpus.folder)
        model = with_fitted_fusion(model, homes, run)
        comparison = compare(model, phone, corpus, names, "quick", run)
    (owners, phones_owners), (guests, phones_guests) = comparison.owners, comparison.guests
    run.say(
        f"In other simulated homes of these speakers, it names {owners:.1%} of owners and {guests:.1%} of guests."
        f" The built-in phone names {phones_owners:.1%} and {phones_guests:.1%}."
    )
    return model
