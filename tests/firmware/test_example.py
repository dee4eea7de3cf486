"""The example firmware on both Cortex-M boards: built once, then flashed with one model after another."""

from dataclasses import replace

import numpy as np
import pytest

from locutor.audio import load
from locutor.cli.main import main
from locutor.device import Model, Recognizer
from locutor.trainer.channel import Channels
from locutor.trainer.run import Run
from locutor.trainer.words.design import WordDesign
from locutor.trainer.words.examples import read_words
from locutor.trainer.words.train import train_words

REGIONS = {"m4": {"model": 0x40000, "store": 0x20000}, "m0": {"model": 0x14000, "store": 0x10000}}


@pytest.fixture(params=REGIONS)
def power_up(request, build, tmp_path):
    """Flashes a model, restores the store as it was at the last power-down, and types commands."""
    board, regions, store = build(request.param), REGIONS[request.param], tmp_path / "store.bin"

    def power_up(model, *commands):
        (tmp_path / "model.lct").write_bytes(model.to_bytes())
        options = ["--to", "hex", "--address", str(regions["model"]), "--force"]
        assert main(["export", f"{tmp_path}/model.lct", "-o", f"{tmp_path}/model.hex", *options]) == 0
        restore = f"-device loader,file={store},addr={regions['store']},force-raw=on" if store.exists() else ""
        console = "".join(f"{command}\n" for command in [*commands, f"dump {store}"])
        return board.run("example", tmp_path / "model.hex", f"QEMU_FLAGS={restore}", console=console).splitlines()

    return power_up


def test_a_device_keeps_its_speakers_across_models(power_up, home_of, speech_of, tmp_path):
    recordings = {name: np.concatenate(speech_of(name)[:6]) for name in ("alice", "bob", "carol")}
    for name, samples in recordings.items():
        samples.tofile(tmp_path / f"{name}.raw")
        speech_of(name)[0].tofile(tmp_path / f"{name}-again.raw")
    alice, bob, carol = (f"listen {tmp_path}/{name}-again.raw" for name in recordings)

    first, more_people = home_of("tiny", "alice"), home_of("tiny", "alice", "carol")
    printed = power_up(first, alice, f"enrol {tmp_path}/bob.raw bob", bob)
    assert printed == ["hello, alice", "bob: enrolled", "hello, bob"]
    assert power_up(more_people, carol, bob) == ["hello, carol", "hello, bob"]

    assert main(["read-store", f"{tmp_path}/model.lct", f"{tmp_path}/store.bin"]) == 0
    on_the_pc = Recognizer(more_people)
    on_the_pc.enroll("bob", recordings["bob"])
    assert Model.load(tmp_path / "model.lct") == on_the_pc.model

    another = replace(first, tables=replace(first.tables, smoothing=first.tables.smoothing + 1), speakers=())
    assert power_up(another, bob, "forget bob") == ["bob must enrol again", "(unknown)", "bob: forgotten"]
    assert b"bob" not in (tmp_path / "store.bin").read_bytes()


def test_a_damaged_model_is_refused(build, home_of, tmp_path):
    (tmp_path / "cut.bin").write_bytes(home_of("tiny", "alice").to_bytes()[:-100])
    with pytest.raises(RuntimeError, match="no valid model at 0x40000"):
        build("m4").run("example", tmp_path / "cut.bin")


def test_the_m4_hears_the_word_as_well(build, home_of, made_up_words, tmp_path):
    home, design = home_of("robust", "alice", "bob"), WordDesign(codebook="lbg", copies=24, passes=3)
    clips = read_words(made_up_words / "train", design.front_end(home.front_end), Run())
    model = replace(home, words=train_words(clips, home.front_end, design, Channels(), Run()).words)
    (tmp_path / "model.bin").write_bytes(model.to_bytes())
    command = load(made_up_words / "test/lights/6.wav")
    command.tofile(tmp_path / "command.raw")
    printed = build("m4").run("example", tmp_path / "model.bin", console=f"listen {tmp_path}/command.raw\n")
    *_, event = Recognizer(model).listen(command)
    assert printed == (f"hello, {event.speaker}" if event.speaker else f"({event.status})") + ": lights\n"
