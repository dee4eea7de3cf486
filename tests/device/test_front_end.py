"""The front end: C against its twin bit for bit, and both against floats."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import fft, signal

from locutor.device import stages
from locutor.device.codebook import euclidean_planes
from locutor.device.front_end import FrontEnd
from locutor.device.native import batch as native
from locutor.device.twin import batch as twin
from locutor.export import c_constants
from locutor.export.summary import feature_names
from locutor.trainer import front_end as design

RANKS = dict(enumerate(native.kernel_sets()))
every_kernel_set = pytest.mark.parametrize("rank", RANKS, ids=RANKS.values())
NO_GATE = design.GateDesign(margin_db=None)


def front_end(bands, candidates, gate, **mean):
    matrix = design.cepstral_matrix(bands.count, range(20), energy=True)
    return FrontEnd(design.design_bands(bands), design.design_features(matrix, candidates, gate, **mean))


def busy_front_ends():
    candidates = [design.Candidate(s, order, (1, 0.85, 0)[s % 3]) for s in range(21) for order in range(3)]
    noisy = front_end(
        design.BandDesign(64, 60, 7600, noise_subtracted=2, echo_db=6),
        candidates,
        design.GateDesign(run=3),
        prior_frames=25,
    )
    forgetful = replace(noisy.features, mean_memory=300, mean_prior=np.arange(63) * 50 - 900)
    amplitude = design.BandDesign(25, 0, 8000, magnitude=True)
    return {
        "noisy": FrontEnd(noisy.bands, forgetful),
        "patient": front_end(amplitude, candidates, NO_GATE, look_ahead=70, mean_memory=500),
    }


def hard_signals(voice):
    rng, time = np.random.default_rng(0), np.arange(8000)
    yield from (
        voice,
        voice // 300,
        np.resize(voice, 16000 * 70),
        voice[:0],
        voice[:399],
        voice[:400],
        voice[4000:5300],
    )
    yield np.concatenate([np.zeros(999), voice[:9000], np.zeros(700), voice[9000:]])
    yield rng.choice([-32768, 32767], 8000)
    yield np.where(time % 2, 32767, -32768)
    yield np.where(time % 70, 0, 32767)
    for hertz in np.r_[1000, 2000, 4000, 7968.75, rng.uniform(0, 8000, 8)]:
        yield np.sin(2 * np.pi * hertz * time / 16000) * np.geomspace(2, 32767, 8000)


@every_kernel_set
@pytest.mark.parametrize("name", ["noisy", "patient"])
def test_c_and_numpy_make_the_same_features(voice, name, rank):
    settings = busy_front_ends()[name]
    for samples in hard_signals(voice):
        pcm = samples.astype(np.int16)
        np.testing.assert_array_equal(native.extract(settings, pcm, rank), twin.extract(settings, pcm))


@every_kernel_set
@pytest.mark.parametrize(
    ("size", "columns", "count"), [(16, 1, 3), (48, 13, 1), (96, 64, 3), (1024, 13, 1), (128, 48, 3)]
)
def test_search_finds_the_nearest_codewords(size, columns, count, rank):
    rng = np.random.default_rng(size)
    codewords, frames = (rng.choice([-127, -126, -5, 0, 9, 127], (n, columns)).astype(np.int8) for n in (size, 300))
    frames[:2], codewords[:2] = [[127], [-127]], [[127], [-127]]
    distances = ((frames[:, None].astype(int) - codewords) ** 2).sum(2)
    index, distance = stages.nearest(codewords, frames, count)
    np.testing.assert_array_equal(index, distances.argsort(1, kind="stable")[:, :count])
    np.testing.assert_array_equal(distance, np.sort(distances)[:, :count])
    arguments = (*euclidean_planes(codewords), frames, count)
    np.testing.assert_array_equal(native.search(*arguments, rank), twin.search(*arguments))


def test_c_and_numpy_weigh_alike():
    rng = np.random.default_rng(1)
    features = (rng.integers(-32768, 32768, (500, 9)) >> rng.integers(0, 12, (500, 1))).astype(np.int16)
    offset, gain = np.array([[0, -32768, 70], [900, 32767, -32768]], np.int16)
    arguments = (features, np.array([7, 0, 3], np.int32), offset, gain)
    np.testing.assert_array_equal(native.weigh(*arguments), twin.weigh(*arguments))


def float_cepstra(samples, count, low, high, exponent):
    """A textbook MFCC in log2 of power, which shares no code with the product."""
    emphasised = signal.lfilter([1, -1], 1, samples - float(samples[0]))
    frames = np.lib.stride_tricks.sliding_window_view(emphasised, 400)[::160]
    spectrum = np.abs(fft.rfft(frames * signal.windows.hamming(400), 512)) ** exponent
    mels = np.linspace(*2595 * np.log10(1 + np.array([low, high]) / 700), count + 2)
    corners, hertz = 700 * (10 ** (mels / 2595) - 1), fft.rfftfreq(512, 1 / 16000)
    bank = np.array([np.interp(hertz, corners[band : band + 3], [0, 1, 0]) for band in range(count)])
    return fft.dct(np.log2(spectrum @ bank.T) * 2 / exponent, norm="ortho")[:, :20]


@pytest.mark.parametrize("gain", [1, 0.01])
@pytest.mark.parametrize(("count", "low", "high", "exponent"), [(24, 60, 7600, 1), (64, 60, 7600, 2)])
def test_cepstra_match_a_float_mfcc(voice, count, low, high, exponent, gain):
    hiss = np.random.default_rng(0).normal(0, 100, len(voice))
    samples = np.rint((voice * 0.9 + hiss) * gain).astype(np.int16)
    bands = design.BandDesign(count, low, high, magnitude=exponent == 1)
    settings = front_end(bands, [design.Candidate(source) for source in range(20)], NO_GATE)
    ours = stages.extract(settings, samples) / design.row_scales(design.cepstral_matrix(count, range(20)))
    theirs = float_cepstra(samples, count, low, high, exponent)
    error = ours - theirs
    error[:, 0] -= error[:, 0].mean()  # The two measure loudness from different origins.
    assert np.all(np.sqrt((error**2).mean(0)) < 0.1 * theirs.std(0))


def test_a_dc_offset_changes_nothing(voice):
    settings = busy_front_ends()["noisy"]
    np.testing.assert_array_equal(stages.extract(settings, voice // 2), stages.extract(settings, voice // 2 + 9000))


def test_selecting_candidates_keeps_their_values(voice):
    settings, columns = busy_front_ends()["noisy"], [62, 3, 13, 12]
    selected = design.select(settings, columns)
    np.testing.assert_array_equal(stages.extract(selected, voice), stages.extract(settings, voice)[:, columns])
    assert feature_names(selected) == ["ddE", "c1", "dc4", "c4"]


def test_the_c_constants_are_current():
    for name, text in c_constants.generated_files().items():
        assert (c_constants.RUNTIME_SOURCES / name).read_text() == text
