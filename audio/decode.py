"""A file's own samples, at its own rate: an ordinary WAV through libsndfile, and all else through FFmpeg."""

import io
import math
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress

import numpy as np
import soundfile

from locutor.audio.block import Block, check_limits
from locutor.device.errors import AudioError

MAX_PIPED_BYTES = 4 << 30
BLOCK_FRAMES = 1 << 16
LARGEST_SAMPLE = 2.0**32  # floats may be on the scale of any integer; beyond that they are stray bytes
DAMAGE_SECONDS = 0.01  # dropped around such a sample, since half of all stray bytes pass for samples


@contextmanager
def seekable(file: io.RawIOBase) -> Iterator[io.FileIO]:
    """The file itself, or a pipe's content copied to disk, because M4A cannot be read in order."""
    if file.isatty():
        raise AudioError("is a terminal, not audio")
    with ExitStack() as stack:
        if not (isinstance(file, io.FileIO) and file.seekable()):
            import tempfile

            copy = stack.enter_context(tempfile.TemporaryFile())
            while data := file.read(1 << 20):
                copy.write(data)
                if copy.tell() > MAX_PIPED_BYTES:
                    raise AudioError(f"more than {MAX_PIPED_BYTES >> 30} GB came through the pipe")
            copy.flush()
            file = io.FileIO(copy.fileno(), closefd=False)
        yield file


def blocks(file: io.FileIO, start: float = 0, end: float = math.inf) -> Iterator[Block]:
    """The audio between two times. Raises an `AudioError` that gives the cause; the caller adds the name."""
    file.seek(0)
    magic = file.read(4)
    file.seek(0)
    if not magic:
        raise AudioError("the file is empty")
    # Importing FFmpeg would add half to the time of a command on a short WAV.
    if magic in (b"RIFF", b"RIFX", b"RF64") and (wav := _ordinary_wav(file)):
        return finite(_wav_blocks(wav, start, end))
    from locutor.audio.ffmpeg import file_blocks

    file.seek(0)
    return finite(file_blocks(file, start, end, BLOCK_FRAMES))


def finite(recording: Iterable[Block]) -> Iterator[Block]:
    """With silence in place of floats that are no sound, beside which all speech would be too faint to hear."""
    for samples, rate, skipped in recording:
        if samples.dtype.kind == "f" and not np.abs(samples).max(initial=0) <= LARGEST_SAMPLE:
            stretch = np.arange(len(samples)) // round(rate * DAMAGE_SECONDS)
            damaged = np.isin(stretch, stretch[~(np.abs(samples) <= LARGEST_SAMPLE).all(1)])
            samples, skipped = np.where(damaged[:, None], np.float32(0), samples), skipped + damaged.sum() / rate
        yield Block(samples, rate, skipped)


def _ordinary_wav(file: io.FileIO) -> soundfile.SoundFile | None:
    """None for one with a damaged header, no stated length or MP3 inside."""
    with suppress(soundfile.LibsndfileError):
        # libsndfile closes a descriptor that it fails to read, whatever it is told, so it gets its own.
        wav = soundfile.SoundFile(os.dup(file.fileno()))
        if wav.frames and wav.seekable() and not wav.subtype.startswith("MPEG"):
            return wav
        wav.close()
    return None


def _wav_blocks(wav: soundfile.SoundFile, start: float, end: float) -> Iterator[Block]:
    with wav:
        check_limits(wav.samplerate, wav.channels, wav.frames)
        at, stop = (round(min(time * wav.samplerate, wav.frames)) for time in (start, end))
        dtype = "int16" if wav.subtype == "PCM_16" else "float32"
        try:
            wav.seek(at)
            while len(samples := wav.read(min(BLOCK_FRAMES, stop - at), dtype, always_2d=True)):
                at += len(samples)
                yield Block(samples, wav.samplerate)
        except soundfile.LibsndfileError as error:
            raise AudioError(f"cannot be read as WAV: {error.error_string.rstrip('.')}") from None
