from importlib.resources import files

import pytest
import soundfile

from locutor.audio import RATE, find_clips, load
from locutor.trainer.rule import fit


@pytest.fixture(scope="module", autouse=True)
def _few_homes():
    """Simulating them is most of a training's time, and four voices can teach no rule anyway."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(fit.PLANS, "quick", fit.RulePlan(16, 16, 100))
        yield


@pytest.fixture(scope="session")
def small_corpus(tmp_path_factory):
    """Four of the demo's synthetic voices as WAV, each in three recordings of three clips."""
    folder = tmp_path_factory.mktemp("corpus")
    clips = find_clips(files("locutor.cli") / "demo_voices/train")
    for clip in clips[: len(clips) // 2]:
        path = folder / clip.label / clip.recording / f"{clip.path.stem}.wav"
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, load(clip.path), RATE)
    return folder
