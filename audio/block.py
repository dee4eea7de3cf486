"""What a decoder gives, and the limits on it."""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from locutor.device.errors import AudioError

MIN_RATE, MAX_RATE = 8000, 384_000
MAX_CHANNELS = 32
MAX_HOURS = 24


class Block(NamedTuple):
    samples: NDArray[Any]  # (frames, channels): int16 where the file is, else float32 with full scale at 1
    rate: int
    skipped: float = 0  # seconds that could not be decoded; silence keeps their place, unless they end the file


def check_limits(rate: int, channels: int, frames: float) -> None:
    if not MIN_RATE <= rate <= MAX_RATE:
        raise AudioError(f"its sample rate of {rate} Hz is outside {MIN_RATE} to {MAX_RATE} Hz")
    if channels > MAX_CHANNELS:
        raise AudioError(f"has {channels} channels, and the limit is {MAX_CHANNELS}")
    if frames > MAX_HOURS * 3600 * rate:
        raise AudioError(f"is longer than the limit of {MAX_HOURS} hours")
