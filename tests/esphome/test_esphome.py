"""The ESPHome component, through the real `esphome` command. Nothing here needs a network."""

import json
import shutil
import subprocess
from dataclasses import replace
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
    model = Model.built_in("robust")
    return replace(model, rule=replace(model.rule, least_enrolment=100))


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


@pytest.mark.speech
def test_it_enrols_from_five_wake_words_and_names_them_after_a_restart(program, model, speech, tmp_path):
    random, words = np.random.default_rng(0), speech / "words/train/close"
    takes = {path.stem: load(path) for path in sorted(words.glob("ar0[1-4]-*.wav"))}
    heard = {name: np.r_[random.normal(0, 3, 2 * RATE), take].astype(np.int16) for name, take in takes.items()}
    for name, samples in heard.items():
        (np.c_[0 * samples, samples].astype(np.int32) << 16).tofile(tmp_path / name)
    (tmp_path / "locutor").write_bytes(b"\xff" * 256 * 1024)

    def power_up(*commands):
        return run(program, input="".join(f"{command}\n" for command in commands), cwd=tmp_path).splitlines()

    people = {"ar01": 'Zoë "%s"', "ar02": "bo", "ar03": "cy"}
    for voice, name in people.items():
        printed = power_up(f"enroll {name}", *(f"wake {voice}-{take}" for take in range(5)))
        progress = [f"{name}: {take} of 5 takes" for take in range(6)]
        assert [line for line in printed if line != "unknown"] == [*progress, f"{name}: enrolled"]

    (tmp_path / "home.lct").write_bytes(model.to_bytes())
    assert main(["read-store", f"{tmp_path}/home.lct", f"{tmp_path}/locutor"]) == 0
    home, later = Recognizer.open(tmp_path / "home.lct"), [name for name in heard if int(name.split("-")[1]) >= 5]
    named = dict(zip(later, power_up(*(f"wake {name}" for name in later)), strict=True))
    assert named == {name: home.identify(heard[name][-RING:]).speaker or "unknown" for name in later}
    assert np.mean([named[name] == people[name[:4]] for name in later if name[:4] in people]) >= 0.8

    assert power_up("enroll BO", *(f"wake ar02-{take}" for take in range(1, 6)))[-1] == "bo: added to their voice"
    assert power_up("forget bo", "forget bo") == ["bo: forgotten", "bo: nobody of that name"]
    assert "bo" not in power_up("wake ar02-5")
