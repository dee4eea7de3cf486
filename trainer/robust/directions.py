"""What a corpus shows of how channels and voices vary: a model's directions and probes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from locutor.device.slopes import Slopes
from locutor.export.quantize import quantize_slopes
from locutor.trainer.codebook import Codebook, Frames
from locutor.trainer.robust.hearings import Channel, Hearing
from locutor.trainer.robust.vectors import (
    RELEVANCE,
    Singles,
    Statistics,
    gather,
    leading_directions,
    nuisance_directions,
    without,
)

Floats = NDArray[np.float64]

SPEAKERS_PER_DIRECTION = 16  # With fewer, the voice directions would be the speakers themselves.
CLIPS_PER_DIRECTION = 16
QUIET_BELOW, NOISY_ABOVE = 0.3, 0.55  # Of the regression's output, which is 0 for quiet and 1 for noisy.
VOICE_BELOW = 0.26  # Likewise, of 0 for a voice and 1 for none,
NO_VOICE_COST = 0.1  # ...and the raw score that each unit beyond it costs.
OPENING_FRAMES = 70


@dataclass(frozen=True)
class Voice:
    """All that is kept of one speaker."""

    vectors: NDArray[np.float16]  # Of each utterance, as recorded and through random channels.
    recorded: Statistics  # Of each utterance as recorded,
    recording: NDArray[np.intp]  # ...and the recording that it is from: 0, 1, ...
    home_roots: Singles  # Of each recording that went through a noisy home,
    telephone_roots: Singles  # ...or through a telephone.
    clip_roots: Singles  # Of every hearing and of its opening, since short clips reach fewer codewords,
    no_voice: NDArray[np.bool_]  # ...and which of them are noises.

    @classmethod
    def of(cls, hearings: Sequence[Hearing], frames: Frames, codebook: Codebook) -> "Voice":
        lengths = np.array([len(hearing.features) for hearing in hearings])
        counts, sums = whole = gather(codebook, frames, lengths)
        channel, recording = np.array([(hearing.channel, hearing.recording) for hearing in hearings]).T

        def part(chosen: NDArray[np.bool_]) -> tuple[Statistics, NDArray[np.intp]]:
            _, renumbered = np.unique(recording[chosen], return_inverse=True)
            return Statistics(counts[chosen], sums[chosen]), renumbered

        def roots_through(kind: Channel) -> Singles:
            heard, recordings = part(channel == kind)
            return heard.pooled(recordings).roots() if len(recordings) else counts[:0]

        vectors = part(channel <= Channel.RANDOM)[0].vectors().astype(np.float16)
        openings = [clip[:OPENING_FRAMES] for clip in np.split(frames, lengths.cumsum()[:-1])]
        opening = gather(codebook, np.concatenate(openings), lengths.clip(max=OPENING_FRAMES))
        clip_roots, no_voice = np.r_[whole.roots(), opening.roots()], np.tile(channel == Channel.NO_VOICE, 2)
        shared = roots_through(Channel.HOME), roots_through(Channel.TELEPHONE)
        return cls(vectors, *part(channel == Channel.RECORDED), *shared, clip_roots, no_voice)

    @property
    def recordings(self) -> Statistics:
        return self.recorded.pooled(self.recording)


def fit_slopes(voices: Sequence[Voice], nuisance_count: int, voice_count: int, overshoot: float) -> Slopes:
    vectors = np.concatenate([voice.vectors for voice in voices], dtype=np.float32)
    speaker = np.repeat(np.arange(len(voices)), [len(voice.vectors) for voice in voices])
    centre = vectors.mean(0)
    nuisance = nuisance_directions(vectors, speaker, min(nuisance_count, len(vectors) // CLIPS_PER_DIRECTION))
    enrolments = without(nuisance, np.array([voice.recordings.vectors()[0] for voice in voices]) - centre)
    between = leading_directions(enrolments, min(voice_count, len(voices) // SPEAKERS_PER_DIRECTION))
    shape = voices[0].recorded.sums.shape[1:]
    directions = centre.reshape(shape), nuisance.reshape(-1, *shape), between.reshape(-1, *shape)
    return quantize_slopes(*directions, *_probes(voices), RELEVANCE, overshoot)


def _probes(voices: Sequence[Voice]) -> tuple[Floats, Floats]:
    """The weights and biases of noisiness, oddness, voicelessness and din.

    A telephone is noisy, since guests share it with those who enrol on it. It is no din, which earns a clip leniency.
    """
    quiet = np.concatenate([voice.recordings.roots() for voice in voices], dtype=float)
    homes = np.concatenate([voice.home_roots for voice in voices])
    roots = np.concatenate([quiet, homes, *(voice.telephone_roots for voice in voices)])
    place, noisy_gain = np.arange(len(roots)) - len(quiet), 1 / (NOISY_ABOVE - QUIET_BELOW)
    clips = np.concatenate([voice.clip_roots for voice in voices], dtype=float)
    oddness = -2 * np.sqrt((quiet**2).mean(0))  # The squared distance from the usual roots, less a constant.
    probes = [
        _ridge(roots, place >= 0, 0.5, QUIET_BELOW) * noisy_gain,
        np.r_[oddness, -np.median(quiet @ oddness)],
        _ridge(clips, np.concatenate([voice.no_voice for voice in voices]), 3, VOICE_BELOW) * NO_VOICE_COST,
        _ridge(roots, (place >= 0) & (place < len(homes)), 0.5, QUIET_BELOW) * noisy_gain,
    ]
    return np.array(probes)[:, :-1].clip(-15, 15), np.array(probes)[:, -1]


def _ridge(rows: Floats, flags: NDArray[np.bool_], penalty: float, less: float) -> Floats:
    """Weights, and then a bias, that take each row to about its flag less `less`."""
    mean = rows.mean(0)
    centred = rows - mean
    weights = np.linalg.solve(centred.T @ centred + penalty * np.eye(len(mean)), centred.T @ flags)
    return np.append(weights, flags.mean() - mean @ weights - less)
