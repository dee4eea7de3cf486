"""The examples of the README, and of the pages on commands, audio, evaluation and Python, run as they are written."""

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
    for line in ("alice: now has", "clip.wav: alice", "Hello, Alice", "bob: removed"):
        assert line in output


def test_evaluation(recordings, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    Path("later").symlink_to(Path("voices").resolve().with_name("test"))
    Path("trials.txt").write_text("1 alice/1.wav alice/2.wav\n0 alice/1.wav bob/1.wav\n")
    output = subprocess.check_output(["sh", "-ec", "".join(examples("evaluation.md", "sh"))], text=True)
    for line in ("Guests named", "Trials: 2", "Verdict"):
        assert line in output


def test_people(recordings, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    output = subprocess.check_output(["sh", "-ec", examples("people.md", "sh")[0]], text=True)
    for line in ("alice: now has", "alice: back to", "Alicia: now in car.lct", "Alicia: removed"):
        assert line in output


def test_every_command_is_listed():
    assert set(re.findall(r"^\| \[`(\S+)`\]", (DOCS / "commands.md").read_text("utf-8"), re.M)) == set(COMMANDS)


def test_audio(recordings):
    exec(*examples("audio.md", "python"), names := {})
    assert len(names["samples"]) == sum(map(len, names["chunks"])) > RATE
    assert {clip.label for clip in names["clips"]} == {"alice", "bob", "carol"}


def test_python(recordings, capsys):
    shutil.copy("monday.wav", "alice.wav")
    shutil.copy("clip.wav", "hello.wav")
    exec(*examples("python.md", "python"), {})
    assert "match alice" in capsys.readouterr().out


def test_readme(recordings, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    shutil.copy("monday.wav", "alice.wav")
    script = re.findall(r"^locutor (?!demo --web).*", "".join(examples("../README.md", "sh")), re.M)  # That never ends.
    assert "clip.wav: alice" in subprocess.check_output(["sh", "-ec", "\n".join(script)], text=True)
    assert Path("voices-c/locutor.h").exists()
    exec(*examples("../README.md", "python"), names := {})
    assert names["result"].speaker == "alice"


def test_every_link_leads_somewhere():
    for page in [DOCS / "../README.md", *DOCS.glob("*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / (path or page.name)
            assert target.exists(), f"{page.name}: {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings], (
                    page.name
                )
