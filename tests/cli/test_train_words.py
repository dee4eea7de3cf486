import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile

from locutor.audio import RATE, find_audio, load
from locutor.device import Model
from locutor.trainer.run import Run
from locutor.trainer.words.examples import read_words


@pytest.fixture
def words(household, made_up_words, small_word_training):
    """Adds words/ to the household."""
    return Path(shutil.copytree(made_up_words, "words"))


def test_words_join_the_speakers_and_reach_every_answer(locutor, household, words):
    before = Model.load(household)
    assert locutor("train-words", "words/train", "-o", household).code == 0
    assert Model.load(household).speakers == before.speakers

    assert locutor("identify", household, "words/test/off/6.wav").lines[0].endswith(' said "off"')
    assert json.loads(locutor("identify", household, "words/test/off/6.wav", "--json").lines[0])["word"] == "off"
    assert json.loads(locutor("listen", household, "words/test/off/6.wav", "--json").lines[-1])["word"] == "off"
    assert json.loads(locutor("info", household, "--json").lines[0])["words"] == ["lights", "más luz", "off"]

    shutil.copy("words/test/off/6.wav", "words/test/lights/mislabelled.wav")
    shutil.copy(next(Path("test/bob").rglob("*.wav")), "words/test/lights/chatter.wav")
    shutil.copytree("test/dave", "words/test/chatter")
    figures = json.loads(locutor("evaluate", household, "--words", "words/test", "--json").lines[0])
    expected = {"word_error": 25, "words_missed": 12.5, "words_mistaken": 12.5, "other_words_rejected": 100}
    assert expected.items() <= figures.items()


def test_a_seed_gives_the_same_bytes_in_a_new_model(locutor, household, words):
    for name in ("a.lct", "b.lct"):
        assert locutor("train-words", "words/train", "-o", name, "--base", household).code == 0
    assert Path("a.lct").read_bytes() == Path("b.lct").read_bytes()
    assert Model.load("a.lct").words
    assert not Model.load("a.lct").speakers


def test_no_word_is_lost_without_force(locutor, household, words):
    locutor("train-words", "words/train", "-o", household)
    before = household.read_bytes()
    shutil.rmtree("words/train/off")
    outcome = locutor("train-words", "words/train", "-o", household)
    assert (outcome.code, household.read_bytes()) == (1, before)
    assert "would lose the words off" in outcome.errors[-1]
    assert locutor("train-words", "words/train", "-o", household, "--force").code == 0
    assert Model.load(household).words.vocabulary.names == ("lights", "más luz")


def test_bad_clips_are_named_and_the_rest_are_used(locutor, household, words):
    Path("words/train/off/broken.wav").write_text("not audio")
    soundfile.write("words/train/off/silent.wav", np.zeros(RATE), RATE)
    soundfile.write("words/train/off/long.wav", np.zeros(11 * RATE), RATE)
    outcome = locutor("train-words", "words/train", "-o", household)
    assert outcome.code == 1
    assert all(sum(name in line for line in outcome.errors) == 1 for name in ("broken", "silent", "long.wav"))
    assert len(Model.load(household).words.vocabulary.names) == 3


def test_a_bad_clip_is_left_out_however_often_it_is_listed(household, words):
    soundfile.write("silent.wav", np.zeros(RATE), RATE)
    soundfile.write("long.wav", np.tile(load("words/train/off/0.wav"), 12), RATE)
    paths = [*find_audio("words/train/off"), *["silent.wav", "long.wav", "missing.wav"] * 3]
    Path("list.csv").write_text("path,word\n" + "".join(f"{path},off\n" for path in paths))
    run = Run()
    assert len(read_words(Path("list.csv"), Model.load(household).front_end, run)["off"]) == 6
    assert len(run.skipped) == 3


def test_what_cannot_work_is_refused_in_one_line(locutor, household, words):
    Path("notes.txt").write_text("mine")
    for take in range(4):
        Path(f"words/train/off/{take}.wav").unlink()
    for arguments, cause in [
        (("train-words", "words/train", "-o", household), "off has 2"),
        (("train-words", "words/test", "-o", "notes.txt"), "not a Locutor model"),
        (("evaluate", household, "--words", "words/test"), "has no words"),
    ]:
        outcome = locutor(*arguments)
        assert (outcome.code, len(outcome.errors)) == (1, 1)
        assert cause in outcome.errors[0]
    assert Path("notes.txt").read_text() == "mine"
