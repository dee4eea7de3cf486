"""Real people who enrol and speak on an 8 kHz line."""

from pathlib import Path

import numpy as np
import pytest
import soxr

from benchmarks.common.homes import homes_in_turn, play
from benchmarks.common.speech import changed, enroll_all, labelled, read_voices
from locutor.audio import RATE
from locutor.device import Advice, Recognizer

pytestmark = pytest.mark.speech

FORMAT_1 = Path(__file__).with_name("frozen") / "v1-robust.lct"


@pytest.fixture(scope="module")
def line(speech):
    """Their enrolments, and their later clips."""

    def narrowed(clip):
        return soxr.resample(soxr.resample(clip // 2, RATE, 8000), 8000, RATE)

    return [changed(read_voices(speech / "home" / part), narrowed) for part in ("enrol", "clean")]


@pytest.mark.parametrize("base", ["robust", "tiny", FORMAT_1], ids=["robust", "tiny", "format 1"])
def test_they_are_told_of_the_line_and_not_of_noise(line, base):
    empty = Recognizer.new(base).model
    advice = [Recognizer(empty).enroll(name, *own, force=True).flags for name, own in line[0].items()]
    assert np.mean([Advice.NARROW_BAND in flags for flags in advice]) > 0.9
    assert np.mean([Advice.NOISY_ROOM in flags for flags in advice]) < 0.2


def test_a_model_of_format_1_keeps_guests_out_and_still_names_its_owner(line):
    naming = play(enroll_all(FORMAT_1, line[0]), labelled(line[1]), homes_in_turn(len(line[0]), 1)).naming(1)
    assert naming.guests <= naming.guest_rate
    assert naming.owners >= 32
