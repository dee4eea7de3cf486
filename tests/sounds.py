"""Sounds for tests, and files of them in any codec."""

from importlib.resources import files

import av
import numpy as np

from locutor.audio import RATE, load


def speech():
    return load(files("locutor.cli") / "demo_voices/test/alice/1.opus")


def chord(rate=RATE, seconds=1.0):
    """The same sound at any rate, without a resampler."""
    t = np.arange(round(rate * seconds)) / rate
    return sum(np.sin(2 * np.pi * hertz * t) for hertz in (211, 587, 1303)) * np.sin(np.pi * t) ** 2 / 8


def clarity(samples):
    """How far the chord stands above all else in `samples`, in dB, at the best gain and delay."""
    wanted = chord()
    heard = np.r_[samples - samples.mean(), np.zeros(RATE)]
    match = np.abs(np.correlate(heard[: RATE + 1200], wanted)).max() ** 2 / (wanted @ wanted)
    return 10 * np.log10(match / (heard @ heard - match))


def encode(path, codec, rate, sound=None, layout="stereo", **options):
    """`sound`, or else the chord, on every channel. The suffix chooses the container, and `options` are for that."""
    sound = chord(rate) if sound is None else sound
    with av.open(str(path), "w", container_options=options) as container:
        track = container.add_stream(codec, rate=rate, layout=layout)
        track.codec_context.bit_rate = 64000
        frame = av.AudioFrame.from_ndarray(np.float32([sound] * av.AudioLayout(layout).nb_channels), "fltp", layout)
        frame.rate, frame.pts = rate, 0
        frames = av.AudioResampler("fltp", frame_size=rate // 50).resample(frame)
        container.mux([packet for part in [*frames, None] for packet in track.encode(part)])
    return path
