"""Decoding through FFmpeg's libraries. As in a player, a bad packet costs only itself."""

import io
import math
import os
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.audio.codeccontext import AudioCodecContext
from av.audio.stream import AudioStream
from av.container import InputContainer

from locutor.audio.block import Block, check_limits
from locutor.device.errors import AudioError

# FFmpeg also opens playlists, which would let a file send it to other files or to the network. So it gets an open
# file and never a path, only containers that hold their own audio, and no protocol with which to open anything else.
CONFINEMENT = {
    "format_whitelist": "aac,ac3,aiff,amr,ape,asf,au,avi,caf,dss,dts,eac3,flac,flv,g722,gsm,loas,matroska,mov,mp3,"
    "mpeg,mpegts,nistsphere,ogg,oma,qcp,rm,tta,voc,w64,wav,wv",
    "protocol_whitelist": "none",
}
LIVE = {"formatprobesize": "8192", "probesize": "4096", "max_probe_packets": "1"}  # to answer from the first packets
LIVE_WAV = LIVE | {"ignore_length": "1"}  # A recorder can only make it up. PyAV warns of this option in other formats.
STATE_THEIR_LENGTH = {"flac", "matroska", "mov", "ogg", "tta", "wv"}  # of the others, FFmpeg may guess it
JITTER_SECONDS = 0.2  # timestamps and lengths may be out by this much with nothing lost
LONGEST_GAP_SECONDS = 60  # a longer leap is a damaged or restarted clock
RUN_UP_SECONDS = 1  # decoded before a segment, since a packet depends on earlier ones
WITHOUT_AN_INDEX = {"aac", "mp3"}  # FFmpeg builds one as it reads
KEPT_CONTAINERS = 8
MOST_ERRORS = 100  # in a row, after which a container has nothing more to give
LOSSY_PEAK = 2  # beyond this, a lossy codec has decoded damage


def file_blocks(file: io.FileIO, start: float, end: float, block_frames: int) -> Iterator[Block]:
    sought = start > RUN_UP_SECONDS
    with _indexed(file) if sought else _open(_Input(file)) as container:
        track = _track(container)
        codec, stated = track.codec_context, _stated_seconds(container)
        origin = float((track.start_time or 0) * (track.time_base or 0))
        if sought:
            with suppress(av.FFmpegError):  # wherever it ends up, the first frame says where that is
                container.seek(round((origin + start - RUN_UP_SECONDS) * av.time_base))
        frames = _frames(container)
        if (first := next(frames, None)) is None:
            return
        at = first.time - origin if sought and isinstance(first, av.AudioFrame) and first.time is not None else 0
        for samples, rate, skipped in _blocks(chain([first], frames), codec, block_frames):
            length = len(samples) / rate
            check_limits(rate, samples.shape[1], (at + length) * rate)
            if at + length > start:
                low, high = (round(min(max(time - at, 0), length) * rate) for time in (start, end))
                yield Block(samples[low:high], rate, min(skipped, (high - low) / rate))
            if (at := at + length) >= end:
                return
        if (missing := min(stated, end) - max(at, start)) > JITTER_SECONDS:
            yield Block(np.zeros((0, codec.layout.nb_channels), np.float32), codec.sample_rate, missing)


def live_blocks(pipe: io.RawIOBase, is_wav: bool) -> Iterator[Block]:
    """A block for each packet, as soon as it arrives."""
    with _open(_Input(pipe), **(LIVE_WAV if is_wav else LIVE)) as container:
        yield from _blocks(_frames(container), _track(container).codec_context, None)


def decodes(start: bytes) -> bool:
    """Whether these bytes begin encoded audio. FFmpeg takes much raw PCM for MP3, but then finds few good packets."""
    try:
        with _open(_Input(io.BytesIO(start))) as container:
            _track(container)
            good = [isinstance(frame, av.AudioFrame) for frame in _frames(container)]
    except AudioError:
        return False
    return sum(good) > good.count(False) + 1


class _Input:
    """A file for PyAV, which would keep the error of a seek to a damaged offset and raise it in some later call."""

    def __init__(self, file: io.RawIOBase | io.BytesIO) -> None:
        self.file, self.seekable = file, file.seekable
        self.name = "audio" + Path(str(getattr(file, "name", ""))).suffix  # all that tells bare GSM or G.722

    def read(self, size: int) -> bytes:
        return self.file.read(size) or b""

    def tell(self) -> int:
        return self.file.tell()

    def seek(self, offset: int, whence: int) -> int:
        try:
            return self.file.seek(offset, whence)
        except (OSError, ValueError, OverflowError):
            return -1


_kept: dict[Hashable, tuple[InputContainer, _Input, int]] = {}


@contextmanager
def _indexed(file: io.FileIO) -> Iterator[InputContainer]:
    """The container that read this file's last segment. A new one may have to scan from the start to find a time."""
    status = os.fstat(file.fileno())
    key = file.name, status.st_ino, status.st_size, status.st_mtime_ns
    kept, source = _kept.pop(key, None), _Input(file)
    container, source, position = kept or (_open(source), source, file.tell())
    source.file = file  # so that no file stays open between segments
    file.seek(position)
    yield container
    if container.format.name in WITHOUT_AN_INDEX:
        _kept[key] = container, source, file.tell()
    for oldest in list(_kept)[:-KEPT_CONTAINERS]:
        _kept.pop(oldest, None)


def _open(source: _Input, **options: str) -> InputContainer:
    # Before version 19, PyAV refuses a file whose tags are not UTF-8 unless it is told otherwise.
    lenient: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}
    try:
        container: InputContainer = av.open(source, "r", container_options=CONFINEMENT | options, **lenient)
    except av.FFmpegError:
        raise AudioError("is not audio in a known format, or its header is damaged") from None
    return container


def _track(container: InputContainer) -> AudioStream:
    if not container.streams.audio:
        raise AudioError("has no audio track")
    track = container.streams.audio[0]
    codec = track.codec_context
    if not codec or not codec.sample_rate or not codec.layout.nb_channels:
        raise AudioError("holds no audio that can be decoded")
    check_limits(codec.sample_rate, codec.layout.nb_channels, 0)
    return track


def _stated_seconds(container: InputContainer) -> float:
    """0 where the container does not say, or where its length may be a video's."""
    track = container.streams.audio[0]
    if container.format.name.split(",")[0] not in STATE_THEIR_LENGTH:
        return 0
    if track.duration and track.time_base:
        return float(track.duration * track.time_base)
    return ((container.duration or 0) - (container.start_time or 0)) / av.time_base * (len(container.streams) == 1)


def _packets(container: InputContainer) -> Iterator["av.Packet[Any]"]:
    errors = 0
    while errors < MOST_ERRORS:
        try:
            for packet in container.demux(audio=0):
                errors = 0
                yield packet
            return
        except av.FFmpegError:
            errors += 1


def _frames(container: InputContainer) -> Iterator[av.AudioFrame | float]:
    """Frames, and between them the seconds that the decoder rejected or that the timestamps show to be missing."""
    due = -math.inf  # when the next frame should begin
    for packet in _packets(container):
        try:
            frames = packet.decode()
        except av.FFmpegError:
            due += (lost := _packet_seconds(packet, container.streams.audio[0].codec_context.bit_rate))
            yield lost
            continue
        for frame in frames:
            if frame.time is not None:
                gap = frame.time - due
                if JITTER_SECONDS < gap < LONGEST_GAP_SECONDS:
                    yield gap
                due = due if -LONGEST_GAP_SECONDS < gap < 0 else frame.time
            due += frame.samples / frame.rate
            yield frame


def _packet_seconds(packet: "av.Packet[Any]", bit_rate: int | None) -> float:
    """In a bare stream such as MP3, a whole damaged stretch comes as one packet, and only its size tells how long."""
    stated = float((packet.duration or 0) * (packet.time_base or 0))
    by_size = 8 * packet.size / (bit_rate or math.inf)
    return min(by_size if by_size > 2 * stated else stated, LONGEST_GAP_SECONDS)


def _blocks(frames: Iterable[Any], codec: AudioCodecContext, size: int | None) -> Iterator[Block]:
    """All in the track's first rate and channels, which change in files that were joined, and in damaged frames."""
    rate, layout, lossy = codec.sample_rate, codec.layout, not codec.codec.lossless
    # 16-bit samples stay as they are, so that a file which needs no conversion is decoded only once.
    whole = not lossy and codec.format is not None and codec.format.packed.name == "s16"
    sample_format, dtype = ("s16", np.int16) if whole else ("flt", np.float32)
    for form, run in groupby(frames, _form):
        if form is None:
            for seconds in run:
                yield Block(np.zeros((round(seconds * rate), layout.nb_channels), dtype), rate, seconds)
            continue
        resampler = av.AudioResampler(sample_format, layout, rate, frame_size=size)
        try:
            for frame in chain.from_iterable(map(resampler.resample, chain(run, [None]))):
                samples = frame.to_ndarray().reshape(frame.samples, -1)
                yield Block(samples.clip(-LOSSY_PEAK, LOSSY_PEAK) if lossy else samples, rate)
        except av.FFmpegError as error:
            raise AudioError(f"its samples cannot be converted: {error.strerror}") from None


def _form(frame: av.AudioFrame | float) -> tuple[str, str, int] | None:
    return (frame.format.name, frame.layout.name, frame.rate) if isinstance(frame, av.AudioFrame) else None
