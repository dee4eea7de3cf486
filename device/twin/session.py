"""The audio of one enrolment, cut into segments of about a second. Those of the one voice are kept."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from locutor.device.constants import (
    FINGERPRINT_BITS,
    LEAST_VOICE_SEGMENTS,
    LOUD_SAMPLE,
    MAX_FINGERPRINTS,
    MAX_SEGMENTS,
    SEGMENT_FINGERPRINTS,
    SEGMENT_FRAMES,
    SEGMENT_TICK,
)
from locutor.device.model import Model
from locutor.device.speakers import Speaker
from locutor.device.twin.clusters import Cluster, are_distinct, core, measure_cosines, split
from locutor.device.twin.enroll import write_speaker
from locutor.device.twin.locutor import TwinEngine
from locutor.device.twin.probes import is_non_speech
from locutor.device.twin.same_voice import join, joined, margin_q8
from locutor.device.twin.statistics import Statistics

_HASHED_SAMPLES = 64


class Segment(NamedTuple):
    record: Speaker
    utterance: int
    non_speech: bool
    fingerprints: list[int]


def fingerprints_of(samples: NDArray[np.int16]) -> list[int]:
    """A rolling hash picks its own rare moments. The first 63 samples only lead in."""
    sums, span = samples.astype(np.uint64), 1
    while span < _HASHED_SAMPLES:
        sums, span = sums[span:] + (sums[:-span] << np.uint64(span)), 2 * span
    hashes = sums * np.uint64(0x9E3779B97F4A7C15)
    chosen = hashes[hashes >= np.uint64(2**64 - 2 ** (64 - FINGERPRINT_BITS))]
    return [value >> 20 & 0xFFFFFFFF for value in chosen.tolist()]


class Session:
    def __init__(self, model: Model, earlier: Speaker | None, fingerprints: list[int], force: bool) -> None:
        self._model, self._earlier, self._force = model, earlier, force
        self._voice = TwinEngine(replace(model, speakers=(), words=None))
        self.fingerprints = fingerprints
        self.kept_frames = self.non_speech_frames = self.loud_ticks = 0
        self.other_frames = self.noise_frames = self.repeated_frames = 0
        self._kept: Speaker | None = None
        self._segments: list[Segment] = []
        self._known = set(fingerprints)  # With those of the segments.
        self._new_fingerprints: list[int] = []
        self._known_fingerprints = self._utterance = 0
        self._until_tick: int
        self._loud: bool
        self._start_utterance()

    def feed(self, pcm: NDArray[np.int16]) -> None:
        while len(pcm):
            taken, pcm = pcm[: self._until_tick], pcm[self._until_tick :]
            self._take_fingerprints(taken)
            self._loud |= bool(taken.max() >= LOUD_SAMPLE)
            if not self._force:
                self._voice.feed(taken)
            self._until_tick -= len(taken)
            if not self._until_tick:
                self._until_tick, self.loud_ticks, self._loud = SEGMENT_TICK, self.loud_ticks + self._loud, False
                if not 0 < self._voice.statistics().frames < SEGMENT_FRAMES:
                    self._end_segment()

    def end_utterance(self) -> None:
        self._voice.end_utterance()
        self._end_segment()
        self._utterance += 1
        self._start_utterance()

    def finish(self) -> Speaker | None:
        """A record of what it kept, or None if that is everything or nothing."""
        self._settle(last=True)
        return self._kept if self._left_any_out() else None

    def _start_utterance(self) -> None:
        self._lead_in = np.zeros(_HASHED_SAMPLES - 1, np.int16)
        self._repeating, self._loud, self._until_tick = False, False, SEGMENT_TICK

    def _take_fingerprints(self, pcm: NDArray[np.int16]) -> None:
        samples = np.concatenate([self._lead_in, pcm])
        self._lead_in = samples[len(pcm) :]
        for fingerprint in fingerprints_of(samples):
            if fingerprint in self._known:
                self._known_fingerprints = min(self._known_fingerprints + 1, SEGMENT_FINGERPRINTS)
            elif len(self._new_fingerprints) < SEGMENT_FINGERPRINTS:
                self._new_fingerprints.append(fingerprint)

    def _end_segment(self) -> None:
        speech, new = self._voice.statistics(), self._new_fingerprints
        if self._known_fingerprints or new:
            self._repeating = self._known_fingerprints > len(new)
        self._new_fingerprints, self._known_fingerprints = [], 0
        if self._force:
            self._known.update(self._keep_fingerprints(new))
        elif self._repeating:
            self.repeated_frames += speech.frames
        elif speech.frames and not self._lengthen_last_segment(speech, new):
            record, non_speech = write_speaker(self._model, speech, ""), is_non_speech(self._model, speech)
            self._segments.append(Segment(record, self._utterance, non_speech, new))
            self._known.update(new)
            if len(self._segments) == MAX_SEGMENTS:
                self._settle(last=False)
        self._voice.forget()

    def _lengthen_last_segment(self, speech: Statistics, new: list[int]) -> bool:
        """The end of an utterance is too short to judge by itself."""
        if not self._segments or 2 * speech.frames >= SEGMENT_FRAMES:
            return False
        if (last := self._segments[-1]).utterance != self._utterance:
            return False
        join(self._model, speech, last.record)
        fingerprints = [*last.fingerprints, *new][:SEGMENT_FINGERPRINTS]
        self._segments[-1] = last._replace(record=write_speaker(self._model, speech, ""), fingerprints=fingerprints)
        self._known.update(fingerprints)
        return True

    def _keep_fingerprints(self, new: list[int]) -> list[int]:
        self.fingerprints += (kept := new[: MAX_FINGERPRINTS - len(self.fingerprints)])
        return kept

    def _left_any_out(self) -> bool:
        return bool(self.other_frames or self.noise_frames or self.repeated_frames)

    def _settle(self, last: bool) -> None:
        """Judges the segments that it holds, and joins those of the one voice to what it has kept."""
        cluster = self._purify([*range(len(self._segments))])
        frames, kept = self._frames_in(cluster), self._kept
        if self._is_noise(cluster):
            self.noise_frames += frames
        elif frames and kept and margin_q8(self._model, self._joined(cluster), kept) < 0:
            self.other_frames += frames
        elif frames:
            self.kept_frames += frames
            self.non_speech_frames += self._frames_in(self._non_speech_of(cluster))
            for member in cluster:
                self._keep_fingerprints(self._segments[member].fingerprints)
            if self._left_any_out() or not last:
                self._kept = write_speaker(self._model, self._joined(cluster, *([kept] if kept else [])), "")
        self._segments, self._known = [], set(self.fingerprints)

    def _purify(self, cluster: Cluster) -> Cluster:
        """Splits off noise and other voices, for as long as it finds any."""
        if not self._model.slopes or not cluster:
            return cluster
        cosines = measure_cosines(np.array([segment.record.slopes for segment in self._segments]))
        while len(cluster) >= 4 and are_distinct(sides := split(cluster, cosines), cosines):
            if any(noises := [*map(self._is_noise, sides)]):
                out = noises.index(True)
                self.noise_frames += self._frames_in(sides[out])
            elif (out := self._other_voice(sides)) >= 0:
                self.other_frames += self._frames_in(sides[out])
            else:
                break
            cluster = sides[1 - out]
        return cluster

    def _other_voice(self, sides: tuple[Cluster, Cluster]) -> int:
        """The side that is someone else's, or -1 if both may be one person's, as on two days."""
        model, frames = self._model, [*map(self._frames_in, sides)]
        less = int(frames[1] <= frames[0])
        if min(map(len, sides)) < LEAST_VOICE_SEGMENTS:
            return -1
        first, second = ({self._segments[member].utterance for member in side} for side in sides)
        pure = [self._joined(core(side) if first & second else side) for side in sides]
        if margin_q8(model, pure[less], write_speaker(model, pure[1 - less], "")) >= 0:
            return -1
        if known := self._earlier or self._kept:
            return int(margin_q8(model, pure[1], known) <= margin_q8(model, pure[0], known))
        return less

    def _joined(self, cluster: Cluster, *first: Speaker) -> Statistics:
        return joined(self._model, *first, *(self._segments[member].record for member in cluster))

    def _frames_in(self, cluster: Cluster) -> int:
        return sum(self._segments[member].record.frames for member in cluster)

    def _non_speech_of(self, cluster: Cluster) -> Cluster:
        return [member for member in cluster if self._segments[member].non_speech]

    def _is_noise(self, cluster: Cluster) -> bool:
        non_speech = self._non_speech_of(cluster)
        return len(non_speech) > 1 and 2 * self._frames_in(non_speech) > self._frames_in(cluster)
