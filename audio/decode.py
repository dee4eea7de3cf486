"""A file's own samples, at its own rate: WAV through libsndfile and all else through FFmpeg."""

import io
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from typing import Any, NamedTuple

import soundfile
from numpy.typing import NDArray

from locutor.device.errors import AudioError

MIN_RATE, MAX_RATE = 8000, 384_000
MAX_CHANNELS = 32
MAX_HOURS = 24
MAX_PIPED_BYTES = 4 << 30
BLOCK_FRAMES = 1 << 16

# FFmpeg also opens playlists, which would let a file send it to other files or to the network.
CONTAINERS = "aac,aiff,amr,asf,au,caf,flac,matroska,mov,mp3,nistsphere,ogg,w64,wav"


class Block(NamedTuple):
    samples: NDArray[Any]  # (frames, channels): int16 where the file is, else float32 with full scale at 1
    rate: int


@contextmanager
def seekable(path: str | os.PathLike[str]) -> Iterator[io.FileIO]:
    """The file, or standard input for `-`. A pipe is copied to disk, because M4A cannot be read in order."""
    with ExitStack() as stack:
        piped = os.fspath(path) == "-"
        file = stack.enter_context(io.FileIO(0 if piped else path, closefd=not piped))
        if file.isatty():
            raise AudioError("is a terminal, not audio")
        if not file.seekable():
            import tempfile

            copy = stack.enter_context(tempfile.TemporaryFile())
            while data := file.read(1 << 20):
                copy.write(data)
                if copy.tell() > MAX_PIPED_BYTES:
                    raise AudioError(f"more than {MAX_PIPED_BYTES >> 30} GB came through the pipe")
            copy.flush()
            file = io.FileIO(copy.fileno(), closefd=False)
        yield file


def blocks(file: io.FileIO) -> Iterator[Block]:
    """Decode from the start. Raises an `AudioError` that gives the cause; the caller adds the name."""
    file.seek(0)
    magic = file.read(4)
    file.seek(0)
    if not magic:
        raise AudioError("the file is empty")
    return _wav_blocks(file) if magic in (b"RIFF", b"RIFX", b"RF64") else _ffmpeg_blocks(file)


def _check_limits(rate: int, channels: int, frames: float) -> None:
    if not MIN_RATE <= rate <= MAX_RATE:
        raise AudioError(f"its sample rate of {rate} Hz is outside {MIN_RATE} to {MAX_RATE} Hz")
    if channels > MAX_CHANNELS:
        raise AudioError(f"has {channels} channels, and the limit is {MAX_CHANNELS}")
    if frames > MAX_HOURS * 3600 * rate:
        raise AudioError(f"is longer than the limit of {MAX_HOURS} hours")


def _wav_blocks(file: io.FileIO) -> Iterator[Block]:
    try:
        # libsndfile closes a descriptor that it fails to read, whatever it is told, so it gets its own.
        with soundfile.SoundFile(os.dup(file.fileno())) as wav:
            _check_limits(wav.samplerate, wav.channels, wav.frames)
            dtype = "int16" if wav.subtype == "PCM_16" else "float32"
            while len(samples := wav.read(BLOCK_FRAMES, dtype, always_2d=True)):
                yield Block(samples, wav.samplerate)
    except soundfile.LibsndfileError as error:
        raise AudioError(f"cannot be read as WAV: {error.error_string.rstrip('.')}") from None


def _ffmpeg_blocks(file: io.FileIO) -> Iterator[Block]:
    import av

    # Before version 19, PyAV refuses a file whose tags are not UTF-8 unless it is told otherwise.
    lenient: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}
    try:
        container = av.open(file, "r", container_options={"format_whitelist": CONTAINERS}, **lenient)
    except (av.FFmpegError, OSError):
        raise AudioError("is not audio in a known format, or its header is damaged") from None
    with container:
        if not container.streams.audio:
            raise AudioError("has no audio track")
        seconds = (container.duration or 0) / av.time_base
        to_float = av.AudioResampler("flt", frame_size=BLOCK_FRAMES)
        frames = 0
        try:
            for decoded in chain(container.decode(audio=0), [None]):
                for frame in to_float.resample(decoded):
                    frames += frame.samples
                    _check_limits(frame.rate, frame.layout.nb_channels, max(frames, seconds * frame.rate))
                    yield Block(frame.to_ndarray().reshape(frame.samples, -1), frame.rate)
        except av.FFmpegError as error:
            raise AudioError(f"is damaged or cut short: {error.strerror}") from None
        except ValueError:
            raise AudioError("changes its sample rate or channels part-way") from None
