"""Measured homes as flat arrays, from which the rule's learner draws its batches."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from locutor.device.arrays import Float32Array
from locutor.device.rule import Input, Probe
from locutor.trainer.homes.kinds import REAL_CODEC
from locutor.trainer.homes.speaking import FREE_SPEECH
from locutor.trainer.rule.measuring import Measured

Rows = NDArray[np.intp]

CANDIDATES = 6  # The speakers that are kept for each clip: its own, and then the next ones in its home.
NOISY_BELOW_DB, QUIET_ABOVE_DB = 22, 40
NARROW_BELOW_HERTZ, WIDE_ABOVE_HERTZ = 4500, 7000
EASY_ODDS = 0.3  # Of an owner's clip from the enrolment's own recording and channel.


@dataclass(frozen=True)
class Examples:
    codewords: int
    inputs: Float32Array  # Of the probes, with a row for each clip and speaker.
    runs: Rows  # (rows, 2): where the clips, or the speakers, of the row's home start and stop.
    detected: dict[Probe, tuple[Rows, Rows]]  # What is so, and what is not.
    clips: Rows
    speakers: Rows  # (clips, candidates)
    terms: Float32Array  # (clips, candidates, terms)
    owners: Rows  # Places among the clips, each as often as it should be drawn.
    guests: Rows  # And those in homes whose people enrolled with free speech.

    @classmethod
    def of(cls, homes: Sequence[Measured], codewords: int) -> "Examples":
        parts = [part for home in homes for part in (home.clips, home.speakers, home.noises)]
        counts = [*map(len, parts)]
        stops = np.cumsum(counts)
        runs = np.c_[stops - counts, stops]
        home, role = np.divmod(np.repeat(np.arange(len(parts)), counts), 3)
        is_clip, is_speaker, is_noise = role == np.arange(3)[:, None]

        def of_homes(name: str) -> NDArray[np.generic]:
            return np.array([getattr(each, name) for each in homes])[home]

        # Where a home has few people, the others come round again.
        others = [np.r_[0, 1 + np.arange(CANDIDATES - 1) % (len(each.speakers) - 1)] for each in homes]
        places = [(each.speaker[:, None] + by) % len(each.speakers) for each, by in zip(homes, others, strict=True)]
        terms = [np.take_along_axis(each.terms, at[..., None], 1) for each, at in zip(homes, places, strict=True)]
        speakers = np.concatenate(places) + runs[1::3, :1][home[is_clip]]

        snr_db, hertz = (of_homes(name).astype(float) for name in ("snr_db", "bandwidth_hertz"))
        known = is_speaker & (of_homes("kind") != REAL_CODEC)  # A codec chooses its own bandwidth.
        classes = {
            Probe.NON_SPEECH: (is_noise, ~is_noise),
            Probe.NOISY: (is_speaker & (snr_db < NOISY_BELOW_DB), is_speaker & (snr_db > QUIET_ABOVE_DB)),
            Probe.NARROW_BAND: (known & (hertz < NARROW_BELOW_HERTZ), known & (hertz > WIDE_ABOVE_HERTZ)),
        }
        detected = {probe: (yes.nonzero()[0], no.nonzero()[0]) for probe, (yes, no) in classes.items()}

        # Clips from another recording count as much as all the rest, who have it too easy.
        apart, own = (np.concatenate([getattr(each, name) for each in homes]) for name in ("recorded_apart", "is_own"))
        odds = np.where(of_homes("change")[is_clip] != "", 1, EASY_ODDS) + apart / max(apart.mean(), 0.01)
        odds *= own * np.where(of_homes("words")[is_clip] == FREE_SPEECH, 1, 0.01)
        return cls(
            codewords,
            np.concatenate(parts),
            runs.repeat(counts, 0),
            {probe: sides for probe, sides in detected.items() if all(map(len, sides))},
            np.flatnonzero(is_clip),
            speakers,
            np.concatenate(terms),
            np.repeat(np.arange(len(odds)), np.ceil(odds / EASY_ODDS - 0.1).astype(int).clip(0)),
            np.flatnonzero(of_homes("is_phrase")[is_clip] == 0),
        )

    @cached_property
    def whitening(self) -> Float32Array:
        """The matrix that centres inputs by way of the last, which is 1, and scales them."""
        variances = self.inputs[:, :-1].var(0)
        for part in np.split(variances[: 1 - len(Input)], [self.codewords]):  # Rare codewords stay faint.
            part[:] = part.sum() / max(len(part), 1)
        matrix = np.diag(np.r_[np.where(variances > 0, 1 / (np.sqrt(variances) + 1e-3), 1), 1])
        matrix[-1, :-1] = -self.inputs[:, :-1].mean(0) @ matrix[:-1, :-1]
        return matrix.astype(np.float32)

    @cached_property
    def covariance(self) -> Float32Array:
        """Of guests' terms."""
        return np.cov(self.terms[:, 1].T).astype(np.float32)

    def draw_owners(self, count: int, random: Generator) -> tuple[Float32Array, Rows]:
        """The terms and the rows of each clip's candidates."""
        chosen = random.choice(self.owners, count)
        return self.terms[chosen], self.speakers[chosen]

    def draw_guests(self, count: int, random: Generator) -> tuple[Float32Array, Rows, Rows]:
        """The terms of pairs, their (2, pairs) rows, and the rows that the network is to be shown for them.

        One side is anybody's speech in that home. The network can then foresee the channel, but not that two voices
        are alike, which an owner's are most of all.
        """
        chosen, candidate = random.choice(self.guests, count), random.integers(1, CANDIDATES, count)
        rows = np.stack([self.clips[chosen], self.speakers[chosen, candidate]])
        swapped = random.integers(2, size=count) == np.arange(2)[:, None]
        anybody = random.integers(*np.moveaxis(self.runs[rows], -1, 0))
        return self.terms[chosen, candidate], rows, np.where(swapped, anybody, rows)
