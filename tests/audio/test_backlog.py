"""A made-up microphone sends chunks of ones, 50 a second."""

from itertools import islice
from types import SimpleNamespace

import numpy as np
import pytest

from locutor.audio import RATE, backlog
from locutor.device.errors import AudioWarning

CHUNK = np.ones((RATE // 50, 1), np.int16)


@pytest.fixture
def microphone(monkeypatch):
    monkeypatch.setattr(backlog, "BACKLOG_SECONDS", 10)
    held, clock = backlog.Backlog("microphone", RATE), SimpleNamespace(now=0)
    monkeypatch.setattr(backlog, "time", SimpleNamespace(monotonic=lambda: clock.now))
    reader = iter(held)

    def send(ticks, overflow=False):
        for tick in ticks:
            clock.now = tick / 50
            held.keep(CHUNK, len(CHUNK), None, SimpleNamespace(input_overflow=overflow))

    return SimpleNamespace(send=send, read=lambda count: np.concatenate(list(islice(reader, count))))


def test_a_slow_reader_hears_silence_for_what_it_missed(microphone):
    microphone.send(range(625))
    assert microphone.read(500).all()
    microphone.send([625])
    with pytest.warns(AudioWarning, match=r"microphone: dropped 2\.50 s of audio at 10\.0 s"):
        assert np.array_equal(microphone.read(4), np.repeat([0, 1], [5 * RATE // 2, len(CHUNK)]))


def test_an_overflow_is_measured_by_the_clock(microphone):
    microphone.send(range(60))
    microphone.send([85], overflow=True)
    with pytest.warns(AudioWarning, match=r"dropped 0\.50 s of audio at 1\.2 s"):
        assert np.array_equal(microphone.read(62), np.repeat([1, 0, 1], np.array([60, 25, 1]) * len(CHUNK)))


def test_a_loss_that_nothing_reports_is_made_up_for(microphone):
    """Of 4 s that the program was stopped, the sound server kept 3."""
    microphone.send([*range(50), *[250] * 150, *range(250, 350)])
    with pytest.warns(AudioWarning, match=r"dropped 1\.00 s"):
        assert len(microphone.read(301)) == 7 * RATE


@pytest.mark.filterwarnings("error")
def test_bursts_and_a_slow_crystal_are_no_loss(microphone):
    microphone.send([*range(50), *[200] * 150, *(tick - tick % 4 + 4 for tick in range(200, 400))])
    assert microphone.read(400).all()
    for second in range(8, 300):
        microphone.send(1.001 * np.arange(50 * second, 50 * second + 50))
        assert microphone.read(50).all()
