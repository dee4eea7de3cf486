import numpy as np
import pytest
import soxr

from locutor.device import AudioError, Model, Recognizer
from locutor.device.native._runtime import ffi, lib
from locutor.device.samples import chunks
from locutor.device.twin.resampler import design_filters

RATES = [8000, 8001, 11025, 15999, 16001, 22050, 32000, 44100, 48000, 95999, 96000]


def resampled(audio, rate, runtime="c"):
    return np.concatenate([*chunks(audio, rate, runtime)])


def from_c_floats(samples, rate):
    """What comes out, and the error that stopped it."""
    resampler, pcm = ffi.new("locutor_resampler *"), []
    audio = ffi.new("locutor_audio *", [ffi.from_buffer(samples), len(samples), rate, lib.LOCUTOR_FLOAT32])
    while audio.count and not (error := lib.locutor_resample(resampler, audio)):
        pcm += ffi.unpack(resampler.pcm, resampler.count)
    return pcm, error


@pytest.mark.parametrize("rate", RATES)
def test_both_runtimes_give_the_same_bits_in_any_chunks(rate):
    random = np.random.default_rng(rate)
    loudest = np.sign(design_filters(rate)[:: len(design_filters(rate)) // 2].ravel()) * 32767
    samples = np.r_[random.integers(-32768, 32768, 9000), loudest].astype(np.int16)
    expected = resampled(samples, rate)
    assert 0 <= len(samples) / rate - len(expected) / 16000 < 0.0041
    for runtime in ("c", "numpy"):
        parts = np.split(samples, random.choice([0, 1, 7, 256, 2500], 20).cumsum())
        np.testing.assert_array_equal(resampled(parts, rate, runtime), expected)


@pytest.mark.parametrize("rate", RATES)
def test_tones_in_the_band_pass_and_those_above_it_vanish(rate):
    def error_db(hertz, gain):
        heard = resampled(0.9 * np.sin(2 * np.pi * hertz * np.arange(rate // 4) / rate), rate) / 32768
        wanted = gain * 0.9 * np.sin(2 * np.pi * hertz * np.arange(len(heard)) / 16000)
        return 20 * np.log10(np.abs(heard - wanted)[100:].max() + 1e-9)

    assert max(error_db(share * min(rate, 16000) / 2, gain=1) for share in (0.02, 0.3, 0.6, 0.89)) < -54
    assert all(error_db(hertz, gain=0) < -56 for hertz in (8400, 10000, 15000, 40000) if hertz < rate / 2)


@pytest.mark.parametrize("rate", [16000, 44100])
def test_c_rounds_floats_as_numpy_does(rate):
    samples = np.r_[np.random.default_rng(0).uniform(-2, 2, 3000), np.arange(-999, 999) / 65536, 2, -2].astype("f4")
    assert from_c_floats(samples, rate) == (resampled(samples, rate).tolist(), lib.LOCUTOR_OK)


@pytest.mark.parametrize("value", [2.01, -900, 1e30, np.inf, -np.inf, np.nan])
def test_a_glitch_is_mended_and_a_third_of_a_second_of_them_is_refused(value):
    mended = int(np.nan_to_num(np.clip(value * 32768, -32768, 32767)))
    glitches = np.tile(np.float32([value] * 5333 + [0] * 8 * 5333), 2)
    assert from_c_floats(glitches, 16000) == (resampled(glitches, 16000).tolist(), lib.LOCUTOR_OK)
    assert resampled(np.array_split(glitches, 99), 16000)[5332:5334].tolist() == [mended, 0]
    for wrong in np.full(5334, value, np.float32), np.tile(np.float32([value, 0]), 7000):
        assert from_c_floats(wrong, 16000)[1] == lib.LOCUTOR_BAD_SAMPLES
        with pytest.raises(AudioError, match="between -1 and 1"):
            resampled(np.array_split(wrong, 99), 16000)


@pytest.mark.parametrize("rate", [0, 48, 7999, 96001])
def test_other_rates_are_refused(rate, voice):
    assert from_c_floats(np.zeros(9, np.float32), rate) == ([], lib.LOCUTOR_BAD_RATE)
    with pytest.raises(AudioError, match=f"between 8000 and 96000 samples a second, not at {rate}"):
        Recognizer.new("tiny").identify(voice, rate)


def test_every_call_takes_a_rate(voices, later_voices):
    def fast(clip):
        return soxr.resample(clip / 32768, 16000, 44100)

    home, clip = Recognizer(Model.built_in("robust")), later_voices["bob"][0]
    for name in ("alice", "bob"):
        home.enroll(name, *map(fast, voices[name]), rate=44100)
    assert home.identify(fast(clip), 44100).scores == pytest.approx(home.identify(clip).scores, abs=1)
    assert home.identify(clip).speaker == home.verify("bob", fast(clip), rate=44100.0).speaker == "bob"
    assert [*home.listen(fast(clip), rate=44100)][-1].speaker == "bob"
