import json
import stat
from pathlib import Path

import pytest

from locutor.device import Model

pytestmark = pytest.mark.usefixtures("household")


def test_a_refusal_says_why_and_force_overrides_it(locutor, household):
    before = Model.load(household).speakers[1]
    code, lines, [error] = locutor("enroll", household, "BOB", "train/bob")
    assert (code, lines) == (1, [])
    assert error.endswith("has heard before: give a new recording; --force enrols it anyway")
    assert locutor("enroll", household, "BOB", "train/bob", "--force").lines[0].startswith("bob: now has")
    assert locutor("undo", household, "bob").lines == [f"bob: back to {before.seconds:.1f} s of speech"]
    assert Model.load(household).speakers[1] == before


def test_a_person_is_renamed_and_moved(locutor, household):
    assert locutor("rename", household, "bob", "Roberto").code == 0
    assert locutor("export-speaker", household, "roberto", "-o", "bob.voice").code == 0
    assert locutor("import-speaker", "new.lct", "bob.voice", "--base", household).code == 0
    assert Model.load("new.lct").speakers == Model.load(household).speakers[1:2]
    assert {stat.S_IMODE(Path(name).stat().st_mode) for name in ("bob.voice", "new.lct")} == {0o600}
    with Path("huge.bin").open("wb") as sparse:
        sparse.truncate(2**40)
    for arguments, problem in [
        (["robust.lct", "bob.voice"], "bob.voice: Roberto: enrolled on another base"),
        ([household, "bob.voice", "--name", "Alice"], "someone called alice is enrolled already; choose another"),
        ([household, "bob.voice", "--name", "bob"], "enrolled already, as Roberto; under two names"),
        ([household, "huge.bin"], "huge.bin: not a speaker's record"),
        ([household, "new.lct"], "new.lct: not a speaker's record"),
    ]:
        code, _, [error] = locutor("import-speaker", *arguments)
        assert code == 1
        assert problem in error
    assert not Path("robust.lct").exists()


def test_exports_hold_no_undo_data_and_a_built_in_model_needs_no_file(locutor, household):
    assert locutor("export", household, "--to", "bin", "-o", "home.bin").code == 0
    assert Model.load(household).histories
    assert Path("home.bin").read_bytes() == Model.load(household).without_histories().to_bytes()
    assert locutor("export", "robust", "--to", "c", "-o", "empty").code == 0
    assert "#define LOCUTOR_MODEL_SPEAKERS 0" in Path("empty/locutor_model.h").read_text()


def test_a_read_only_model_is_refused_before_any_audio_is_read(locutor, household):
    household.chmod(0o444)
    assert locutor("enroll", household, "dave", "missing.wav").errors == [
        "locutor: home.lct: not saved: it is read-only"
    ]


def test_train_warns_of_one_voice_in_two_folders(locutor):
    for name, source in ("alice", "alice/day-1"), ("bob", "bob/day-1"), ("robert", "bob/day-2"):
        Path("data").mkdir(exist_ok=True)
        Path("data", name).symlink_to(Path("train", source).resolve())
    code, _, errors = locutor("train", "data", "-o", "trained.lct")
    assert code == 0
    assert any("robert: " in line and "sounds like bob" in line for line in errors)


def test_evaluate_finds_people_in_any_case(locutor, household):
    assert locutor("rename", household, "bob", "BOB").code == 0
    assert json.loads(locutor("evaluate", household, "test", "--json").lines[0])["guest_clips"] == 3
