"""A large model on a toy encoder, in Python and the commands. This proves the plumbing, and nothing of accuracy."""

import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile
from toy_encoders import DIMENSIONS, write_encoder

from locutor.audio import RATE
from locutor.cli.main import main
from locutor.device import Model, ModelError, Recognizer, Status
from locutor.device.embedding import encoder_of
from locutor.device.onnx_encoder import OnnxEncoder
from locutor.device.runtimes import make_bare_engine


def cosine(one, other):
    return one[-DIMENSIONS:].astype(float) @ other[-DIMENSIONS:] / 2**28


def turns(voices, *names):
    return np.concatenate([np.pad(voices[name][0], RATE) for name in names])


@pytest.fixture
def heard(monkeypatch):
    """The seconds of each call of the encoder."""
    seconds, call = [], OnnxEncoder.__call__
    monkeypatch.setattr(OnnxEncoder, "__call__", lambda self, pcm: seconds.append(len(pcm) / RATE) or call(self, pcm))
    return seconds


def test_c_and_numpy_agree(base, family, voices, later_voices):
    twin = Recognizer(base, "numpy")
    for name in family.names:
        twin.enroll(name, *voices[name])
    assert twin.model.to_bytes() == family.to_bytes()
    native, stream = Recognizer(family, "c"), turns(later_voices, "bob", "dave", "alice")
    for recognizer in (twin, native):
        recognizer.enroll("alice", later_voices["alice"][1])
    assert twin.model.to_bytes() == native.model.to_bytes()
    assert twin.identify(stream) == native.identify(np.array_split(stream, 7))
    assert [*twin.listen(stream)] == [*native.listen(np.array_split(stream, 50))]


def test_the_score_rises_with_the_cosine_of_the_centred_embeddings(family, later_voices):
    clip, engine = later_voices["bob"][0], make_bare_engine(family, "c")
    engine.set_speakers(family.speakers)
    centre, scores = family.large.centre / 2**14, []
    for direction in (1, -1):
        theirs = direction * family.speakers[1].embedding[-DIMENSIONS:] / 2**14
        length = max(np.roots([theirs @ theirs, 2 * theirs @ centre, centre @ centre - 1]))  # To the unit sphere.
        engine.reset()
        engine.set_embedding(np.float32(1e6 * (centre + length * theirs)))
        engine.feed(clip)
        engine.end_utterance()
        assert cosine(engine.enroll("copy", None).embedding, family.speakers[1].embedding) == pytest.approx(
            direction, abs=0.01
        )
        engine.set_embedding(np.float32(centre + length * theirs))
        engine.feed(clip)
        scores.append(engine.identify().scores[1])
    assert scores[0] > scores[1] + 256


def test_what_an_enrolment_leaves_out_stays_out_of_its_embedding(base, family, voices):
    checked, forced, repeats = Recognizer(base), Recognizer(base), voices["alice"][:1] * 8
    assert checked.enroll("alice", *voices["alice"], *repeats).left_out_seconds > 4
    forced.enroll("alice", *voices["alice"], *repeats, force=True)
    kept, mixed = (cosine(x.model.speakers[0].embedding, family.speakers[0].embedding) for x in (checked, forced))
    assert 1 - kept < (1 - mixed) / 4


def test_the_encoder_hears_only_speech(family, later_voices, heard):
    recognizer, clip = Recognizer(family), later_voices["bob"][0]
    hiss = np.random.default_rng(0).normal(0, 3, 10 * RATE).astype(np.int16)
    for nothing in (hiss, hiss[:0], hiss[:50], 0 * hiss):
        assert recognizer.identify(nothing).status is Status.NO_SPEECH
    assert not heard
    assert recognizer.identify(np.r_[hiss, clip, 0 * hiss]).speaker == "bob"
    assert sum(heard) < len(clip) / RATE + 1


def test_a_long_stream_embeds_each_turns_own_audio(family, later_voices, heard):
    recognizer, stream = Recognizer(family), turns(later_voices, *["bob", "alice", "carol"] * 3)
    assert len(stream) > 35 * RATE  # More than it keeps.
    events = [*recognizer.listen(stream)]
    assert sum(heard) < 5 * len(stream) / RATE
    assert [event.speaker for event in events if event.final] == ["bob", "alice", "carol"] * 3
    assert [*recognizer.listen(np.array_split(stream, 300))] == events
    deaf = make_bare_engine(family, "c")
    deaf.set_speakers(family.speakers)
    without = next(event.decision for event in deaf.listen(stream) if event.final)
    assert next(event for event in events if event.final).scores["bob"] > without.scores[1] / 256 + 1


def test_ctrl_c_in_the_encoder_stops_a_listener(family, later_voices, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(OnnxEncoder, "__call__", interrupt)
    with pytest.raises(KeyboardInterrupt):
        next(Recognizer(family, "c").listen(later_voices["bob"][0]))


def test_the_c_refuses_a_bad_embedding_and_an_enrolment_without_one(base, voices):
    engine, clip = make_bare_engine(base, "c"), voices["bob"][0]
    good = encoder_of(base)(clip)
    for bad in (good[1:], np.r_[good[1:], np.float32("nan")], np.r_[good[1:], np.float32("inf")]):
        with pytest.raises(ModelError, match="not an embedding"):
            engine.set_embedding(bad)
    engine.set_embedding(good)
    for _ in range(2):  # It does not outlast its utterance.
        engine.feed(clip)
        engine.end_utterance()
    with pytest.raises(ModelError, match="needs its encoder's embedding"):
        engine.enroll("bob", None)


def test_only_a_large_model_has_the_format_that_earlier_releases_refuse(family):
    assert (family.to_bytes()[4], Model.built_in("phone").to_bytes()[4]) == (3, 2)
    assert Model.from_bytes(family.to_bytes()) == family
    assert replace(family, encoder_path="elsewhere.onnx").identity == family.identity
    other_file = replace(family.large, sha256=family.large.sha256[::-1])
    assert replace(family, speakers=(), large=other_file).identity != family.identity


@pytest.fixture
def folder(family, later_voices, tmp_path, monkeypatch):
    """home.lct, whose encoder is models/toy.onnx, and bob.wav."""
    monkeypatch.chdir(tmp_path)
    Path("models").mkdir()
    path = Path(shutil.copy(family.encoder_path, "models")).absolute()
    Path("home.lct").write_bytes(replace(family, encoder_path=str(path)).to_bytes())
    soundfile.write("bob.wav", later_voices["bob"][0], RATE)


def test_a_moved_or_different_encoder_gets_advice_and_no_answer(folder, family, capsys, monkeypatch):
    def identify():
        code, (out, error) = main(["identify", "home.lct", "bob.wav"]), capsys.readouterr()
        return code, out.startswith("bob.wav: bob"), error

    Path("models/toy.onnx").rename("moved.onnx")
    code, named, error = identify()
    assert (code, named) == (1, False)
    assert all(part in error for part in ("no such file", "LOCUTOR_ENCODER", family.large.sha256.tobytes().hex()))
    assert main(["rename", "home.lct", "carol", "Carol"]) == main(["info", "home.lct"]) == 0
    assert "toy.onnx" in capsys.readouterr().out
    write_encoder("toy.onnx", seed=1)
    before = Path("home.lct").read_bytes()
    assert main(["enroll", "home.lct", "dave", "bob.wav"]) == 1
    assert "is another file" in capsys.readouterr().err and Path("home.lct").read_bytes() == before
    with monkeypatch.context() as patch:
        patch.setenv("LOCUTOR_ENCODER", "moved.onnx")
        assert identify() == (0, True, "")
    Path("moved.onnx").replace("toy.onnx")
    assert identify() == (0, True, "")


def test_serve_finds_its_encoder_missing_before_it_listens(folder, capsys):
    Path("models/toy.onnx").unlink()
    assert main(["serve", "home.lct", "--upstream", "tcp://127.0.0.1:1", "--uri", "tcp://127.0.0.1:0"]) == 1
    assert "LOCUTOR_ENCODER" in capsys.readouterr().err


def test_without_the_extra_only_a_large_model_fails(folder):
    script = """
import sys
from locutor.cli.main import main
sys.modules["onnxruntime"] = None
assert main(["enroll", "small.lct", "bob", "bob.wav", "--base", "phone"]) == 0
sys.exit(main(["identify", "home.lct", "bob.wav"]))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 1 and "pip install '.[large]'" in done.stderr


@pytest.mark.parametrize("form", ["python", "bin", "hex", "uf2", "tflite"])
def test_an_export_that_cannot_run_the_encoder_says_so(form, folder, capsys):
    assert main(["export", "home.lct", "--to", form, "-o", "out"]) == 1
    assert "cannot run a large model's encoder" in capsys.readouterr().err and not Path("out").exists()
