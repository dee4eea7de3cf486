"""The home task: people enrol, and then they and their guests speak under several conditions."""

from dataclasses import dataclass, replace

import numpy as np

from locutor.audio import load
from locutor.audio.folders import find_paths
from locutor.device import Recognizer

# Each condition, and the enrolment that it is scored against.
CONDITIONS = dict.fromkeys(("clean", "short", "far", "mic", "padded"), "enrol") | {"kitchen": "kitchen-enrol"}


def read_voices(folder):
    return {name: [*map(load, paths)] for name, paths in find_paths(folder).items()}


def labelled(voices):
    return [(name, clip) for name, clips in voices.items() for clip in clips]


def homes_of(size, people):
    return [people[start : start + size] for start in range(0, len(people) - size + 1, size)]


def enroll_all(base, voices):
    recognizer = Recognizer.new(base)
    for name, clips in voices.items():
        recognizer.enroll(name, *clips, force=True)  # everyone must be in; mistakes.py counts the refusals
    return recognizer.model


def scores_of(model, clips):
    """(clips, speakers), and -inf for a clip without speech."""
    results = map(Recognizer(model).identify, (clip for _, clip in clips))
    return np.array([[result.scores.get(name, -np.inf) for name in model.names] for result in results])


@dataclass(frozen=True)
class Decisions:
    """In percent."""

    owners: float
    misnamed: float
    guests: float

    @staticmethod
    def count(answers):
        """From (who spoke, the home's members, the name given or None)."""
        owners = [(spoke, said) for spoke, members, said in answers if spoke in members]
        guests = [said is not None for spoke, members, said in answers if spoke not in members]
        right = [said == spoke for spoke, said in owners]
        wrong = [said not in (spoke, None) for spoke, said in owners]
        return Decisions(*(100 * np.mean(outcomes or [np.nan]) for outcomes in (right, wrong, guests)))


def default_decisions(model, size, clips, guest_rate=None):
    """Splits the model's speakers into homes of `size`, and plays every clip in each."""
    answers = []
    for members in homes_of(size, model.speakers):
        home = Recognizer(replace(model, speakers=members))
        home.guest_rate = guest_rate or home.guest_rate
        answers += [(spoke, home.speakers, home.identify(clip).speaker) for spoke, clip in clips]
    return Decisions.count(answers)
