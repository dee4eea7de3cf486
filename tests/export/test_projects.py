"""The exported folders, built and run as their READMEs say."""

import json
import re
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest
import soundfile

from locutor.audio import RATE, find_audio, load
from locutor.device import Recognizer, Status


def run(*command, **options):
    return subprocess.run(command, capture_output=True, encoding="utf-8", **options)


@pytest.fixture(scope="module")
def voice():
    return load(files("locutor.cli") / "demo_voices/test/alice/1.opus")


@pytest.fixture(scope="module", params=["c", "python"])
def example(request, export, need, tmp_path_factory):
    """The command that runs an export's example."""
    folder = tmp_path_factory.mktemp(request.param)
    assert export(request.param, folder) == 0
    assert "Permission is hereby granted" in (folder / "LICENSE").read_text()
    if request.param == "c":
        need("cc")
        build = run("cc -std=c99 -Wall -Wextra -Wpedantic *.c -o identify", shell=True, cwd=folder)
        assert (build.returncode, build.stderr) == (0, "")
        return [folder / "identify"]
    only_numpy = tmp_path_factory.mktemp("site")
    for part in Path(np.__file__).parents[1].glob("numpy*"):
        (only_numpy / part.name).symlink_to(part)
    return ["env", f"PYTHONPATH={only_numpy}", sys.executable, "-S", folder / "identify.py"]


def test_the_example_answers_as_python_does(example, model_file, voice, tmp_path):
    guest = load(files("locutor.cli") / "demo_voices/test/guest-1/1.opus")
    clips = {"owner": voice, "guest": guest, "short": voice[:6000], "silent": voice * 0, 'em"pty': voice[:0]}
    for name, samples in clips.items():
        with soundfile.SoundFile(tmp_path / f"{name}.wav", "w", RATE, 1) as wav:
            wav.write(samples)
            if len(samples):
                wav.title = "A chunk after the samples, which is not sound. " * 20
    answers = run(*example, *(f"{name}.wav" for name in clips), cwd=tmp_path, check=True).stdout.splitlines()
    home = Recognizer.open(model_file)
    expected = [{"file": f"{name}.wav"} | vars(home.identify(samples)) for name, samples in clips.items()]
    assert list(map(json.loads, answers)) == expected
    assert {Status.MATCH, Status.NO_SPEECH} <= {answer["status"] for answer in expected}


def test_the_example_reads_extensible_and_unfinished_wav(example, model_file, voice, tmp_path):
    soundfile.write(tmp_path / "extensible.wav", voice, RATE, format="WAVEX")
    soundfile.write(tmp_path / "plain.wav", voice, RATE)
    plain = (tmp_path / "plain.wav").read_bytes()
    (tmp_path / "unfinished.wav").write_bytes(plain[:40] + bytes(4) + plain[44:])
    (tmp_path / "unsized.wav").write_bytes(plain[:4] + bytes(4) + plain[8:40] + b"\xff" * 4 + plain[44:])
    answers = run(*example, "extensible.wav", "unfinished.wav", "unsized.wav", cwd=tmp_path, check=True).stdout
    scores = Recognizer.open(model_file).identify(voice).scores
    assert scores
    assert [json.loads(line)["scores"] for line in answers.splitlines()] == [scores] * 3


def test_the_example_names_what_it_cannot_read_and_goes_on(example, voice, tmp_path):
    soundfile.write(tmp_path / "good.wav", voice, RATE)
    soundfile.write(tmp_path / "fast.wav", voice, 44100)
    soundfile.write(tmp_path / "stereo.wav", np.c_[voice, voice], RATE)
    soundfile.write(tmp_path / "float.wav", voice, RATE, "FLOAT")
    (tmp_path / "cut.wav").write_bytes((tmp_path / "good.wav").read_bytes()[:30])
    (tmp_path / "text.wav").write_text("These are not samples.")
    bad = ["fast.wav", "stereo.wav", "float.wav", "cut.wav", "text.wav", "missing.wav"]
    result = run(*example, *bad, "good.wav", cwd=tmp_path)
    assert result.returncode == 1
    assert [line.split(":")[0] for line in result.stderr.splitlines()] == bad
    assert json.loads(result.stdout)["file"] == "good.wav"


def test_the_licence_is_found_behind_the_metadata_that_a_build_leaves(export, tmp_path, monkeypatch):
    (tmp_path / "locutor.egg-info").mkdir()
    (tmp_path / "locutor.egg-info/PKG-INFO").write_text("Name: locutor\nVersion: 0.1.0\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert export("python", tmp_path / "folder") == 0
    assert "Permission is hereby granted" in (tmp_path / "folder/LICENSE").read_text()


def test_a_cpp_library_takes_the_folder_through_cmake(export, need, tmp_path):
    need("cmake", "c++")
    export("c", tmp_path / "voices")
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.13)
        project(app CXX)
        add_subdirectory(voices)
        add_library(phone SHARED phone.cpp)
        target_compile_options(phone PRIVATE -Wall -Wextra -Wpedantic -Werror)
        target_link_libraries(phone PRIVATE locutor)
        add_executable(app main.cpp)
        target_link_libraries(app PRIVATE phone)
    """)
    (tmp_path / "phone.cpp").write_text("""
        #include "locutor_model.h"
        #if __has_include("model.h")
        #error a private header is on the path
        #endif
        bool fits() { return locutor_memory_size(locutor_model, LOCUTOR_MODEL_SIZE) == LOCUTOR_MEMORY_SIZE; }
    """)
    (tmp_path / "main.cpp").write_text("bool fits(); int main() { return !fits(); }")
    result = run("cmake -B build && cmake --build build && build/app", shell=True, cwd=tmp_path)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    ("source", "option", "levels"),
    [
        ("voices", "", ["-O3"]),
        (".", "", ["-O2"]),
        (".", "-DCMAKE_C_FLAGS=-Os", ["-Os"]),
        ("voices", "-DCMAKE_BUILD_TYPE=Debug", []),
    ],
)
def test_cmake_optimises_unless_told_otherwise(export, need, tmp_path, source, option, levels):
    need("cmake")
    export("c", tmp_path / "voices")
    (tmp_path / "CMakeLists.txt").write_text("project(app C)\nadd_subdirectory(voices)\n")
    run(f"cmake -S {source} -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON {option}", shell=True, cwd=tmp_path, check=True)
    commands = json.loads((tmp_path / "build/compile_commands.json").read_text())
    [command] = (each["command"] for each in commands if each["file"].endswith("/locutor.c"))
    assert re.findall(r" (-O\w)", command) == levels


def test_the_manuals_c_enrols_identifies_and_listens(export, need, tmp_path):
    need("cc")
    export("c", tmp_path)
    manual = (Path(__file__).parents[2] / "docs/c.md").read_text()
    (tmp_path / "example.c").write_text(
        "".join(re.findall(r"```c\n(.*?)```", manual, re.S))
        + """
        #include <stdio.h>
        static void greet(const char *name) { puts(name); }
        int main(void) {
            static int16_t pcm[400000];
            static uint32_t record[4096], again[4096];
            size_t count = fread(pcm, 2, 300000, stdin);
            if (start() || enrol("dave", pcm, count, record, sizeof record)) return 1;
            if (enrol("dave", pcm, count, again, sizeof again) || speaker_count != 4) return 2;
            void *file;
            size_t size;
            locutor_audio audio = {pcm, count, 16000, LOCUTOR_INT16};
            if (teach("dave", &audio, &file, &size) || !locutor_memory_size(file, size)) return 3;
            static float unscaled[48000];
            for (int i = 0; i < 48000; i++) unscaled[i] = 900;
            if (feed_floats(unscaled, 48000, 48000) != LOCUTOR_BAD_SAMPLES) return 4;
            greet(who_is(pcm, count));
            locutor_reset(voice);
            on_audio(pcm, count + 32000, greet);
        }
        """
    )
    dave = find_audio(files("locutor.cli") / "demo_voices/train/dave")[:3]
    np.concatenate([load(path) for path in dave]).tofile(tmp_path / "dave.raw")
    result = run("cc -Wall -Werror *.c -o app && ./app < dave.raw", shell=True, cwd=tmp_path, check=True)
    assert result.stdout.split()[:2] == ["dave", "dave"]
