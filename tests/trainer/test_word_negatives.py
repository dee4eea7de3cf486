import numpy as np

from locutor.audio import RATE
from locutor.trainer.channel import Channels
from locutor.trainer.words import negatives


def test_noises_are_finite_even_where_a_recording_is_silent():
    random, tick = np.random.default_rng(0), np.r_[1000, np.zeros(20 * RATE)].astype(np.int16)
    word = negatives.spoken_part(tick)
    for _ in range(300):
        assert np.isfinite(negatives.noise(word, Channels(noises=[tick]), random)).all()
        assert len(negatives.talk([word], random))
