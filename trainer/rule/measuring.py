"""What the device's own arithmetic measures in a home, before any weight of the rule is applied."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from locutor.audio import RATE
from locutor.device import Model
from locutor.device.arrays import Float32Array, Samples
from locutor.device.constants import OCTAVE, TABLE_STEP_BITS
from locutor.device.embedding import Cutter
from locutor.device.runtimes import choose_runtime
from locutor.device.speakers import Speaker
from locutor.device.stages import accumulate, extract, extract_and_embed
from locutor.device.twin.enroll import write_speaker
from locutor.device.twin.large import centred
from locutor.device.twin.pool import cosines_q15
from locutor.device.twin.probes import clip_inputs, clip_supervector, speaker_inputs
from locutor.device.twin.score import Scorer
from locutor.device.twin.slopes import Supervector
from locutor.device.twin.statistics import Statistics
from locutor.trainer.corpus import too_little_speech
from locutor.trainer.homes.population import Population
from locutor.trainer.homes.simulation import Home, Simulator
from locutor.trainer.people import Person
from locutor.trainer.run import on_all_cores

LEAST_SECONDS, SIMILARITY_SECONDS = 7, 10


class Term(IntEnum):
    """The parts of a similarity."""

    COSINE = 0
    CHANNEL = 1
    TABLE = 2
    BACKGROUND = 3
    EMBEDDING = 4


@dataclass(frozen=True)
class Measured:
    kind: str
    change: str
    family_size: int
    words: str
    is_phrase: bool
    snr_db: float  # This and the bandwidth are of the enrolments' channel.
    bandwidth_hertz: float
    speakers: Float32Array  # The probes' inputs, as are the next two.
    clips: Float32Array
    noises: Float32Array
    speaker: NDArray[np.intp]  # Of each clip, as are the next two.
    recorded_apart: NDArray[np.bool_]
    is_own: NDArray[np.bool_]  # Whether it can be tried as its speaker's, being no part of their enrolment.
    terms: Float32Array  # (clips, speakers, terms)


class _Heard(NamedTuple):
    statistics: Statistics
    vector: Supervector | None


class HomeScorer:
    def __init__(self, model: Model) -> None:
        self._model, self._silence = model, Statistics(model)
        self._known: dict[int, tuple[Samples, Statistics]] = {}  # A home shares audio with its changed copy.
        self._cut = Cutter(model, choose_runtime(None)) if model.large else None

    def enrolled(self, home: Home) -> dict[int, Speaker]:
        """By their places in the home, without those whom the device would refuse."""
        heard = (self._statistics_of(person.enrolment) for person in home.people)
        return {
            place: write_speaker(self._model, speech, "", home.is_phrase)
            for place, speech in enumerate(heard)
            if speech.frames >= self._model.rule.least_enrolment
        }

    def measure(self, home: Home) -> Measured | None:
        """Without what the device would refuse for its shortness. None if that leaves no guest."""
        records = self.enrolled(home)
        said = [(trial, clip) for trial in home.trials if trial.speaker in records and (clip := self._hear(trial.clip))]
        if len(records) < 2 or not any(trial.is_own for trial, _ in said):
            return None
        (trials, clips), speakers, noise = zip(*said, strict=True), [*records.values()], self._hear(home.noise)
        return Measured(
            home.kind,
            home.change,
            home.family_size,
            home.words,
            home.is_phrase,
            home.channel.snr_db if home.channel else np.inf,
            home.channel.bandwidth_hertz if home.channel else RATE / 2,
            self._floats([speaker_inputs(self._model, each) for each in speakers]),
            self._floats([clip_inputs(*clip) for clip in clips]),
            self._floats([clip_inputs(*noise)] if noise else []),
            np.searchsorted([*records], [trial.speaker for trial in trials]),
            np.array([home.people[trial.speaker].recorded_apart for trial in trials]),
            np.array([trial.is_own for trial in trials]),
            self._compare(speakers, clips),
        )

    def _statistics_of(self, samples: Samples) -> Statistics:
        if id(samples) in self._known:
            return self._known[id(samples)][1]
        model, statistics = self._model, copy(self._silence)
        if model.encoder and statistics.pool:
            features, embedding = extract_and_embed(model.front_end, model.encoder, samples)
            statistics.pool = statistics.pool.with_recalled(embedding, len(features))
        else:
            features = extract(model.front_end, samples)
        (statistics.counts, statistics.sums), statistics.frames = accumulate(model, features), len(features)
        for values, _ in self._cut([samples]) if self._cut else ():
            if values is not None:
                statistics.large = statistics.large + centred(model, values)
        self._known[id(samples)] = samples, statistics
        return statistics

    def _hear(self, samples: Samples) -> _Heard | None:
        statistics = self._statistics_of(samples)
        if statistics.frames < self._model.rule.least_frames:
            return None
        return _Heard(statistics, clip_supervector(self._model, statistics))

    def _floats(self, inputs_q15: Sequence[NDArray[np.integer]]) -> Float32Array:
        return np.array(inputs_q15, np.float32).reshape(-1, self._model.probe_inputs) / np.float32(2**15)

    def _compare(self, speakers: Sequence[Speaker], clips: Sequence[_Heard]) -> Float32Array:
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


def simulator_of(population: Population, model: Model) -> Simulator:
    """Of the people who have speech enough to live in a home. The model's codebook judges who sounds like whom."""
    residents = replace(population, people=[person for person in population.people if person.seconds >= LEAST_SECONDS])
    if len(residents.people) < 2:
        raise too_little_speech(population.folder)
    plain = replace(model, encoder=None, large=None)
    silence = Statistics(plain)

    def voice(person: Person) -> Float32Array:
        heard, features = copy(silence), extract(plain.front_end, person.recordings[0][: SIMILARITY_SECONDS * RATE])
        (heard.counts, heard.sums), heard.frames = accumulate(plain, features), len(features) + 1
        heard.counts[0] += 1  # Even silence gets a record.
        record = write_speaker(plain, heard, "")
        values = (record.slopes if plain.slopes else record.table).astype(np.float32)
        return np.asarray(values / (np.linalg.norm(values) + 1))

    voices = np.array(on_all_cores(voice, residents.people))
    voices -= voices.mean(0)
    return Simulator(residents, voices @ voices.T)
