"""A model of each format version, which every later release must open whole. Never change these files."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from locutor.audio import load
from locutor.cli.main import main
from locutor.device import EnrolmentError, Model, Recognizer, migration
from locutor.device.constants import FORMAT_VERSION
from locutor.device.native._runtime import ffi, lib
from locutor.device.schema import split_sections
from locutor.device.speakers import Speaker

FROZEN = Path(__file__).with_name("frozen")
ANSWERS = json.loads((FROZEN / "answers.json").read_text("utf-8"))  # As the release that wrote each file gave them.
CLIP = load(FROZEN / "clip.flac")
SAME_RULE = ["v1-tables.lct", "v2-slopes-words.lct"]
NEW_RULE = [name for name in ANSWERS if name not in SAME_RULE]


def test_every_version_has_a_frozen_model():
    assert {name.split("-")[0] for name in ANSWERS} == {f"v{number + 1}" for number in range(FORMAT_VERSION)}


@pytest.mark.parametrize("runtime", ["c", "numpy"])
@pytest.mark.parametrize("name", ANSWERS)
def test_a_frozen_model_gives_its_answer_and_survives_saving(name, runtime, tmp_path):
    Recognizer.open(FROZEN / name).save(tmp_path / name)
    fields = ANSWERS[name] if name in SAME_RULE else ("status", "speaker", "word")
    for path in (FROZEN / name, tmp_path / name):
        answer = vars(Recognizer.open(path, runtime).identify(CLIP))
        assert {field: answer[field] for field in fields} == {field: ANSWERS[name][field] for field in fields}
        assert answer["scores"].keys() == ANSWERS[name]["scores"].keys()


@pytest.mark.parametrize("name", ANSWERS)
def test_its_people_can_be_added_to(name, voices):
    home = Recognizer.open(FROZEN / name)
    before = home.model.speakers[0].seconds
    assert home.enroll("alice", *voices["alice"][-3:]).seconds > before + 5
    home.enroll("dave", *voices["dave"])
    assert home.identify(CLIP).speaker == "alice"


@pytest.mark.parametrize("name", NEW_RULE)
def test_c_takes_the_old_records_as_they_are_but_not_the_old_model(name):
    old, new = (FROZEN / name).read_bytes(), Model.load(FROZEN / name).to_bytes()
    memory, voice = ffi.new("uint64_t[]", 2**13), ffi.new("locutor **")
    assert lib.locutor_open(voice, memory, ffi.sizeof(memory), old, len(old)) == lib.LOCUTOR_OLDER_FORMAT
    assert lib.locutor_open(voice, memory, ffi.sizeof(memory), new, len(new)) == lib.LOCUTOR_OK
    records = [bytes(section) for section in split_sections(old[16:]) if section[:4] == Speaker.FORMAT_1_TAG]
    errors = [lib.locutor_open_speaker(voice[0], ffi.new("locutor_speaker **"), each, len(each)) for each in records]
    assert errors == [lib.LOCUTOR_OK] * len(ANSWERS[name]["scores"])


def test_a_built_in_model_gets_its_refitted_rule_and_keeps_its_guest_rate():
    model = Model.load(FROZEN / "v1-robust.lct")
    assert model.rule.guests_per_million == 20_000
    usual = replace(model.rule, guests_per_million=50_000)
    assert usual.section == migration.refitted_rule_path(model.identity).read_bytes()


@pytest.mark.parametrize("name", NEW_RULE)
def test_any_other_model_with_slopes_still_tells_its_owners_from_guests(name, later_voices, monkeypatch, tmp_path):
    monkeypatch.setattr(migration, "REFITTED", tmp_path)
    home = Recognizer.open(FROZEN / name)
    assert home.identify(CLIP).speaker == "alice"
    assert home.identify(later_voices["grace"][0]).status == "unknown"  # As in 0.1.0.


def test_the_built_in_name_still_stands_for_its_old_model(tmp_path):
    path = str(shutil.copy(FROZEN / "v1-robust.lct", tmp_path))
    command = ["enroll", path, "alice", str(FROZEN / "clip.flac"), "--force", "--base"]
    assert (main([*command, "tiny"]), main([*command, "robust"])) == (1, 0)


@pytest.mark.parametrize(("name", "identity"), [("robust", 0x5A46B8CD), ("tiny", 0x348367BA), ("phone", 0xC62E51AB)])
def test_a_speaker_from_the_second_releases_built_in_model_still_finds_a_base(name, identity, voices, tmp_path):
    old, path = Recognizer.new(Model.once_built_in(identity)), str(tmp_path / "new.lct")
    old.enroll("alice", *voices["alice"])
    (tmp_path / "alice.speaker").write_bytes(old.export_speaker("alice"))
    with pytest.raises(EnrolmentError):
        (refusing := Recognizer.new(name)).import_speaker(old.export_speaker("alice"), " ")
    assert refusing.model.identity == Model.built_in(name).identity
    assert main(["import-speaker", path, str(tmp_path / "alice.speaker"), "--base", name]) == 0
    assert Recognizer.open(path).identify(CLIP) == old.identify(CLIP)
    assert main(["enroll", path, "alice", str(FROZEN / "clip.flac"), "--force", "--base", name]) == 0
