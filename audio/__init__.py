"""Audio files and folders as people bring them, decoded to what the runtime takes."""

from locutor.audio.convert import RATE, load, stream
from locutor.audio.folders import Clip, find_audio, find_clips

__all__ = ["RATE", "Clip", "find_audio", "find_clips", "load", "stream"]
