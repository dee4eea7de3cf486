"""The built-in `phone` model, through every runtime."""

import json
import subprocess
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from locutor.audio import RATE, load
from locutor.audio.folders import find_paths
from locutor.cli.main import main
from locutor.device import Model, Recognizer
from locutor.export.c_project import c_project
from locutor.export.tflite.runner import TfliteRecognizer
from locutor.export.tflite.signature import to_tflite


def enrolled(voices, runtime):
    recognizer = Recognizer(Model.built_in("phone"), runtime)
    for name in ("alice", "bob", "carol"):
        recognizer.enroll(name, *voices[name])
    return recognizer.model


@pytest.fixture(scope="module")
def family(voices):
    return enrolled(voices, "c")


def test_it_keeps_to_its_budgets(family):
    assert len(Model.built_in("phone").to_bytes()) <= 10**6
    assert len(family.speakers[0].section) <= 16_000
    assert family.ram_bytes(pointer_size=8) <= 256_000


def test_c_numpy_and_tflite_agree(family, voices, later_voices, tmp_path):
    assert enrolled(voices, "numpy").to_bytes() == family.to_bytes()
    (tmp_path / "family.tflite").write_bytes(to_tflite(family))
    graph = TfliteRecognizer(tmp_path / "family.tflite")
    for name in family.names:
        clip = later_voices[name][0]
        expected = Recognizer(family, "c").identify(clip)
        assert expected.speaker == name
        assert Recognizer(family, "numpy").identify(clip) == expected
        assert graph.identify(clip).scores == pytest.approx(expected.scores, abs=1)


def test_it_takes_words(family, made_up_words, small_word_training, tmp_path):
    (path := tmp_path / "family.lct").write_bytes(family.to_bytes())
    assert main(["train-words", str(made_up_words / "train"), "-o", str(path)]) == 0
    result = Recognizer.open(path).identify(load(made_up_words / "test/lights/6.wav"))
    assert (result.word, Model.load(path).identity) == ("lights", family.identity)


def test_only_the_export_of_a_model_with_an_encoder_has_its_code(family, later_voices, need, tmp_path):
    need("cc")
    soundfile.write(tmp_path / "clip.wav", later_voices["bob"][0], RATE)

    def identify(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content)
        build = ["cc", "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-DLOCUTOR_PORTABLE"]
        subprocess.run([*build, *tmp_path.glob("*.c"), "-o", "identify"], cwd=tmp_path, check=True)
        return subprocess.run(["./identify", "clip.wav"], cwd=tmp_path, capture_output=True, encoding="utf-8")

    assert json.loads(identify(c_project(family)).stdout)["speaker"] == "bob"
    refusal = identify({"lct_options.h": c_project(Model.built_in("robust"))["lct_options.h"]})
    assert refusal.returncode and "built without the encoder" in refusal.stderr


@pytest.mark.speech
def test_the_encoder_cuts_the_errors_on_far_speech(speech):
    recognizer = Recognizer.new("phone")
    for name, paths in find_paths(speech / "dev/home/enrol").items():
        recognizer.enroll(name, *map(load, paths), force=True)
    whole = recognizer.model
    clips = [(name, load(path)) for name, paths in find_paths(speech / "dev/home/far").items() for path in paths]

    def error(model):
        identify = Recognizer(model).identify
        scores = [(name, identify(clip).scores) for name, clip in clips]
        return np.mean([max(each, key=each.get, default=None) != name for name, each in scores])

    assert error(whole) < 0.75 * error(replace(whole, rule=replace(whole.rule, embedding_weight=0)))
