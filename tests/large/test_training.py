"""`train --encoder`, on synthetic voices and a toy encoder."""

from importlib.resources import files

import numpy as np
import pytest
from toy_encoders import write_encoder

from locutor.cli.main import main
from locutor.device import Model, Recognizer

VOICES = files("locutor.cli") / "demo_voices"


@pytest.mark.parametrize(
    ("corpus", "options", "cause"),
    [
        ("train", [], "cannot show what guests sound like"),
        ("base", ["--recipe", "tiny"], "builds on the built-in phone"),
        ("base", ["--max-flash", "32K"], "builds on the built-in phone"),
    ],
)
def test_it_refuses_a_household_and_another_design(corpus, options, cause, tmp_path, capsys):
    encoder, output = write_encoder(tmp_path / "toy.onnx"), tmp_path / "large.lct"
    assert main(["train", str(VOICES / corpus), "--encoder", str(encoder), "-o", str(output), *options]) == 1
    assert cause in capsys.readouterr().err and not output.exists()


@pytest.mark.slow
def test_it_trains_a_base_on_which_people_enrol(voices, later_voices, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_encoder("toy.onnx")
    assert main(f"train {VOICES}/base --encoder toy.onnx --no-enroll --effort quick -o large.lct".split()) == 0
    assert "The built-in phone names" in capsys.readouterr().err
    monkeypatch.chdir(VOICES)
    home = Recognizer.new(tmp_path / "large.lct")
    assert home.guest_rate == 0.05 and home.model.large.weight > 0
    assert home.model.rule.probes.tobytes() == Model.built_in("phone").rule.probes.tobytes()
    for name in ("alice", "bob", "carol"):
        home.enroll(name, *voices[name])
    assert np.mean([home.identify(clip).speaker == name for name in home.speakers for clip in later_voices[name]]) > 0.8
