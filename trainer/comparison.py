"""Two models on the same clips, in simulated homes of people whom neither has heard."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from locutor.device import Model, Status
from locutor.device.arrays import Floats
from locutor.device.engine import Engine
from locutor.device.rule import MILLION
from locutor.device.runtimes import choose_runtime, make_engine
from locutor.device.speakers import Speaker
from locutor.trainer.corpus import Corpus
from locutor.trainer.homes.population import Population
from locutor.trainer.homes.simulation import Home, Trial
from locutor.trainer.options import Effort
from locutor.trainer.rule.fit import LEARNERS, PLANS, in_homes
from locutor.trainer.rule.households import choices_of_owners
from locutor.trainer.rule.measuring import HomeScorer
from locutor.trainer.run import Run
from locutor.trainer.significance import Gain

SIZES = (1, 2, 4)
NOBODY = -1
HOMES_SHARE = 0.25  # Of those that a rule learns from.


class _Named(NamedTuple):
    """One clip under all choices of owners, by the new model and by the old."""

    speaker: str
    as_owner: Floats
    as_guest: Floats


@dataclass(frozen=True)
class Comparison:
    """Pairs are of the new model and the old."""

    speakers: int
    owners: tuple[float, float]  # The shares of their clips that get the right name,
    guests: tuple[float, float]  # ...and of theirs that get any.
    gain: Gain  # In owners.
    guest_rate: float

    @property
    def is_better(self) -> bool:
        """Keeping the guest rate comes first. Where both do, or neither, it must name more owners beyond noise."""
        new_keeps, old_keeps = (share <= self.guest_rate for share in self.guests)
        if new_keeps != old_keeps:
            return new_keeps
        return self.gain.is_real and (new_keeps or self.guests[0] <= self.guests[1])

    def __str__(self) -> str:
        return (
            f"in simulated homes of {self.speakers} held-out speakers, it names {self.owners[0]:.1%} of owners against"
            f" {self.owners[1]:.1%} ({self.gain}), and {self.guests[0]:.1%} of guests against {self.guests[1]:.1%}."
        )


def compare(new: Model, old: Model, corpus: Corpus, judges: Sequence[str], effort: Effort, run: Run) -> Comparison:
    """Each model chooses half of the families, since those that a model finds alike are the hardest for it."""
    population, count = Population.read(corpus, judges, run), round(PLANS[effort].homes * HOMES_SHARE / 2)
    clips = [
        clip
        for purpose, model in (("old's families", old), ("new's families", new))
        for clip in in_homes(purpose, partial(_named, (new, old)), population, LEARNERS, model, count, run)
    ]
    speakers, owners, guests = map(np.array, zip(*clips, strict=True))
    gain, rate = Gain.of(owners[:, 0] - owners[:, 1], speakers), new.rule.guests_per_million / MILLION
    return Comparison(len(set(speakers)), tuple(owners.mean(0)), tuple(guests.mean(0)), gain, rate)


def _named(models: Sequence[Model], homes: Sequence[Home]) -> list[_Named]:
    """A clip or an enrolment that a model refuses counts as not named."""
    clips, players = [], [(make_engine(model, choose_runtime(None)), HomeScorer(model)) for model in models]
    for home in homes:
        choices = [owners for size in SIZES for owners in choices_of_owners(len(home.people), size).tolist()]
        trials = [trial for trial in home.trials if trial.is_own]
        said = np.array([[*_answers(engine, scorer.enrolled(home), trials, choices)] for engine, scorer in players])
        for (speaker, *_), answers in zip(trials, said.swapaxes(0, 1), strict=True):
            is_owner = np.array([speaker in owners for owners in choices])
            shares = (answers == speaker).mean(1, where=is_owner), (answers != NOBODY).mean(1, where=~is_owner)
            clips.append(_Named(home.names[speaker], *shares))
    return clips


def _answers(
    engine: Engine, records: dict[int, Speaker], trials: Sequence[Trial], choices: Sequence[list[int]]
) -> Iterator[list[int]]:
    """For each trial, whom the device names under each choice of owners."""
    for trial in trials:
        engine.reset()
        engine.feed(trial.clip)
        engine.end_utterance()
        answers = []
        for enrolled in ([place for place in owners if place in records] for owners in choices):
            engine.set_speakers([records[place] for place in enrolled])
            decision = engine.identify()
            answers.append(enrolled[decision.best] if decision.status is Status.MATCH else NOBODY)
        yield answers
