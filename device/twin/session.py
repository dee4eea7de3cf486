"""The audio of one enrolment, cut into segments of about a second. Those of the one voice are kept."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from locutor.device.arrays import Float32Array
from locutor.device.constants import (
    FINGERPRINT_BITS,
    LEAST_VOICE_SEGMENTS,
    LOUD_SAMPLE,
    MAX_FINGERPRINTS,
    MAX_SEGMENTS,
    MOST_TAKES,
    SAME_VOICE_GUESTS,
    SEGMENT_FINGERPRINTS,
    SEGMENT_FRAMES,
    SEGMENT_TICK,
    TWO_DAYS_GUESTS,
)
from locutor.device.model import Model
from locutor.device.speakers import Speaker
from locutor.device.twin.clusters import (
    Cluster,
    are_distinct,
    core,
    measure_cosines,
    recurs,
    repeat_words,
    split,
    split_edge,
)
from locutor.device.twin.enroll import write_speaker
from locutor.device.twin.fixed import Ints
from locutor.device.twin.locutor import TwinEngine
from locutor.device.twin.probes import is_non_speech
from locutor.device.twin.same_voice import join, joined, may_be, passes, score_q8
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
        self.takes = self._stretches = self._frames_at_tick = self._peak = self.samples_at_peak = 0
        self._speaking = self._same_words = False
        self._kept: Speaker | None = None
        self._segments: list[Segment] = []
        self._known = set(fingerprints)  # With those of the segments.
        self._new_fingerprints: list[int] = []
        self._known_fingerprints = self._utterance = 0
        self._until_tick: int
        self._loud: bool
        self._start_utterance()

    def set_embedding(self, embedding: Float32Array) -> None:
        self._voice.set_embedding(embedding)

    def feed(self, pcm: NDArray[np.int16]) -> None:
        while len(pcm):
            taken, pcm = pcm[: self._until_tick], pcm[self._until_tick :]
            self._take_fingerprints(taken)
            self._measure_level(taken)
            if len(self._segments) < MAX_SEGMENTS:
                self._voice.feed(taken)
            self._until_tick -= len(taken)
            if not self._until_tick:
                self._tick()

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

    def _measure_level(self, pcm: NDArray[np.int16]) -> None:
        """A clipped recording stays at its peak, at whatever level that has since been put."""
        self._loud |= bool(pcm.max() >= LOUD_SAMPLE)
        while (above := np.flatnonzero(pcm > min(self._peak + self._peak // 32, 32767))).size:
            self._peak, self.samples_at_peak, pcm = int(pcm[above[0]]), 0, pcm[above[0] :]
        self.samples_at_peak += int((pcm >= self._peak - self._peak // 32).sum())

    def _tick(self) -> None:
        frames = self._voice.statistics().frames
        speaking = frames > self._frames_at_tick
        self._stretches += speaking and not self._speaking
        self._speaking, self._frames_at_tick = speaking, frames
        self._until_tick, self.loud_ticks, self._loud = SEGMENT_TICK, self.loud_ticks + self._loud, False
        if not 0 < frames < SEGMENT_FRAMES:
            self._end_segment()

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
        self._new_fingerprints, self._known_fingerprints, self._frames_at_tick = [], 0, 0
        if self._force:
            self._known.update(self._keep_fingerprints(new))
        if self._repeating or len(self._segments) == MAX_SEGMENTS:
            self.repeated_frames += 0 if self._force else speech.frames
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
        cluster = [*range(len(self._segments))]
        if self._model.slopes and cluster:
            cosines = measure_cosines(np.array([segment.record.slopes for segment in self._segments]))
            self._count_takes(cosines, self._frames_in(cluster))
            cluster = cluster if self._force else self._purify(cluster, cosines)
        if self._force:
            return
        frames, kept = self._frames_in(cluster), self._kept
        brief = self._earlier and not kept and len(cluster) < LEAST_VOICE_SEGMENTS  # The person's score judges those.
        if not brief and self._is_noise(cluster):
            self.noise_frames += frames
        elif frames and kept and not may_be(self._model, self._joined(cluster), kept):
            self.other_frames += frames
        elif frames:
            self.kept_frames += frames
            self.non_speech_frames += self._frames_in(self._non_speech_of(cluster))
            for member in cluster:
                self._keep_fingerprints(self._segments[member].fingerprints)
            if self._left_any_out() or not last:
                self._kept = write_speaker(self._model, self._joined(cluster, *([kept] if kept else [])), "")
        self._segments, self._known = [], set(self.fingerprints)

    def _count_takes(self, cosines: Ints, frames: int) -> None:
        """Each utterance is a take, or else each stretch of the only one. A long noise repeats itself too."""
        utterances = len({segment.utterance for segment in self._segments})
        takes = utterances if utterances > 1 else self._stretches
        long_takes = frames > 2 * SEGMENT_FRAMES * takes or takes > MOST_TAKES
        self._same_words = repeat_words(cosines, self._model.codebook.size, long_takes)
        brief = self.kept_frames + self.noise_frames + frames < self._model.rule.wanted_enrolment
        self.takes = takes if self._same_words and brief and 1 < takes <= MOST_TAKES else 0

    def _purify(self, cluster: Cluster, cosines: Ints) -> Cluster:
        """Splits off noise and other voices, for as long as it finds any. A few seconds are found only at an end."""
        while len(cluster) >= 4 and (out := self._left_out(split(cluster, cosines), cosines, is_edge=False)):
            cluster = [member for member in cluster if member not in out]
        for _ in range(2):
            out = self._left_out(sides, cosines, is_edge=True) if (sides := split_edge(cluster, cosines)) else []
            cluster = [member for member in reversed(cluster) if member not in out]
        return cluster

    def _left_out(self, sides: tuple[Cluster, Cluster], cosines: Ints, is_edge: bool) -> Cluster:
        """The side that is noise or another voice, if either is."""
        if not are_distinct(sides, cosines):
            return []
        if noise := next(filter(self._is_noise, sides), []):
            self.noise_frames += self._frames_in(noise)
            return noise
        other = self._other_voice(sides, is_edge)
        self.other_frames += self._frames_in(other)
        return other

    def _other_voice(self, sides: tuple[Cluster, Cluster], is_edge: bool) -> Cluster:
        """The side that is someone else's, or none if both may be one person's, as on two days."""
        model, less = self._model, int(self._frames_in(sides[1]) <= self._frames_in(sides[0]))
        if not is_edge and min(map(len, sides)) < LEAST_VOICE_SEGMENTS:
            return []
        if (take_turns := all(map(recurs, sides))) and self._same_words:
            return []  # The parts of a phrase differ as much as two voices do.
        first, second = ({self._segments[member].utterance for member in side} for side in sides)
        pure = [self._joined(core(side) if first & second else side) for side in sides]
        more = write_speaker(model, pure[1 - less], "")
        guests = SAME_VOICE_GUESTS if is_edge else TWO_DAYS_GUESTS
        if may_be(model, pure[less], more) if take_turns else passes(model, pure[less], more, guests):
            return []
        if known := self._earlier or self._kept:
            return sides[score_q8(model, pure[1], known) <= score_q8(model, pure[0], known)]
        return sides[less]

    def _joined(self, cluster: Cluster, *first: Speaker) -> Statistics:
        return joined(self._model, *first, *(self._segments[member].record for member in cluster))

    def _frames_in(self, cluster: Cluster) -> int:
        return sum(self._segments[member].record.frames for member in cluster)

    def _non_speech_of(self, cluster: Cluster) -> Cluster:
        return [member for member in cluster if self._segments[member].non_speech]

    def _is_noise(self, cluster: Cluster) -> bool:
        non_speech = self._non_speech_of(cluster)
        return not self.takes and len(non_speech) > 1 and 2 * self._frames_in(non_speech) > self._frames_in(cluster)
