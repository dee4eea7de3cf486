"""Small models of the demo's voices, for tests that need no trainer."""

from dataclasses import replace
from importlib.resources import files

import numpy as np

from locutor.audio import load
from locutor.audio.folders import find_paths
from locutor.device import Model, stages
from locutor.device.encoder import Encoder
from locutor.device.front_end import FrontEnd
from locutor.device.model import Notes
from locutor.device.rule import Input, Probe
from locutor.export import quantize
from locutor.export.encoder import quantize_embedder, quantize_layer
from locutor.trainer import front_end as design


def load_voices(part):
    folder = files("locutor.cli") / "demo_voices" / part
    return {name: [*map(load, paths)] for name, paths in find_paths(folder).items()}


def label_model(voices):
    """Like the paper's: amplitudes, a look-ahead mean and tables of counts, but on random codewords."""
    bands = design.design_bands(design.BandDesign(24, 60, 7600, magnitude=True))
    candidates = [design.Candidate(source, mean_share=0.5) for source in range(13)]
    matrix = design.cepstral_matrix(24, range(1, 14))
    front_end = FrontEnd(bands, design.design_features(matrix, candidates, design.GateDesign(), look_ahead=150))
    features = np.concatenate([stages.extract(front_end, clips[0]) for clips in voices.values()])
    offset, gain = np.rint(features.mean(0)), np.rint(2**18 / features.std(0))
    frames = stages.weigh(features, range(13), offset, gain)
    codewords = np.random.default_rng(0).choice(frames, 256, replace=False)
    tables = quantize.quantize_tables(np.bincount(stages.label(codewords, frames)), neighbours=3, sharpness=0.002)
    rule = quantize.quantize_rule(
        quantize.Calibration(clip_gain=16, threshold=np.arange(32) - 4, rate_margin=np.arange(32))
    )
    return Model(front_end, quantize.quantize_codebook(offset, gain, codewords), tables, rule, Notes("labels", ""))


def with_random_slopes(model):
    """Slopes on an odd number of features, which the built-in models do not have."""
    rng, shape = np.random.default_rng(0), (model.codebook.size, 13)
    directions = np.linalg.qr(rng.normal(size=(np.prod(shape), 7)))[0].T.reshape(-1, *shape)
    slopes = quantize.quantize_slopes(directions[0] / 5, directions[1:], 8)
    probes = rng.normal(0, 0.2, (16, shape[0] + slopes.nuisance + len(Input)))
    probes[Probe.NON_SPEECH, -1] = -0.6
    network = quantize.Network(probes, rng.normal(0, 0.3, (16, 48)), rng.normal(0, 0.3, (2, 16)))
    weights = {"non_speech_weight": 2, "odds_offset": -1, "guest_weight": 0.8, "rival_weight": 0.2, "rival_margin": 1}
    curves = {"clip_gain": 50, "enrolment_gain": 1.1, "threshold": np.arange(32) - 4, "rate_margin": np.arange(32)}
    rule = quantize.Calibration(0.05, 0.5, 0.2, 0.1, **weights, **curves, phrase_margin=2, network=network)
    return replace(model, slopes=slopes, rule=quantize.quantize_rule(rule))


def random_encoder(front_end):
    """Every kind of layer, with weights that drive some activations to each limit."""
    rng, bands = np.random.default_rng(0), front_end.bands.count
    candidates = [design.Candidate(band, mean_share=1) for band in range(12)]
    features = design.design_features(np.eye(12, bands + 1), candidates, design.GateDesign(), look_ahead=9)
    designs = [  # Outputs, taps, span and inputs; strides; dilation; whether residual.
        ((16, 4, 4, 2), (2, 1), 1, False),
        ((32, 3, 5, 16), (3, 4), 1, False),
        ((32, 2, 3, 32), (1, 1), 3, True),
        ((48, 1, 3, 32), (1, 3), 1, False),
    ]
    layers = tuple(
        quantize_layer(rng.normal(0, 2 / np.prod(shape[1:]) ** 0.5, shape), rng.normal(0, 0.5, shape[0]), *rest)
        for shape, *rest in designs
    )
    embedder = quantize_embedder(len(layers), np.full(96, 2.0), np.full(96, 1.0), rng.normal(size=(22, 96)))
    return Encoder(embedder, features, layers)
