"""The C roster and its twin, through the calls of locutor_roster.h."""

import random
from dataclasses import replace

import numpy as np
import pytest
import soxr
from toy_models import label_model

from locutor.device import Advice, EnrolmentError, Model, Recognizer, Refusal, Status
from locutor.device.names import find_name, folds, trim_name
from locutor.device.native._runtime import ffi, lib
from locutor.device.native.roster import NativeRoster
from locutor.device.speakers import History
from locutor.device.twin.roster import TwinRoster

NAMES = [
    "José",
    "JOSÉ ",
    "\ufeffjosé",
    "Ann  Lee",
    "ann\u00a0lee",
    "AnnLee",
    "ΟΔΟΣ",
    "οδος",
    "李",
    " ",
    "a\tb",
    "é" * 128,
]


def saved(roster):
    file = bytearray(lib.locutor_roster_save(roster, ffi.NULL, 0))
    lib.locutor_roster_save(roster, ffi.from_buffer(file), len(file))
    return bytes(file)


def audio(samples, rate=16000):
    kind = lib.LOCUTOR_FLOAT32 if samples.dtype == np.float32 else lib.LOCUTOR_INT16
    return ffi.new("locutor_audio *", [ffi.from_buffer(samples), len(samples), rate, kind])


def squeaky(clips):
    """The synthetic voices are much alike, until one is played faster."""
    return [soxr.resample(clip, 16000, 10000) for clip in clips]


def recordings(chance, voices):
    """Utterances, each in chunks: one voice, two, a repeat, noise, a scrap or nothing."""
    one, other = (voices[name] for name in chance.sample(["alice", "bob", "carol"], 2))
    other = squeaky(other)
    start, noise = chance.randrange(7), np.random.default_rng(0).normal(0, 2000, 150_000)
    hum = 9000 * np.sin(np.arange(100_000) * 0.4) * (np.arange(100_000) // 4000 % 2) + noise[:100_000] / 99
    usual = one[start : start + 2]
    kinds = [usual, usual, [one[start][:14000]], *[[np.r_[(*one[:4], *other[:6])]]] * 2, [*one[2:], *other[6:]]]
    chosen = chance.choice([*kinds, [np.r_[(*usual, *usual)]], [hum.astype("i2"), *usual], [noise.astype("i2")], []])
    return [np.split(samples, sorted(chance.choices(range(len(samples)), k=3))) for samples in chosen]


def random_call(chance, voices, model):
    name, other = chance.choices(NAMES[:6] * 2 + NAMES, k=2)
    match chance.choice(["enroll"] * 4 + ["put", "put", "undo", "undo", "rename", "remove"]):
        case "enroll":
            return "enroll", name, recordings(chance, voices), chance.random() < 0.2
        case "put" if model.speakers:
            speaker = chance.choice(model.speakers)
            speaker = replace(speaker, identity=speaker.identity ^ (chance.random() < 0.1))
            return "put", speaker, name, chance.random() < 0.5, chance.random() < 0.4
        case "rename":
            return "rename", name, other
        case call:
            return "undo" if call == "put" else call, name


def test_any_sequence_of_calls_writes_the_same_bytes(voices):
    refusals, advice = set(), Advice(0)
    for seed, (base, calls) in enumerate(
        [(Model.built_in("tiny"), 130), (Model.built_in("robust"), 34), (label_model(voices), 43)]
    ):
        chance, native, twin = random.Random(seed), NativeRoster(base), TwinRoster(base)
        first = [("enroll", "Ann Lee", [[clip] for clip in voices["dave"][:2]], False)] * 2
        first += [("enroll", "Ann Lee", [[clip]], force) for clip in voices["dave"][2:7] for force in (False, True)]
        first += [("undo", "Ann Lee")] * 6 + [("rename", "Ann Lee", "AnnLee"), ("undo", "AnnLee")]
        first += [("enroll", "李", [[np.r_[(*voices["alice"][:4], *squeaky(voices["bob"][:6]))]]], False)]
        for step in range(calls):
            call, *arguments = first[step] if step < len(first) else random_call(chance, voices, twin.model)
            before, answer = twin.model, getattr(twin, call)(*arguments)
            assert getattr(native, call)(*arguments) == answer
            assert saved(native.roster) == twin.model.to_bytes() == native.model.to_bytes()
            refusals.add(refusal := answer[0] if call == "enroll" else answer)
            advice |= answer[1].advice if call == "enroll" else Advice(0)
            assert not refusal or twin.model is before
    assert refusals == {None, *Refusal} - {Refusal.NO_ROOM, Refusal.CONFLICT}
    assert Advice.LEFT_OUT_NOISE | Advice.LEFT_OUT_REPEAT | Advice.LEFT_OUT_VOICE | Advice.SOUNDS_LIKE_ANOTHER in advice


def test_a_recording_too_long_to_judge_at_once_gives_the_same_bytes(voices):
    again = [(clip * 0.9).astype(np.int16) for clip in voices["alice"]]
    utterances = [[np.concatenate([*voices["alice"], *squeaky(voices["erin"][:4]), *again, *voices["alice"][:2]])]]
    native, twin = (roster(Model.built_in("tiny")) for roster in (NativeRoster, TwinRoster))
    refusal, report = native.enroll("alice", utterances, False)
    assert (refusal, report) == twin.enroll("alice", utterances, False)
    assert report.added_frames > 6000
    assert report.advice == Advice.LEFT_OUT_VOICE | Advice.LEFT_OUT_REPEAT
    assert saved(native.roster) == twin.model.to_bytes()


def test_c_and_python_name_the_advice_alike_and_each_error_has_a_text():
    assert all(getattr(lib, f"LOCUTOR_{flag.name}") == flag.value for flag in Advice)
    errors = ffi.typeof("locutor_error").elements
    assert len({ffi.string(lib.locutor_roster_error_text(error)) for error in errors} - {b"refused"}) == len(errors)


@pytest.fixture(scope="module")
def pair(voices):
    home = Recognizer.new("tiny")
    for name in ("alice", "bob"):
        home.enroll(name, *voices[name][:6])
    return home.model


def test_every_character_folds_alike(pair):
    letters = [chr(code) for code in {*range(0xA0, 0x600), *range(0x1E00, 0x2100), *folds(), 0x4E00, 0x1F600}]
    names = sorted({f"x{folds().get(ord(letter), letter)}y" for letter in letters})
    roster = NativeRoster(replace(pair, speakers=tuple(replace(pair.speakers[0], name=name) for name in names)))
    for name in (f"X{letter}Y" for letter in letters):
        assert lib.locutor_roster_find(roster.roster, name.encode()) == find_name(names, name)


@pytest.mark.parametrize("nothing", "\u3164\u115f\uffa0\u2800\u034f\u2062\u200c\u200d\u180e\ufe0f\U000e0041")
def test_a_name_needs_a_character_that_shows(pair, nothing):
    native, blank = NativeRoster(pair), f"{nothing} {nothing}"
    assert lib.locutor_roster_rename(native.roster, b"alice", blank.encode()) == lib.LOCUTOR_BAD_NAME
    with pytest.raises(EnrolmentError, match="needs a name"):
        trim_name(blank)
    assert lib.locutor_roster_rename(native.roster, b"alice", f"❤{nothing}".encode()) == lib.LOCUTOR_OK
    assert Model.from_bytes(saved(native.roster)).speakers[0].name == trim_name(f"❤{nothing}")


@pytest.mark.parametrize(
    "name", [b"Jos\xe9", b"\xc0\xaf", b"\xed\xa0\x80", b"\xf4\x90\x80\x80", b"a\xe2\x82", b"\xc2\x85a"]
)
def test_a_name_must_be_text(pair, name):
    roster = NativeRoster(pair)
    assert lib.locutor_roster_begin_enrolment(roster.roster, name, 0) == lib.LOCUTOR_BAD_NAME
    assert lib.locutor_roster_rename(roster.roster, b"bob", name) == lib.LOCUTOR_BAD_NAME


def test_floats_at_any_rate_get_pythons_answers(pair, voices, later_voices):
    native, home = NativeRoster(pair), Recognizer(pair, "numpy")
    roster, event, scores = native.roster, ffi.new("locutor_event *"), ffi.new("int32_t[3]")
    result = ffi.addressof(event.result)
    speech, clip = (
        soxr.resample(np.float32(x / 32768), 16000, 44100) for x in (voices["carol"][0], later_voices["bob"][0])
    )

    assert (
        lib.locutor_roster_begin_enrolment(roster, b"carol", 0)
        == lib.locutor_roster_feed(roster, audio(speech, 44100))
        == 0
    )
    assert 1500 < lib.locutor_roster_frames_wanted(roster) < 1800
    assert lib.locutor_roster_enroll(roster, ffi.new("locutor_enrolment *")) == lib.LOCUTOR_OK
    assert lib.locutor_roster_enroll(roster, ffi.new("locutor_enrolment *")) == lib.LOCUTOR_NOT_ENROLLING
    assert lib.locutor_roster_set_guest_rate(roster, 0) == lib.LOCUTOR_BAD_GUEST_RATE
    assert lib.locutor_roster_set_guest_rate(roster, 200_000) == lib.LOCUTOR_OK
    home.enroll("carol", speech, rate=44100)
    home.guest_rate = 0.2
    assert saved(roster) == home.model.to_bytes()

    for name, status in ("BOB", Status.MATCH), ("alice", Status.UNKNOWN):
        lib.locutor_roster_feed(roster, audio(clip, 44100))
        assert lib.locutor_roster_verify(roster, name.encode(), result, scores) == lib.LOCUTOR_OK
        expected = home.verify(name, clip, 44100)
        assert list(Status)[result.status] == expected.status == status
        assert [score / 256 for score in scores] == [*expected.scores.values()]

    stream, events = np.r_[clip, np.zeros(60000, np.float32), speech], []
    stream[[0, 9000, 30000]] = np.nan, 5, -np.inf
    for chunk in np.array_split(stream, 7):
        rest = audio(chunk, 44100)
        while lib.locutor_roster_listen(roster, rest, event, scores) == lib.LOCUTOR_OK and event.kind:
            events.append((event.end / 100, event.kind == lib.LOCUTOR_FINAL))
    lib.locutor_roster_stop_listening(roster, event, scores)
    assert [*events, (event.end / 100, True)] == [(each.end, each.final) for each in home.listen(stream, 44100)]


def test_it_holds_the_people_that_it_promised_and_then_refuses(pair):
    file, record, opened = pair.to_bytes(), pair.speakers[0].section, ffi.new("locutor_roster **")
    assert lib.locutor_roster_size(file, len(file) - 4, 3) == 0
    memory = ffi.new("char[]", lib.locutor_roster_size(file, len(file), 3))
    assert lib.locutor_roster_open(opened, memory, len(memory) // 2, file, len(file)) == lib.LOCUTOR_NO_ROOM
    assert lib.locutor_roster_open(opened, memory, len(memory), file, len(file)) == lib.LOCUTOR_OK
    errors = [
        lib.locutor_roster_put(opened[0], record, len(record), b"%d" % number, lib.LOCUTOR_FORCE)
        for number in range(199)
    ]
    held = errors.index(lib.LOCUTOR_NO_ROOM)
    assert len(Model.from_bytes(saved(opened[0])).speakers) == 2 + held >= 5
    assert lib.locutor_roster_begin_enrolment(opened[0], b"carol", 0) == lib.LOCUTOR_NO_ROOM
    assert lib.locutor_roster_remove(opened[0], b"alice") == lib.LOCUTOR_OK


@pytest.mark.parametrize("kind", [NativeRoster, TwinRoster])
def test_the_one_step_that_an_earlier_release_kept_can_be_undone(pair, kind):
    alice, bob = pair.speakers
    before, fingerprints = np.frombuffer(replace(alice, name="").section, np.uint32), np.arange(5, dtype=np.uint32)
    histories = {alice.section: History(0, fingerprints, before[:0]), bob.section: History(2, fingerprints, before)}
    roster = kind(replace(pair, histories=histories))
    assert [roster.undo("alice"), roster.undo("bob"), roster.undo("bob")] == [None, None, Refusal.NOTHING_TO_UNDO]
    assert roster.model.speakers == (replace(alice, name="bob"),)
    assert roster.model.history_of(*roster.model.speakers).fingerprints.tolist() == [0, 1]


def test_a_later_releases_sections_and_fields_and_a_format_1_record_survive(pair):
    newer = replace(pair.speakers[0], unknown_fields=b"more")
    model = replace(pair, speakers=(newer, pair.speakers[1]), unknown_sections=(b"NEXT\4\0\0\0data",))
    native, twin, fields = NativeRoster(model), TwinRoster(model), pair.speakers[1].section[8:-4]
    old = b"SPKR" + len(fields).to_bytes(4, "little") + fields
    assert lib.locutor_roster_put(native.roster, old, len(old), b"old", lib.LOCUTOR_FORCE) == lib.LOCUTOR_OK
    assert lib.locutor_roster_rename(native.roster, b"alice", b"Alicia") == lib.LOCUTOR_OK
    twin.put(pair.speakers[1], "old", False, True)
    twin.rename("alice", "Alicia")
    assert saved(native.roster) == twin.model.to_bytes()
    assert twin.model.speakers[0].unknown_fields == b"more"
