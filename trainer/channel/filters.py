"""Real noise suppressors, gates and automatic gains: FFmpeg's."""

from contextlib import suppress
from functools import partial
from typing import cast

import av.filter
import numpy as np
from numpy.random import Generator

from locutor.audio import RATE
from locutor.trainer.channel.processing import Process
from locutor.trainer.channel.signals import Signal, gain

PEAK = 0.5


def real_filter(random: Generator) -> Process:
    noise_db = random.uniform(-65, -30)
    filters = (
        ("afftdn", f"nr={random.uniform(6, 36)}:nf={noise_db}:tn={random.integers(2)}"),
        ("afwtdn", f"sigma={gain(noise_db - 10)}:percent={random.uniform(50, 100)}"),
        ("agate", f"threshold={gain(noise_db + 10)}:ratio={random.uniform(2, 10)}"),
        ("speechnorm", f"expansion={random.uniform(2, 25)}:raise={10 ** random.uniform(-4, -2)}"),
    )
    return partial(_through, *filters[random.choice(len(filters), p=(0.5, 0.2, 0.2, 0.1))])


def _through(name: str, options: str, heard: Signal) -> Signal:
    graph, scale = av.filter.Graph(), PEAK / max(np.abs(heard).max(), 1)
    source = graph.add_abuffer(sample_rate=RATE, format="flt", layout="mono")
    graph.link_nodes(
        source, graph.add(name, options), graph.add("aformat", "flt"), graph.add("abuffersink")
    ).configure()
    padded = np.pad(heard * scale, (0, RATE))  # Some filters give nothing for less than a block.
    whole = av.AudioFrame.from_ndarray(padded.astype(np.float32)[None], "flt", "mono")
    whole.sample_rate, whole.pts, parts = RATE, 0, []
    graph.push(whole)
    graph.push(None)
    with suppress(av.EOFError):
        while True:
            parts.append(cast(av.AudioFrame, graph.pull()).to_ndarray()[0])
    return np.resize(np.concatenate(parts) / scale, len(heard)).astype(np.float32)
