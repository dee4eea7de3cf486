"""What the device's own arithmetic measures in a home, before any weight of the rule is applied."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from locutor.audio import RATE
from locutor.device import Model
from locutor.device.arrays import Float32Array, Samples
from locutor.device.constants import OCTAVE, TABLE_STEP_BITS
from locutor.device.speakers import Speaker
from locutor.device.stages import accumulate, extract, extract_and_embed
from locutor.device.twin.enroll import write_speaker
from locutor.device.twin.pool import cosines_q15
from locutor.device.twin.probes import clip_inputs, clip_supervector, speaker_inputs
from locutor.device.twin.score import Scorer
from locutor.device.twin.slopes import Supervector
from locutor.device.twin.statistics import Statistics
from locutor.trainer.homes.population import Person
from locutor.trainer.homes.simulation import CHANGES, Home
from locutor.trainer.run import on_all_cores

NOISE = -1  # In place of a clip's speaker.
SIMILARITY_SECONDS = 10
LONG_CLIPS = 2  # A corpus has no speech to spare for them, so in each home this many enrolments are clips too.


class Term(IntEnum):
    """The parts of a similarity."""

    COSINE = 0
    CHANNEL = 1
    TABLE = 2
    BACKGROUND = 3
    EMBEDDING = 4


@dataclass(frozen=True)
class Side:
    """Enrolments, or clips."""

    frames: NDArray[np.intp]
    inputs: Float32Array  # Of the probes.


@dataclass(frozen=True)
class Measured:
    kind: str
    family_size: int
    founder: int
    snr_db: float  # This and the bandwidth are of the enrolments' channel.
    bandwidth_hertz: float
    speakers: Side
    clips: Side
    speaker: NDArray[np.intp]  # Of each clip.
    recorded_apart: NDArray[np.bool_]  # Likewise, as is the next.
    is_enrolment: NDArray[np.bool_]  # If so, it can only be a guest's.
    terms: Float32Array  # (clips, speakers, terms)

    @property
    def guests(self) -> NDArray[np.bool_]:
        """(clips, speakers): where the clip is somebody else's speech."""
        speaker = self.speaker[:, None]
        return np.asarray((speaker != np.arange(len(self.speakers.frames))) & (speaker != NOISE))


class _Clip(NamedTuple):
    statistics: Statistics
    vector: Supervector | None


class HomeScorer:
    def __init__(self, model: Model) -> None:
        self._model, self._silence = model, Statistics(model)

    def measure(self, homes: Sequence[Home]) -> list[Measured]:
        """Without what the device would refuse for its shortness, and without homes that this leaves no guest."""
        enrolments = {id(person.enrolment): person.enrolment for home in homes for person in home.people}
        clips = {id(clip): clip for home in homes for person in home.people for clip in (*person.clips, home.noise)}
        heard, rule = {key: self._statistics_of(audio) for key, audio in (enrolments | clips).items()}, self._model.rule
        audible = {key: self._clip(speech) for key, speech in heard.items() if speech.frames >= rule.least_frames}
        speakers = {
            key: write_speaker(self._model, heard[key], "")
            for key in enrolments
            if heard[key].frames >= rule.least_enrolment
        }
        return [measured for home in homes if (measured := self._measure(home, speakers, audible))]

    def _measure(self, home: Home, records: dict[int, Speaker], audible: dict[int, _Clip]) -> Measured | None:
        people = [person for person in home.people if id(person.enrolment) in records]
        audio = [(place, clip, each.recorded_apart, False) for place, each in enumerate(people) for clip in each.clips]
        if len({place for place, clip, *_ in audio if id(clip) in audible}) < 2:
            return None
        if home.kind not in CHANGES:
            audio += [(place, person.enrolment, False, True) for place, person in enumerate(people[:LONG_CLIPS])]
        audio.append((NOISE, home.noise, False, False))
        speaker, said, apart, is_enrolment = zip(*(each for each in audio if id(each[1]) in audible), strict=True)
        speakers, clips = [records[id(person.enrolment)] for person in people], [audible[id(clip)] for clip in said]
        return Measured(
            home.kind,
            home.family_size,
            home.founder,
            home.channel.snr_db if home.channel else np.inf,
            home.channel.bandwidth_hertz if home.channel else RATE / 2,
            _side([each.frames for each in speakers], [speaker_inputs(self._model, each) for each in speakers]),
            _side([clip.statistics.frames for clip in clips], [clip_inputs(*clip) for clip in clips]),
            np.array(speaker),
            np.array(apart),
            np.array(is_enrolment),
            self._compare(speakers, clips),
        )

    def voice_similarities(self, people: Sequence[Person]) -> Float32Array:
        """(people, people): how alike they sound to the model, beyond how like everyone each of them is."""
        speech = on_all_cores(
            lambda person: self._statistics_of(person.recordings[0][: SIMILARITY_SECONDS * RATE]), people
        )
        audible = np.flatnonzero([heard.frames for heard in speech])
        matrix = np.zeros((len(people), len(people)), np.float32)
        if len(audible):
            speech = [speech[index] for index in audible]
            terms = self._compare(
                [write_speaker(self._model, heard, "") for heard in speech], [*map(self._clip, speech)]
            )
            # Not by the embedding too, or a model with an encoder would be given harder families than one without.
            alike = terms[..., Term.COSINE if self._model.slopes else Term.TABLE]
            matrix[np.ix_(audible, audible)] = alike + alike.T
        return np.asarray(matrix - matrix.mean(0))

    def _statistics_of(self, samples: Samples) -> Statistics:
        model, statistics = self._model, copy(self._silence)
        if model.encoder and statistics.pool:
            features, embedding = extract_and_embed(model.front_end, model.encoder, samples)
            statistics.pool = statistics.pool.with_recalled(embedding, len(features))
        else:
            features = extract(model.front_end, samples)
        (statistics.counts, statistics.sums), statistics.frames = accumulate(model, features), len(features)
        return statistics

    def _clip(self, statistics: Statistics) -> _Clip:
        return _Clip(statistics, clip_supervector(self._model, statistics))

    def _compare(self, speakers: Sequence[Speaker], clips: Sequence[_Clip]) -> Float32Array:
        scorer = Scorer(self._model, speakers)
        tables = scorer.tables * (2**TABLE_STEP_BITS / OCTAVE)
        terms = np.zeros((len(clips), len(speakers), len(Term)), np.float32)
        terms[..., Term.BACKGROUND] = tables @ 2 ** (self._model.tables.background / OCTAVE)
        for row, (clip, vector) in zip(terms, clips, strict=True):
            row[:, Term.TABLE] = tables @ (clip.counts / clip.counts.sum())
            if vector:
                row[:, Term.COSINE] = scorer.products_q15(vector) * scorer.inverse_lengths / 2**26
                row[:, Term.CHANNEL] = scorer.nuisance_products_q15(vector) * scorer.inverse_lengths / 2**26
            if clip.pool:
                row[:, Term.EMBEDDING] = cosines_q15(scorer.embeddings, clip.pool.embedding()) / 2**15
        return terms


def _side(frames: Sequence[int], inputs_q15: Sequence[NDArray[np.integer]]) -> Side:
    return Side(np.array(frames), np.array(inputs_q15, np.float32) / np.float32(2**15))
