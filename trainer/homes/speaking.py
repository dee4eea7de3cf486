"""What a home's people say: free speech, or the same words as each other."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from locutor.audio import RATE
from locutor.device.arrays import Samples
from locutor.trainer.channel.signals import log_uniform
from locutor.trainer.homes.mimicry import Mimic
from locutor.trainer.people import Person

FREE_SPEECH, PHRASE, CORRECTED, OTHER_WORDS = "free speech", "one phrase", "corrected with a phrase", "other words"
ENROLMENT_SECONDS = (4, 70)
HOME_SECONDS = 400  # Of all enrolments together, at most.
CLIP_SECONDS = ((0.7, 2), (2, 4), (4, 16))
SENTENCE_SECONDS, LONGEST_PAUSE = 3, 1
SHARED_ODDS, PHRASE_SECONDS = 0.2, (0.4, 3)
SHARED_WORDS = (PHRASE, PHRASE, PHRASE, CORRECTED, OTHER_WORDS)
PHRASE_WORDS, PHRASE_TAKES, CLIP_TAKES = (1, 1, 1, 2, 2, 3, 4, 5), (2, 7), 2
CORRECTIONS, FREE_SECONDS = 2, 30  # So many takes of each of two phrases, beside so much free speech.


class Spoken(NamedTuple):
    enrolment: Samples
    clips: list[Samples]
    recorded_apart: bool  # Whether the clips are from another recording.


def speak(people: Sequence[Person], random: Generator) -> tuple[str, list[Spoken]]:
    words = sorted(set.intersection(*(set(person.takes) for person in people)))
    if words or random.random() < SHARED_ODDS:
        return _in_the_same_words(people, random.permutation(words).tolist(), random)
    seconds = min(log_uniform(ENROLMENT_SECONDS, random), HOME_SECONDS / len(people))
    return FREE_SPEECH, [_freely(person, seconds, random) for person in people]


def draw_pause(random: Generator) -> int:
    """In samples. Half of all homes have none, like a corpus."""
    return max(round(RATE * random.uniform(-LONGEST_PAUSE, LONGEST_PAUSE)), 0)


def with_pauses(samples: Samples, pause: int) -> Samples:
    """Around each sentence. In them the room is heard alone, and what passes the gate is the same for everyone."""
    silence = np.zeros(pause, np.int16)
    sentences = np.array_split(samples, max(len(samples) // (SENTENCE_SECONDS * RATE), 1))
    return np.concatenate([part for sentence in sentences for part in (silence, sentence, silence)])


def excerpt(samples: Samples, seconds: float, random: Generator) -> Samples:
    length = round(seconds * RATE)
    return samples[random.integers(max(len(samples) - length, 0) + 1) :][:length]


def _freely(person: Person, seconds: float, random: Generator) -> Spoken:
    """The clips come from another recording, or else from the end of the only one."""
    *others, rest = (person.recordings[index] for index in random.permutation(len(person.recordings)))
    kept = max(len(rest) * 3 // 4, min(len(rest) - 3 * RATE, 9 * RATE))
    enrolment, rest = (others[0], rest) if others else (rest[:kept], rest[kept:])
    lengths = [log_uniform(span, random) for span in CLIP_SECONDS if len(rest) > 1.5 * span[0] * RATE]
    return Spoken(
        excerpt(enrolment, seconds * random.uniform(0.7, 1.4), random),
        [excerpt(rest, length, random) for length in lengths[: 2 + (random.random() < 0.3)]],
        bool(others),
    )


def _in_the_same_words(people: Sequence[Person], words: list[str], random: Generator) -> tuple[str, list[Spoken]]:
    """From their own takes of `words`, or without any by mimicry."""
    kind, count = str(random.choice(SHARED_WORDS)), int(random.integers(*PHRASE_TAKES))
    if words:
        length = min(random.choice(PHRASE_WORDS), len(words))
        sayings = [[_takes(person, part, random) for part in (words[:length], words[-length:])] for person in people]
    else:
        mimics, seconds = [Mimic(person.recordings[0]) for person in people], random.uniform(*PHRASE_SECONDS)
        phrases = [mimics[0].phrase(seconds, random) for _ in range(2)]
        sayings = [[mimic.takes(phrase, random) for phrase in phrases] for mimic in mimics]

    def spoken(person: Person, phrase: Iterator[Samples], other: Iterator[Samples]) -> Spoken:
        enrolment = [*itertools.islice(phrase, CORRECTIONS if kind == CORRECTED else count)]
        if kind == CORRECTED:
            enrolment += [*itertools.islice(other, CORRECTIONS), excerpt(person.recordings[0], FREE_SECONDS, random)]
        return Spoken(
            np.concatenate(enrolment), [*itertools.islice(other if kind == OTHER_WORDS else phrase, CLIP_TAKES)], False
        )

    return kind, [spoken(person, *saying) for person, saying in zip(people, sayings, strict=True)]


def _takes(person: Person, words: Sequence[str], random: Generator) -> Iterator[Samples]:
    """No take comes twice while there are others."""
    takes = [person.takes[word] for word in words]
    for number in itertools.count(int(random.integers(len(takes[0])))):
        yield np.concatenate([each[number % len(each)] for each in takes])
