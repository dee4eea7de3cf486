"""Everyone enrols and speaks through one microphone, so a guest shares it with every owner."""

import numpy as np
import pytest
from scipy import signal

from locutor.audio import RATE, find_audio, load
from locutor.device import Recognizer

GAINS = 10 ** (np.array([-30, -6, 5, -8, 8, -4, 7, -9]) / 20)
MICROPHONES = {
    "coloured": signal.firwin2(255, [0, 250, 500, 1000, 2000, 3500, 5500, 8000], GAINS, fs=RATE),
    "telephone": signal.firwin(255, [300, 3400], pass_zero=False, window=("kaiser", 9), fs=RATE),
}


@pytest.mark.speech
@pytest.mark.parametrize(("microphone", "least_owners"), [("coloured", 0.55), ("telephone", 0.15)])
def test_a_shared_microphone_names_owners_and_few_guests(speech, microphone, least_owners):
    def heard(folder):
        clips = map(load, find_audio(folder)[:10])
        return [signal.fftconvolve(clip / 2**17, MICROPHONES[microphone]) for clip in clips]

    clips = {folder.name: heard(folder) for folder in sorted((speech / "home/clean").iterdir())}
    owners, guests = [], []
    for start in range(0, 25, 5):
        home = Recognizer.new()
        for name in list(clips)[start : start + 5]:
            home.enroll(name, *heard(speech / "home/enrol" / name))
        for name, own in clips.items():
            said = [home.identify(clip).speaker for clip in own]
            if name in home.speakers:
                owners += [answer == name for answer in said]
            else:
                guests += [answer is not None for answer in said]
    assert np.mean(owners) > least_owners
    assert np.mean(guests) < 0.08
