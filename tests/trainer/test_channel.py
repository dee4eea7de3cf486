import numpy as np
import pytest
from scipy import signal

from locutor.trainer.channel import ANYWHERE, Channels, processing
from locutor.trainer.channel.filters import real_filter
from locutor.trainer.homes.kinds import KINDS, REAL_CODEC

TONE = np.r_[np.zeros(8000), 8000 * np.sin(np.arange(8000) * 0.4), np.zeros(8000)].astype(np.int16)
BARE = {"room_odds": 0, "colour_db": 0, "clatter_odds": 0, "hiss_snr_db": (200, 200)}


def through(channels, samples, seed):
    random = np.random.default_rng(seed)
    return channels.draw(random).apply(samples, random)


def degraded(samples=TONE, **settings):
    return through(Channels(**BARE | settings), samples, 0).astype(float)


def test_noise_has_the_level_asked_for():
    assert np.array_equal(degraded(), TONE)
    long = np.tile(TONE, 8)
    for settings in ({"hiss_snr_db": (20, 20)}, {"clatter_odds": 1, "clatter_snr_db": (20, 20)}):
        assert abs(20 * np.log10(long.std() / (degraded(long, **settings) - long).std()) - 20) < 1


def test_a_room_echoes_after_a_sound_and_never_before():
    heard = degraded(room_odds=1, reverberation_seconds=(0.8, 0.8), echo_to_direct_db=(0, 0))
    assert not heard[:8000].any()
    assert heard[16000:17000].std() > 10 * heard[-1000:].std() > 0


def test_loud_audio_is_turned_down_and_silence_stays_silent():
    assert np.abs(degraded(TONE * 4, hiss_snr_db=(0, 0))).max() == 32000
    assert not degraded(TONE * 0, room_odds=1, clatter_odds=1).any()


def test_clips_that_share_a_channel_lose_the_same_band():
    random = np.random.default_rng(0)
    channel = Channels(**BARE | {"low_pass_odds": 1, "low_pass_hertz": (3000, 3000)}).draw(random)
    for _ in range(2):
        hertz, power = signal.welch(channel.apply(random.normal(0, 3000, 16000), random), 16000)
        assert power[hertz > 6500].mean() < power[hertz < 3000].mean() / 10


def test_a_suppressor_quietens_the_pauses_and_keeps_the_sound():
    noisy = (TONE + np.random.default_rng(0).normal(0, 100, len(TONE))).astype(np.float32)
    heard = processing.suppressor(np.random.default_rng(4))(noisy)
    assert heard[:7000].std() < 50
    assert heard[9000:15000].std() == pytest.approx(noisy[9000:15000].std(), rel=0.02)


def test_real_filters_change_the_noise_and_keep_the_sound():
    for seed in range(12):
        noisy = (TONE + np.random.default_rng(0).normal(0, 30, len(TONE))).astype(np.float32)
        heard = real_filter(np.random.default_rng(seed))(noisy)
        assert heard.shape == noisy.shape
        assert not np.allclose(heard, noisy, atol=1)
        assert heard[9000:15000].std() > 10 * heard[:7000].std()  # Automatic gain lifts the pauses.


@pytest.mark.parametrize("length", [1, 399, 24000])
def test_any_channel_keeps_the_length_and_follows_from_the_seed(length):
    kinds = [ANYWHERE] * 40 + [KINDS["real filter"], KINDS[REAL_CODEC]] * 16
    for seed, kind in enumerate(kinds):
        first, second = (through(kind, TONE[-length:], seed) for _ in range(2))
        assert len(first) == length
        assert np.array_equal(first, second)
