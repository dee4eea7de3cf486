"""The example firmware on both Cortex-M boards: built once, then flashed with one model after another."""

import numpy as np
import pytest

from locutor.cli.main import main
from locutor.device import Model, Recognizer

REGIONS = {"m4": {"model": 0x40000, "store": 0x20000}, "m0": {"model": 0x14000, "store": 0x10000}}


@pytest.fixture(params=REGIONS)
def power_up(request, build, tmp_path):
    """Flashes a model, restores the store as it was at the last power-down, and types commands."""
    board, regions, store = build(request.param), REGIONS[request.param], tmp_path / "store.bin"

    def power_up(model, *commands):
        (tmp_path / "model.lct").write_bytes(model.to_bytes())
        options = ["--to", "hex", "--address", str(regions["model"]), "--force"]
        assert main(["export", f"{tmp_path}/model.lct", "-o", f"{tmp_path}/model.hex", *options]) == 0
        restore = (
            f"-device loader,file={store},addr={regions['store']},force-raw=on" if store.exists() else ""
        )
        console = "".join(f"{command}\n" for command in [*commands, f"dump {store}"])
        return board.run(
            "example", tmp_path / "model.hex", f"QEMU_FLAGS={restore}", console=console
        ).splitlines()

    return power_up


def test_a_device_keeps_its_speakers_across_models(power_up, home_of, speech_of, tmp_path):
    for name in ("alice", "bob", "carol"):
        np.concatenate(speech_of(name)[:6]).tofile(tmp_path / f"{name}-enrols.raw")
        speech_of(name)[-1].tofile(tmp_path / f"{name}.raw")
    alice, bob, carol = (f"listen {tmp_path}/{name}.raw" for name in ("alice", "bob", "carol"))
    enrol_bob = f"enrol {tmp_path}/bob-enrols.raw bob"

    first, more_people = home_of("tiny", "alice"), home_of("tiny", "alice", "carol")
    assert power_up(first, alice, bob, enrol_bob, bob) == [
        "hello, alice",
        "(unknown)",
        "bob: enrolled",
        "hello, bob",
    ]
    assert power_up(more_people, carol, bob) == ["hello, carol", "hello, bob"]

    assert main(["read-store", f"{tmp_path}/model.lct", f"{tmp_path}/store.bin"]) == 0
    on_the_pc = Recognizer(more_people)
    on_the_pc.enroll("bob", np.concatenate(speech_of("bob")[:6]))
    assert Model.load(tmp_path / "model.lct") == on_the_pc.model

    printed = power_up(home_of("robust", "carol"), carol, bob, "forget bob")
    assert printed == ["bob must enrol again", "hello, carol", "(unknown)", "bob: forgotten"]
    assert b"bob" not in (tmp_path / "store.bin").read_bytes()


def test_a_damaged_model_is_refused(build, home_of, tmp_path):
    (tmp_path / "cut.bin").write_bytes(home_of("tiny", "alice").to_bytes()[:-100])
    with pytest.raises(RuntimeError, match="no valid model at 0x40000"):
        build("m4").run("example", tmp_path / "cut.bin")
