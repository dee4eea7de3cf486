"""`make models` on a toy: the demo's synthetic voices, which prove the plumbing."""

import json
import shutil
from importlib.resources import files

import numpy as np
import pytest
import soundfile

from locutor.device import Model
from locutor.trainer.comparison import Comparison
from locutor.trainer.robust.recipe import RobustRecipe
from recipe.__main__ import main
from recipe.corpora import Corpora

VOICES = files("locutor.cli") / "demo_voices"
LISTING = {
    "noise": "noise",
    "rooms": "noise",
    "tuning": "tuning",
    "shares": {"base": 1},
    "corpora": [
        {"source": "base", "folder": "base", "files": r"(?P<speaker>[^/]+)/(?P<recording>day-[12])/"},
        {"source": "base", "folder": "base", "files": r"(?P<speaker>[^/]+)/(?P<recording>day-[23])/"},
        {"source": "more", "folder": "train", "files": r"(?P<speaker>\w+)/", "prefix": "more-", "held_out": True},
    ],
    "credits": "Toy voices.",
}


@pytest.fixture
def speech(tmp_path):
    shutil.copytree(VOICES, tmp_path, dirs_exist_ok=True)
    for folder in ("noise", "models", *(f"tuning/voice-{number}" for number in range(1, 5))):
        (tmp_path / folder).mkdir(parents=True)
    soundfile.write(tmp_path / "noise/hiss.wav", np.random.default_rng(0).normal(0, 0.1, 8000), 16000)
    (tmp_path / "corpora.json").write_text(json.dumps(LISTING))
    return tmp_path


def test_corpora_are_joined_by_speaker_and_recording(speech):
    corpora = Corpora.read(speech / "corpora.json", speech)
    assert [clip.recording for clip in corpora.corpus.speakers["voice-7"]] == ["day-1", "day-2", "day-3"]
    assert len(corpora.held_out) == 8
    assert corpora.record()["speakers"] == {"base": 16, "more": 8}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["tiny", "phone"])
def test_a_model_is_replaced_only_if_it_is_better_and_the_stages_resume(speech, monkeypatch, capsys, name):
    pytest.importorskip("torch", reason="not installed: PyTorch, which `make lint` or the phone extra brings")
    old, output = Model.built_in(name), speech / f"models/{name}.lct"
    output.write_bytes(old.to_bytes())
    command = [f"{speech}", "--effort=quick", f"--only={name}", f"--corpora={speech}/corpora.json"]
    command += [f"--models={speech}/models", f"--work={speech}/work"]
    monkeypatch.setattr(Comparison, "is_better", False)
    main(command)
    assert "keeping the old one" in capsys.readouterr().out
    assert [*output.parent.iterdir()] == [output] and Model.load(output) == old

    monkeypatch.setattr(Comparison, "is_better", True)
    monkeypatch.setattr(RobustRecipe, "__init__", lambda *_: pytest.fail("a finished stage ran again"))
    main(command)
    new, record = Model.load(output), json.loads(output.with_suffix(".json").read_text("utf-8"))
    assert new.identity != old.identity and new.notes.credits == "Toy voices."
    assert (record["identity"], record["seed"]) == (f"{new.identity % 2**32:08x}", 0)
    assert record["commits"].keys() == {"shape", "homes", "rule", *(["encoder"] if old.encoder else [])}
