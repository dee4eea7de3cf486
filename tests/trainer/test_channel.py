import numpy as np

from locutor.trainer.channel import Channels

TONE = np.r_[np.zeros(8000), 8000 * np.sin(np.arange(8000) * 0.4), np.zeros(8000)].astype(np.int16)
BARE = {"room_odds": 0, "colour_db": 0, "clatter_odds": 0, "hiss_snr_db": (200, 200)}


def degraded(samples=TONE, **settings):
    return Channels(**BARE | settings).degrade(samples, np.random.default_rng(0)).astype(float)


def test_noise_has_the_level_asked_for():
    assert np.array_equal(degraded(), TONE)
    for settings in ({"hiss_snr_db": (20, 20)}, {"clatter_odds": 1, "clatter_snr_db": (20, 20)}):
        assert abs(20 * np.log10(TONE.std() / (degraded(**settings) - TONE).std()) - 20) < 1


def test_a_room_echoes_after_a_sound_and_never_before():
    heard = degraded(room_odds=1, reverberation_seconds=(0.8, 0.8), echo_to_direct_db=(0, 0))
    assert not heard[:8000].any()
    assert heard[16000:17000].std() > 10 * heard[-1000:].std() > 0


def test_loud_audio_is_turned_down_and_silence_stays_silent():
    assert np.abs(degraded(TONE * 4, hiss_snr_db=(0, 0))).max() == 32000
    assert not degraded(TONE * 0, room_odds=1, clatter_odds=1).any()
