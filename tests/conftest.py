import os
import shutil
import signal
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr

from locutor.audio import RATE, find_audio, load
from locutor.trainer.ga_lvq import CodebookPlan
from locutor.trainer.words.train import train_words

# A background job ignores Ctrl-C, and so would the commands to which tests send it.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def speech():
    """The folder of real speech. Tests that use it carry the `speech` mark."""
    if "LOCUTOR_SPEECH" not in os.environ:
        pytest.skip("LOCUTOR_SPEECH is not set")
    return Path(os.environ["LOCUTOR_SPEECH"])


@pytest.fixture(scope="session")
def need():
    """Call it with the programs that a test runs. Without one the test is skipped, or in CI fails."""

    def need(*programs):
        if missing := [program for program in programs if not shutil.which(program)]:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"not installed: {', '.join(missing)}")

    return need


@pytest.fixture(scope="session")
def made_up_words(tmp_path_factory):
    """train/ and test/, with three words: scraps of a synthetic voice at varied paces, between hiss."""
    folder, random = tmp_path_factory.mktemp("words"), np.random.default_rng(0)
    recordings = find_audio(files("locutor.cli") / "demo_voices/train/alice")
    for word, path in zip(["lights", "off", "más luz"], recordings, strict=False):
        scrap = load(path)[RATE : RATE + 10000].astype(np.float32)
        for take, part in enumerate(["train"] * 6 + ["test"] * 2):
            paced = soxr.resample(scrap, RATE * random.uniform(0.93, 1.07), RATE)
            padded = np.pad(0.7 * paced, random.integers(3000, 5000, 2))
            (folder / part / word).mkdir(parents=True, exist_ok=True)
            clip = (padded + random.normal(0, 10, len(padded))).astype(np.int16)
            soundfile.write(folder / part / word / f"{take}.wav", clip, RATE)
    return folder


@pytest.fixture
def small_word_training(monkeypatch):
    """Makes `train-words` quick."""

    def train_small(clips, host, design, channels, run):
        small = replace(design, copies=18, passes=2, plan=CodebookPlan(4, 1, 1, 1, 1000))
        return train_words(clips, host, small, channels, run)

    monkeypatch.setattr("locutor.cli.train_words.train_words", train_small)
