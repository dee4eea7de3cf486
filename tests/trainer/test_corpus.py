import numpy as np
import pytest
import soundfile

from locutor.audio import RATE
from locutor.device.errors import LocutorError
from locutor.trainer.corpus import Corpus
from locutor.trainer.run import Run


def write(folder, seconds_by_path):
    """Each file holds one value, counted from 1, by which its utterances are known again."""
    for value, (name, seconds) in enumerate(seconds_by_path.items(), 1):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(folder / name, np.full(round(seconds * RATE), value, np.int16), RATE)
    return folder


def sources(utterances):
    return [int(samples[0]) for samples in utterances]


def test_validation_takes_whole_recordings(tmp_path):
    corpus = Corpus.find(write(tmp_path, {"a/x/1.wav": 7, "a/x/2.wav": 3, "a/y/1.wav": 18, "a/z/1.wav": 4}))
    voice = corpus.voice("a", 100, Run())
    assert (set(sources(voice.enrolment)), set(sources(voice.validation))) == ({1, 2}, {3, 4})


def test_one_long_file_is_cut_and_its_end_validates(tmp_path):
    voice = Corpus.find(write(tmp_path, {"a.wav": 35.5})).voice("a", 100, Run())
    assert (len(voice.enrolment), len(voice.validation)) == (6, 4)
    assert {len(samples) for samples in voice.enrolment + voice.validation} == {56800}


def test_a_limit_is_shared_among_the_recordings(tmp_path):
    voice = Corpus.find(write(tmp_path, {"a/x/1.wav": 200, "a/y/1.wav": 200})).voice("a", 20, Run())
    assert sum(map(len, voice.enrolment)) == sum(map(len, voice.validation)) == 10 * RATE


def test_a_validation_folder_is_used_and_never_enrolled(tmp_path):
    write(tmp_path, {"train/a/1.wav": 7, "train/b/1.wav": 4, "val/a/1.wav": 4, "other/c/1.wav": 4})
    corpus = Corpus.find(tmp_path / "train", tmp_path / "val")
    voice = corpus.voice("a", 100, Run())
    assert (sources(voice.enrolment), sources(voice.validation)) == ([1, 1], [3])
    assert corpus.voice("b", 100, Run()).validation == []
    with pytest.raises(LocutorError, match="other: none of its speakers"):
        Corpus.find(tmp_path / "train", tmp_path / "other")
