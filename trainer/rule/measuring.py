"""What the device's own arithmetic measures in a home, before any weight of the rule is applied."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from locutor.audio import RATE
from locutor.device import Model
from locutor.device.constants import OCTAVE, TABLE_STEP_BITS
from locutor.device.speakers import Speaker
from locutor.device.stages import extract, extract_and_embed, gather
from locutor.device.twin.enroll import write_speaker
from locutor.device.twin.pool import cosines_q15
from locutor.device.twin.probes import clip_inputs, locate, speaker_inputs
from locutor.device.twin.score import Scorer
from locutor.device.twin.statistics import Statistics
from locutor.trainer.channel import Samples
from locutor.trainer.homes.population import Person
from locutor.trainer.homes.simulation import Home
from locutor.trainer.run import on_all_cores

Singles = NDArray[np.float32]

NOISE = -1  # In place of a clip's speaker.
KINSHIP_SECONDS = 10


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
    inputs: Singles  # Of the probes.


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
    recorded_apart: NDArray[np.bool_]  # Likewise.
    terms: Singles  # (clips, speakers, terms)

    @property
    def guests(self) -> NDArray[np.bool_]:
        """(clips, speakers): where the clip is somebody else's speech."""
        speaker = self.speaker[:, None]
        return np.asarray((speaker != np.arange(len(self.speakers.frames))) & (speaker != NOISE))


class Meter:
    def __init__(self, model: Model) -> None:
        self._model, self._silence = model, Statistics(model)

    def measure(self, home: Home) -> Measured | None:
        """Without what the device would refuse for its shortness. None if that leaves no guest."""
        model, rule = self._model, self._model.rule
        heard = [(person, self._hear(person.enrolment)) for person in home.people]
        enrolled = [(person, speech) for person, speech in heard if speech.frames >= rule.least_enrolment]
        audio = [(place, clip) for place, (person, _) in enumerate(enrolled) for clip in person.clips]
        clips = [(place, self._hear(clip)) for place, clip in [*audio, (NOISE, home.noise)]]
        clips = [(place, speech) for place, speech in clips if speech.frames >= rule.least_frames]
        if len({place for place, _ in clips} - {NOISE}) < 2:
            return None
        speakers = [write_speaker(model, speech, "") for _, speech in enrolled]
        terms, inputs = self._compare(speakers, [speech for _, speech in clips])
        return Measured(
            home.kind,
            home.family_size,
            home.founder,
            home.channel.snr_db if home.channel else np.inf,
            home.channel.bandwidth_hertz if home.channel else RATE / 2,
            _side([speaker.frames for speaker in speakers], [speaker_inputs(model, speaker) for speaker in speakers]),
            _side([speech.frames for _, speech in clips], inputs),
            np.array([place for place, _ in clips]),
            np.array([place != NOISE and enrolled[place][0].recorded_apart for place, _ in clips]),
            terms,
        )

    def kinship(self, people: Sequence[Person]) -> Singles:
        """(people, people): how alike they sound to the model, beyond how like everyone each of them is."""
        speech = on_all_cores(lambda person: self._hear(person.recordings[0][: KINSHIP_SECONDS * RATE]), people)
        audible = np.flatnonzero([heard.frames for heard in speech])
        kinship = np.zeros((len(people), len(people)), np.float32)
        if len(audible):
            speech = [speech[index] for index in audible]
            terms, _ = self._compare([write_speaker(self._model, heard, "") for heard in speech], speech)
            # Not by the embedding too, or a model with an encoder would be given harder families than one without.
            alike = terms[..., Term.COSINE if self._model.slopes else Term.TABLE]
            kinship[np.ix_(audible, audible)] = alike + alike.T
        return np.asarray(kinship - kinship.mean(0))

    def _hear(self, samples: Samples) -> Statistics:
        model, statistics = self._model, copy(self._silence)
        if model.encoder and statistics.pool:
            features, embedding = extract_and_embed(model.front_end, model.encoder, samples)
            statistics.pool = statistics.pool.with_recalled(embedding, len(features))
        else:
            features = extract(model.front_end, samples)
        (statistics.counts, statistics.sums), statistics.frames = gather(model, features), len(features)
        return statistics

    def _compare(
        self, speakers: Sequence[Speaker], clips: Sequence[Statistics]
    ) -> tuple[Singles, list[NDArray[np.integer]]]:
        scorer, inputs = Scorer(self._model, speakers), []
        tables = scorer.tables * (2**TABLE_STEP_BITS / OCTAVE)
        terms = np.zeros((len(clips), len(speakers), len(Term)), np.float32)
        terms[..., Term.BACKGROUND] = tables @ 2 ** (self._model.tables.background / OCTAVE)
        for row, clip in zip(terms, clips, strict=True):
            vector = locate(self._model, clip)
            inputs.append(clip_inputs(clip, vector))
            row[:, Term.TABLE] = tables @ (clip.counts / clip.counts.sum())
            if vector:
                row[:, Term.COSINE] = scorer.products_q15(vector) * scorer.inverse_lengths / 2**26
                row[:, Term.CHANNEL] = scorer.nuisance_products_q15(vector) * scorer.inverse_lengths / 2**26
            if clip.pool:
                row[:, Term.EMBEDDING] = cosines_q15(scorer.embeddings, clip.pool.embedding()) / 2**15
        return terms, inputs


def _side(frames: Sequence[int], inputs_q15: Sequence[NDArray[np.integer]]) -> Side:
    return Side(np.array(frames), np.array(inputs_q15, np.float32) / np.float32(2**15))
