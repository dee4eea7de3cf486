"""Managing people through `Recognizer`, alone and beside another program."""

from dataclasses import replace

import numpy as np
import pytest

from locutor.device import Advice, EnrolmentError, Model, ModelError, Recognizer, Refusal
from locutor.device.native.engine import NativeEngine


@pytest.fixture(scope="module")
def pair(voices):
    home = Recognizer.new("tiny")
    for name in ("alice", "bob"):
        home.enroll(name, *voices[name][:3])
    return home.model


@pytest.fixture
def path(pair, tmp_path):
    Recognizer(pair).save(tmp_path / "home.lct")
    return tmp_path / "home.lct"


def refusal_of(call, *arguments):
    with pytest.raises(EnrolmentError) as caught:
        call(*arguments)
    return caught.value.reason


def test_a_clean_enrolment_is_a_microcontrollers_to_the_byte(pair, voices):
    engine, home = NativeEngine(pair), Recognizer(pair)
    engine.feed(voices["bob"][3])
    engine.end_utterance()
    assert home.enroll(" BOB", voices["bob"][3]).name == "bob"
    assert home.find("Bob") == engine.enroll("bob", pair.speakers[1])


def test_audio_counts_once_however_it_comes_again(pair, voices):
    home, clip = Recognizer(pair), np.concatenate(voices["carol"][:2])
    once = home.enroll("once", clip).seconds
    for name, utterances in ("files", [clip] * 3), ("joined", [np.tile(clip, 3)]):
        enrolment = home.enroll(name, *utterances)
        assert enrolment.seconds == pytest.approx(once, abs=1)
        assert enrolment.left_out_seconds == pytest.approx(2 * once, abs=1)
        assert Advice.LEFT_OUT_REPEAT in enrolment.flags
    assert refusal_of(home.enroll, "once", clip[4321:]) is Refusal.REPEATED
    assert home.enroll("once", clip, force=True).seconds == 2 * once


def test_steady_noise_is_no_speech_and_silence_is_too_little(pair):
    noise = np.random.default_rng(0).normal(0, 0.1, 9 * 16000)
    assert refusal_of(Recognizer(pair).enroll, "fan", noise) is Refusal.NOT_SPEECH
    assert refusal_of(Recognizer(pair).enroll, "nobody", noise / 100) is Refusal.TOO_LITTLE_SPEECH


def test_undo_takes_back_an_enrolment_after_a_save_and_a_rename(path, pair, voices):
    home = Recognizer.open(path)
    home.enroll("bob", voices["bob"][3])
    home.rename("bob", "Robert")
    home.save()
    assert b"bob" not in path.read_bytes()
    home = Recognizer.open(path)
    home.undo("robert")
    assert home.find("Robert") == replace(pair.speakers[1], name="Robert")
    assert refusal_of(home.undo, "Robert") is Refusal.NOTHING_TO_UNDO
    assert refusal_of(home.enroll, "Robert", voices["bob"][0]) is Refusal.REPEATED
    assert not home.enroll("Robert", voices["bob"][3]).left_out_seconds
    home.undo("alice")
    assert home.speakers == ("Robert",)


def test_undo_goes_back_eight_steps_within_seventeen_records(pair, voices):
    home, steps = Recognizer(pair), []
    for clip in np.array_split(np.concatenate(voices["bob"][3:]), 10):
        steps.append(home.find("bob"))
        home.enroll("bob", clip, force=True)
    bob = home.find("bob")
    assert len(home.model.history_of(bob).section) < 16 * len(bob.section) + 1500
    for step in reversed(steps[-8:]):
        home.undo("bob")
        assert home.find("bob") == step
    assert refusal_of(home.undo, "bob") is Refusal.NOTHING_TO_UNDO


def test_undo_removes_nobody_after_a_rename_or_an_import_that_changed_nothing(pair):
    home = Recognizer(pair)
    home.rename("bob", "Robert")
    assert refusal_of(home.undo, "Robert") is Refusal.NOTHING_TO_UNDO
    home.import_speaker(home.export_speaker("alice"))
    home.undo("alice")
    assert home.model.speakers == (pair.speakers[0], replace(pair.speakers[1], name="Robert"))


def test_a_voice_is_not_imported_under_a_second_name(pair, voices):
    home = Recognizer(pair)
    record = home.export_speaker("bob")
    home.rename("bob", "Robert")
    for _ in "as it was", "with more speech":
        with pytest.raises(EnrolmentError, match="bob: this voice is enrolled already, as Robert"):
            home.import_speaker(record)
        home.enroll("Robert", voices["bob"][3], force=True)
    assert home.import_speaker(record, force=True) == "bob"


def test_remove_leaves_no_undo_data(path, voices):
    before, home = path.read_bytes(), Recognizer.open(path)
    for clip in voices["carol"][:2]:
        home.enroll("carol", clip)
        home.save()
    home.remove("carol")
    home.save()
    assert path.read_bytes() == before
    assert Recognizer.new(path).model.to_bytes() == Model.built_in("tiny").to_bytes()


def test_a_name_goes_to_one_person(pair):
    home = Recognizer(pair)
    assert refusal_of(home.rename, "bob", "ALICE ") is Refusal.NAME_TAKEN
    home.rename("bob", "Bob")
    assert home.speakers == ("alice", "Bob")


def test_names_that_an_older_file_tells_apart_stay_apart(pair):
    home = Recognizer(
        replace(pair, speakers=tuple(map(lambda s, name: replace(s, name=name), pair.speakers, ["Al", "al "])))
    )
    home.remove("al ")
    assert home.speakers == ("Al",)


def test_a_person_moves_to_another_model_on_the_same_base(pair):
    home, other = Recognizer(pair), Recognizer.new("tiny")
    record = home.export_speaker("Bob")
    assert other.import_speaker(record) == other.import_speaker(record) == "bob"
    assert other.model.speakers == pair.speakers[1:]
    assert refusal_of(home.import_speaker, record, "alice") is Refusal.NAME_TAKEN
    assert refusal_of(Recognizer.new("robust").import_speaker, record) is Refusal.OTHER_MODEL
    with pytest.raises(ModelError, match="damaged"):
        other.import_speaker(record[:99] + bytes([record[99] ^ 1]) + record[100:])
    home.import_speaker(record, "alice", force=True)
    assert home.find("alice") == replace(pair.speakers[1], name="alice")
    home.undo("alice")
    assert home.model.speakers == pair.speakers


@pytest.mark.parametrize("runtime", ["c", "numpy"])
def test_speech_that_several_programs_add_to_one_person_is_all_kept(path, pair, voices, runtime):
    programs, in_turn = [Recognizer.open(path, runtime) for _ in range(4)], Recognizer(pair)
    for program, number in zip(programs, [3, 4, 5, 3], strict=True):  # The last has the first one's audio.
        program.enroll("bob", voices["bob"][number])
    programs[-1].rename("bob", "Robert")
    for program in programs:
        program.save()
    in_turn.enroll("bob", *voices["bob"][3:6])
    home, clip = Recognizer.open(path), voices["bob"][6]
    assert home.find("Robert").frames == in_turn.find("bob").frames
    assert home.identify(clip).scores["Robert"] == pytest.approx(in_turn.identify(clip).scores["bob"], abs=0.5)
    assert refusal_of(home.enroll, "Robert", voices["bob"][5]) is Refusal.REPEATED


def test_a_removal_follows_the_voice_and_not_the_name(path, pair):
    home, other = Recognizer.open(path), Recognizer.open(path)
    other.rename("bob", "robert")
    other.rename("alice", "bob")
    other.save()
    home.remove("bob")
    home.save()
    assert Model.load(path).speakers == (replace(pair.speakers[0], name="bob"),)


@pytest.mark.parametrize("backup_is_old", [False, True])
def test_a_backup_does_not_bring_anyone_back(path, backup_is_old):
    home, backup = Recognizer.open(path), path.with_name("backup.lct")
    if backup_is_old:
        backup.write_bytes(path.read_bytes())
    home.remove("bob")
    home.save(backup)
    home.save(path)
    assert Model.load(path).names == home.speakers == ("alice",)


@pytest.mark.parametrize("change", ["enroll", "rename"])
@pytest.mark.parametrize("has_heir", [False, True])
def test_a_change_to_someone_who_was_removed_lands_on_nobody(path, voices, change, has_heir):
    service, command = Recognizer.open(path), Recognizer.open(path)
    command.remove("bob")
    if has_heir:
        command.enroll("bob", *voices["carol"][:3])
    command.save()
    getattr(service, change)("bob", {"enroll": voices["bob"][3], "rename": "robert"}[change])
    with pytest.raises(ModelError, match="would be lost"):
        service.save()
    assert Model.load(path).speakers == command.model.speakers


def test_a_file_on_another_base_is_kept_and_the_remedy_is_named(path, voices):
    home = Recognizer.new("robust")
    home.enroll("carol", *voices["carol"][:3])
    with pytest.raises(ModelError, match="speakers of another model, who would be lost: open that file"):
        home.save(path)


@pytest.mark.parametrize("change", ["undo", "rename", "enroll"])
def test_changes_that_cannot_both_stand_are_refused(path, voices, change):
    home = Recognizer.open(path)
    home.enroll("bob", voices["bob"][3])
    home.save()
    other = Recognizer.open(path)
    other.enroll("bob", voices["bob"][4])
    other.enroll("Sam", *voices["erin"][:3])
    other.save()
    before = path.read_bytes()
    getattr(home, change)(
        *{"undo": ["bob"], "rename": ["alice", "sam"], "enroll": ["sam", *voices["frank"][:3]]}[change]
    )
    with pytest.raises(ModelError, match="would be lost"):
        home.save()
    assert path.read_bytes() == before
