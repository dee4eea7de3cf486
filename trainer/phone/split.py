"""Who teaches the encoder. The decision must be fitted on voices that it never heard."""

import zlib

from locutor.trainer.corpus import Corpus


def teachers(corpus: Corpus) -> list[str]:
    """All but one speaker in eight, and half of those recorded twice: only they show how a voice varies by the day."""
    recorded_twice = [name for name, clips in corpus.speakers.items() if len({clip.recording for clip in clips}) > 1]
    kept_back = set(recorded_twice[::2][:100])
    return [name for name in corpus.speakers if zlib.crc32(name.encode()) % 8 and name not in kept_back]
