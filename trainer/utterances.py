"""The features of many utterances, end to end, so that one search labels them all."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Utterances:
    features: NDArray[np.int16]  # (frames, candidates)
    lengths: NDArray[np.intp]  # (utterances,) in frames
    speaker: NDArray[np.intp]  # (utterances,)
    speakers: int

    @classmethod
    def of(cls, voices: Sequence[Sequence[NDArray[np.int16]]]) -> "Utterances":
        """From each speaker's list of (frames, candidates)."""
        flat = [utterance for voice in voices for utterance in voice]
        speaker = np.arange(len(voices)).repeat([len(voice) for voice in voices])
        return cls(np.concatenate(flat), np.array([len(utterance) for utterance in flat]), speaker, len(voices))
