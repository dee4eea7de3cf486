"""The speech of a training, read a speaker at a time as short utterances, so that memory stays bounded."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from locutor.audio import RATE, Clip, Source, find_audio, find_clips, load, stream
from locutor.audio.folders import by_label
from locutor.device.arrays import Samples
from locutor.device.errors import AudioError, LocutorError
from locutor.trainer.run import Run

UTTERANCE_SECONDS = 3.55  # the mean of the selection paper's corpus
VALIDATION_SHARE = 0.4


@dataclass(frozen=True)
class Voice:
    """One speaker's utterances: some to enrol with, and others to try."""

    enrolment: list[Samples]
    validation: list[Samples]


@dataclass(frozen=True)
class Corpus:
    folder: Path
    clips: Sequence[Clip]
    validation: Sequence[Clip] = ()  # without any, `voice` holds some of `clips` out
    noise: Sequence[Path] = ()
    rooms: Sequence[Path] = ()
    # These three are for a corpus that joins several others.
    sources: Mapping[str, str] = field(default_factory=dict)  # by speaker
    shares: Mapping[str, float] = field(default_factory=dict)  # of each source, in all that training draws
    words: Mapping[Source, str] = field(default_factory=dict)  # by clip, where it is one take of a known word

    @classmethod
    def find(
        cls, folder: Path, validation: Path | None = None, noise: Path | None = None, rooms: Path | None = None
    ) -> "Corpus":
        corpus = cls(
            folder,
            find_clips(folder),
            find_clips(validation) if validation else (),
            find_audio(noise) if noise else (),
            find_audio(rooms) if rooms else (),
        )
        if validation and not corpus.speakers.keys() & corpus._validators.keys():
            raise LocutorError(f"{validation}: none of its speakers is in {folder}")
        return corpus

    @cached_property
    def speakers(self) -> dict[str, list[Clip]]:
        return by_label(self.clips)

    @cached_property
    def _validators(self) -> dict[str, list[Clip]]:
        return by_label(self.validation)

    def all_clips(self, name: str) -> list[Clip]:
        """A speaker's clips, and after them any for validation, as other recordings."""
        others = self._validators.get(name, [])
        return self.speakers[name] + [Clip(name, f"/{clip.recording}", clip.path) for clip in others]

    def some_speakers(self, most: int, run: Run) -> list[str]:
        """Everyone's name, or `most` of them drawn at random."""
        names = list(self.speakers)
        return [names[index] for index in np.sort(run.random("speakers").permutation(len(names))[:most])]

    def voice(self, name: str, seconds: float, run: Run) -> Voice:
        """About `seconds` at most. Validation is the last recordings, or else the end of the only one."""
        if self.validation:
            enrolment = cut(self.speakers[name], seconds * (1 - VALIDATION_SHARE), run)
            validation = cut(self._validators.get(name, []), seconds * VALIDATION_SHARE, run)
            return Voice([samples for _, samples in enrolment], [samples for _, samples in validation])
        pieces = list(cut(self.speakers[name], seconds, run))
        ideal = len(pieces) * (1 - VALIDATION_SHARE)
        starts = np.flatnonzero(np.diff([recording for recording, _ in pieces])) + 1
        split = starts[np.abs(starts - ideal).argmin()] if len(starts) else round(ideal)
        utterances = [samples for _, samples in pieces]
        return Voice(utterances[:split], utterances[split:])


def cut(clips: Sequence[Clip], seconds: float, run: Run) -> Iterator[tuple[int, Samples]]:
    """About `seconds` at most of one speaker, shared among their recordings, as (recording, utterance)."""
    recordings = defaultdict(list)
    for clip in clips:
        recordings[clip.recording].append(clip.path)
    length, left = round(UTTERANCE_SECONDS * RATE), round(seconds * RATE)
    for recording, paths in enumerate(recordings.values()):
        stop = max(left - max(left // (len(recordings) - recording), length), 0)
        for path in paths:
            if left <= stop:
                break
            samples = _beginning(path, max(left - stop, length), run)
            left -= len(samples)
            if len(samples):
                for utterance in np.array_split(samples, max(round(len(samples) / length), 1)):
                    yield recording, utterance


def read(path: Source, run: Run) -> Iterator[Samples]:
    """A file's samples in chunks, as far as it can be read."""
    try:
        yield from stream(path)
    except AudioError as error:
        run.skip(error)


def load_sounds(paths: Iterable[Path]) -> list[Samples]:
    """Recorded noises or rooms. A silent room would erase the speech that it is applied to, so those are left out."""
    return [samples for samples in map(load, paths) if samples.any()]


def _beginning(path: Source, most: int, run: Run) -> Samples:
    chunks, count = [np.zeros(0, np.int16)], 0
    for chunk in read(path, run):
        chunks.append(chunk)
        if (count := count + len(chunk)) >= most:
            break
    return np.concatenate(chunks)[:most]


def too_little_speech(folder: Path) -> LocutorError:
    return LocutorError(f"{folder}: too little speech to train on: two speakers need about 10 s each")
