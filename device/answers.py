"""What a recogniser says."""

from dataclasses import dataclass, field
from enum import Enum, Flag


class Status(str, Enum):
    """In the order of the C runtime's `locutor_status`."""

    MATCH = "match"
    UNKNOWN = "unknown"
    TOO_SHORT = "too_short"
    NO_SPEECH = "no_speech"

    def __str__(self) -> str:
        return self.value


@dataclass(frozen=True)
class Result:
    status: Status
    speaker: str | None  # None unless the status is `match`.
    confidence: float  # The chance that `match` or `unknown` is right; 0 for the other two.
    scores: dict[str, float]  # log2 of the odds of each speaker against a guest; empty without speech.
    word: str | None = field(default=None, kw_only=True)  # One of the model's words; never in an early event.
    likeliest: str | None = field(default=None, kw_only=True)  # The best-scoring speaker, even if it is no match.
    likeliest_probability: float = field(default=0.0, kw_only=True)  # The chance that it is them.


@dataclass(frozen=True)
class Event(Result):
    """An answer about a turn in a stream. An early one is followed by a final one, which may differ."""

    start: float  # Seconds into the stream.
    end: float
    final: bool


class Advice(Flag):
    """As the C roster's `locutor_advice`."""

    WANTS_SPEECH = 1
    NOISY_ROOM = 2
    NARROW_BAND = 4
    SOUNDS_LIKE_ANOTHER = 8
    LEFT_OUT_VOICE = 16
    LEFT_OUT_NOISE = 32
    LEFT_OUT_REPEAT = 64
    WANTS_TAKES = 128
    CLIPPED = 256


@dataclass(frozen=True)
class Enrolment:
    seconds: float  # Of usable speech, earlier enrolments included.
    wanted_seconds: float  # How much more would help.
    similar_to: str | None  # Someone else who this voice would have been taken for.
    advice: str  # What would help, in sentences; empty if nothing.
    name: str  # As the model spells it.
    flags: Advice  # The advice, for programs.
    left_out_seconds: float  # Of other voices, noise, music and repeats.
    wanted_takes: int = 0  # For a phrase that was said several times, how many more would help.
