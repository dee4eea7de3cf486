"""The ESPHome component, through the real `esphome` command. Nothing here needs a network."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from locutor.audio import RATE, load
from locutor.cli.main import main
from locutor.device import Model, Recognizer
from locutor.export.c_project import c_project

pytestmark = pytest.mark.esphome

RING = 3 * RATE // 2
WAKE_WORD = {
    "type": "micro",
    "version": 2,
    "model": "word.json",  # Any bytes will do, since the firmware for the ESP32 is never run.
    "author": "Locutor",
    "wake_word": "word",
    "trained_languages": ["en"],
    "micro": {
        "feature_step_size": 10,
        "tensor_arena_size": 1,
        "probability_cutoff": 0.9,
        "sliding_window_size": 5,
        "minimum_esphome_version": "2024.7.0",
    },
}


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=900, **options)
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
    return done.stdout


@pytest.fixture(scope="module")
def model():
    return Model.built_in("robust")


@pytest.fixture(scope="module")
def folder(need, model, tmp_path_factory):
    need("esphome", "c++")
    folder = shutil.copytree(Path(__file__).parent, tmp_path_factory.mktemp("esphome"), dirs_exist_ok=True)
    for name, data in c_project(model).items():
        (folder / "voices" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "voices" / name).write_bytes(data)
    return folder


@pytest.fixture(scope="module")
def program(folder):
    python = Path(shutil.which("esphome")).resolve().with_name("python")
    audio = Path(run(python, "-c", "from esphome.components import audio; print(audio.__file__)").strip())
    for name in ("audio.h", "audio.cpp"):
        shutil.copy(audio.with_name(name), folder / "components/audio")
    shutil.copy(audio, folder / "components/audio/real.py")
    run("esphome", "compile", "host.yaml", cwd=folder)
    return folder / ".esphome/build/host-test/.pioenvs/host-test/program"


def test_the_example_is_valid_beside_micro_wake_word(folder):
    example = folder / "voices/esphome"
    (example / "secrets.yaml").write_text(f"wifi_ssid: test\nwifi_password: test-only\napi_key: {'B' * 42}A=")
    (example / "word.json").write_text(json.dumps(WAKE_WORD))
    run("esphome", "-s", "wake_word", "word.json", "compile", "--only-generate", "example.yaml", cwd=example)
    build = example / ".esphome/build/who-is-there"
    assert "locutor, data, undefined" in (build / "partitions.csv").read_text()
    assert (build / "src/locutor/locutor_model.c").exists()


def test_a_missing_partition_is_explained(program, tmp_path):
    assert "install once over USB" in run(program, input="enroll al\nforget al\n", cwd=tmp_path)


PEOPLE = {"ar01": 'Zoë "%s"', "ar02": "bo", "ar03": "cy"}


def after_its_room(take):
    """A microphone that is always on hears the room before the word: here the take's quietest tenth of a second."""
    tenths = take[: len(take) // (RATE // 10) * (RATE // 10)].reshape(-1, RATE // 10)
    return np.r_[np.pad(tenths[tenths.std(1).argmin()], (0, 2 * RATE), "reflect"), take]


def new_board(program, word, folder):
    """Returns what the microphone hears of each take, and a function that starts the board and gives it commands."""
    heard = {path.stem: after_its_room(load(path)) for path in sorted(word.glob("ar0[1-4]-*.wav"))}
    for name, samples in heard.items():
        (np.c_[0 * samples, samples].astype(np.int32) << 16).tofile(folder / name)
    (folder / "locutor").write_bytes(b"\xff" * 256 * 1024)

    def power_up(*commands):
        return run(program, input="".join(f"{command}\n" for command in commands), cwd=folder).splitlines()

    return heard, power_up


def enrolling(voice):
    return f"enroll {PEOPLE[voice]}", *(f"wake {voice}-{take}" for take in range(5))


@pytest.mark.speech
def test_it_enrols_from_five_wake_words_and_answers_as_python_after_a_restart(program, model, speech, tmp_path):
    heard, power_up = new_board(program, speech / "words/train/close", tmp_path)
    for voice, name in PEOPLE.items():
        progress = [f"{name}: {take} of 5 takes" for take in range(6)]
        assert [line for line in power_up(*enrolling(voice)) if line != "unknown"] == [*progress, f"{name}: enrolled"]

    (tmp_path / "home.lct").write_bytes(model.to_bytes())
    assert main(["read-store", f"{tmp_path}/home.lct", f"{tmp_path}/locutor"]) == 0
    home, later = Recognizer.open(tmp_path / "home.lct"), [name for name in heard if name.endswith("-5")]
    expected = [home.identify(heard[name][-RING:]).speaker or "unknown" for name in later]
    assert power_up(*(f"wake {name}" for name in later)) == expected

    assert power_up("enroll BO", *(f"wake ar02-{take}" for take in range(1, 6)))[-1] == "bo: added to their voice"
    assert power_up("forget bo", "forget bo") == ["bo: forgotten", "bo: nobody of that name"]
    assert "bo" not in power_up("wake ar02-5")


@pytest.mark.speech
def test_it_names_who_said_the_wake_word(program, speech, tmp_path):
    right = []
    for word in sorted((speech / "words/train").iterdir()):
        _, power_up = new_board(program, word, tmp_path)
        for voice in PEOPLE:
            power_up(*enrolling(voice))
        right += [power_up(f"wake {voice}-5") == [name] for voice, name in PEOPLE.items()]
    assert np.mean(right) >= 0.65  # The target is 0.9.
