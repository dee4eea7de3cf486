"""Real codecs, starved of bits."""

from functools import partial
from typing import NamedTuple, cast

import av
import numpy as np
import soxr
from numpy.random import Generator

from locutor.audio import RATE
from locutor.trainer.channel.processing import Process
from locutor.trainer.channel.signals import Signal


class Setting(NamedTuple):
    encoder: str  # As FFmpeg calls them.
    decoder: str
    rate: int
    kilobits: tuple[float, ...]
    options: dict[str, str]  # The quickest that it offers.


SETTINGS = (
    Setting("libmp3lame", "mp3", 16000, (8, 16, 24, 32), {"compression_level": "7"}),
    Setting("libmp3lame", "mp3", 11025, (8, 16), {"compression_level": "7"}),
    Setting("mp2", "mp2", 16000, (16, 24), {}),
    Setting("aac", "aac", 16000, (12, 16, 24), {"aac_coder": "fast"}),
    Setting("libopus", "opus", 16000, (6, 8, 12), {"compression_level": "0"}),
    Setting("g723_1", "g723_1", 8000, (6.3,), {}),
)
PEAK = 0.5


def real_codec(random: Generator) -> Process:
    setting = SETTINGS[random.integers(len(SETTINGS))]
    return partial(_round_trip, setting, round(1000 * random.choice(setting.kilobits)))


def _round_trip(setting: Setting, bit_rate: int, heard: Signal) -> Signal:
    """The codec's delay stays in: it moves the speech by a few frames."""
    encoder = cast(av.AudioCodecContext, av.CodecContext.create(setting.encoder, "w"))
    decoder = cast(av.AudioCodecContext, av.CodecContext.create(setting.decoder, "r"))
    for context in (encoder, decoder):
        context.sample_rate, context.layout, context.bit_rate = setting.rate, "mono", bit_rate
    encoder.format, encoder.options = (encoder.codec.audio_formats or [])[0], dict(setting.options)
    encoder.open()
    decoder.extradata = encoder.extradata

    scale = PEAK / max(np.abs(heard).max(), 1)
    padded = np.pad(heard * scale, (0, max(RATE // 10 - len(heard), 0)))  # A decoder gives nothing for a scrap.
    whole = av.AudioFrame.from_ndarray(soxr.resample(padded, RATE, setting.rate)[None], "flt", "mono")
    whole.sample_rate, decoded = setting.rate, av.AudioFifo()
    for packet in (*encoder.encode(whole), *encoder.encode(None)):
        for frame in decoder.decode(packet):
            frame.pts = None
            decoded.write(frame)
    (back,) = av.AudioResampler("flt", "mono", RATE).resample(decoded.read())
    return np.resize(back.to_ndarray()[0] / scale, len(heard)).astype(np.float32)
