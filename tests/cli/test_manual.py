"""The examples of the pages on commands and audio run as they are written."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile

from locutor.audio import RATE, load
from locutor.cli.main import COMMANDS

DOCS = Path(__file__).parents[2] / "docs"


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.S)


@pytest.fixture
def recordings(demo_wavs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("voices").symlink_to(demo_wavs / "train")
    for name in ("clip.wav", "clip.m4a", "evening.flac"):
        shutil.copy(demo_wavs / "test/alice/1.wav", name)
    soundfile.write("monday.wav", np.tile(load(demo_wavs / "test/alice/2.wav"), 2), RATE)


def test_commands(recordings, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    script = "".join(block for block in examples("commands.md", "sh") if "locutor demo" not in block)
    output = subprocess.check_output(["sh", "-ec", script], text=True)
    for line in ("alice: now has", "clip.wav: alice", "Hello, Alice", "bob: removed", "Guests named"):
        assert line in output


def test_every_command_is_listed():
    assert set(re.findall(r"^\| \[`(\S+)`\]", (DOCS / "commands.md").read_text("utf-8"), re.M)) == set(
        COMMANDS
    )


def test_audio(recordings):
    exec(*examples("audio.md", "python"), names := {})
    assert len(names["samples"]) == sum(map(len, names["chunks"])) > RATE
    assert {clip.label for clip in names["clips"]} == {"alice", "bob", "carol"}
