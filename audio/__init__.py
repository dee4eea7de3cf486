"""Audio files and corpora as people bring them, decoded to what the runtime takes."""

from locutor.audio.convert import RATE, load, stream
from locutor.audio.folders import find_audio, find_clips
from locutor.audio.source import Clip, Segment, Source

__all__ = ["RATE", "Clip", "Segment", "Source", "find_audio", "find_clips", "load", "stream"]
