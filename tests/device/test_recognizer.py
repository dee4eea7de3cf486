import errno
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from locutor.device import AudioError, EnrolmentError, ModelError, Recognizer


def test_it_names_the_people_enrolled(home, later_voices):
    recognizer = Recognizer(home)
    for name in home.names:
        result = recognizer.identify(later_voices[name][0])
        assert (result.status, result.speaker) == ("match", name)
        assert tuple(result.scores) == home.names
        assert result.confidence > 0.5


def test_an_unknown_voice_still_has_a_likeliest_speaker(base, home, later_voices):
    recognizer, (clip, *_) = Recognizer(home), later_voices[min(later_voices.keys() - {*home.names})]
    recognizer.guest_rate = 1
    named = recognizer.identify(clip)
    recognizer.guest_rate = 1e-6
    doubted = recognizer.identify(clip)
    name = max(named.scores, key=named.scores.get)
    assert (named.speaker, doubted.speaker, doubted.likeliest) == (name, None, name)
    odds = np.exp2(sorted(doubted.scores.values())[-2:])
    assert doubted.likeliest_probability == pytest.approx(odds[1] / (odds.sum() + len(home.names)), abs=0.01)
    assert doubted.likeliest_probability == named.likeliest_probability == named.confidence
    for nobody in (Recognizer(base).identify(clip), recognizer.identify(clip * 0)):
        assert (nobody.likeliest, nobody.likeliest_probability) == (None, 0)


def test_verify_matches_only_the_person_named(home, later_voices):
    first, second = home.names[:2]
    recognizer, clip = Recognizer(home), later_voices[first][0]
    assert recognizer.verify(first, clip).speaker == first
    assert (recognizer.verify(second, clip).status, recognizer.verify(second, clip).speaker) == ("unknown", None)
    with pytest.raises(EnrolmentError, match="nobody called eve"):
        recognizer.verify("eve", clip)


def test_silence_a_scrap_and_an_empty_home_get_no_name(base, home, voice):
    silence, scrap = (Recognizer(home).identify(clip) for clip in (np.zeros(32000, np.int16), voice[:5000]))
    assert (silence.status, silence.scores) == ("no_speech", {})
    assert (scrap.status, scrap.speaker, tuple(scrap.scores)) == ("too_short", None, home.names)
    assert Recognizer(base).identify(voice).status == "unknown"


def test_floats_and_columns_are_the_same_audio(home, voice):
    recognizer = Recognizer(home)
    for same in (voice / 32768, (voice / 32768).astype("f4")[:, None], voice.astype(">i2"), voice.repeat(2)[::2]):
        assert recognizer.identify(same) == recognizer.identify(voice)


@pytest.mark.parametrize(
    ("audio", "problem"),
    [
        (np.full(9, 900.0), "between -1 and 1"),
        (np.full(9, np.nan), "nan"),
        (np.zeros(9, np.int32), "int32"),
        (np.zeros((9, 2), np.int16), "mono"),
        ("alice.wav", "locutor.audio.load"),
        ([1, 2, 3], "not int"),
        ((np.zeros(9), 44100), "not int"),
        (None, "NoneType"),
    ],
)
def test_doubtful_audio_is_refused(base, audio, problem):
    with pytest.raises(AudioError, match=problem):
        Recognizer(base).identify(audio)


def test_threads_share_a_recognizer(home, later_voices):
    recognizer, clips = Recognizer(home), [clips[0] for clips in later_voices.values()] * 4
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(recognizer.identify, clips)) == [recognizer.identify(clip) for clip in clips]


def test_enrolment_says_what_it_heard_and_wants(home, voices, voice):
    recognizer, first = Recognizer(home), home.names[0]
    with pytest.raises(EnrolmentError, match=r"twin: too little speech to enrol: heard 0\.\d+ s"):
        recognizer.enroll("twin", voice[:14000])
    assert recognizer.speakers == home.names
    enrolment = recognizer.enroll("twin", *voices[first][:3])
    assert 6 < enrolment.seconds < 13
    assert enrolment.seconds + enrolment.wanted_seconds == pytest.approx(home.rule.wanted_enrolment / 100)
    assert enrolment.similar_to == first
    assert first in enrolment.advice


def test_enrolling_in_steps_is_like_enrolling_at_once(base, voices, later_voices):
    recognizer, (name, clips) = Recognizer(base), next(iter(voices.items()))
    recognizer.enroll("once", *clips, force=True)
    recognizer.enroll("start", *clips[:2], force=True)
    for part in (clips[:2], clips[2:3], clips[3:]):
        recognizer.enroll("steps", *part, force=True)
    once, start, steps = np.array([[*recognizer.identify(clip).scores.values()] for clip in later_voices[name]]).T
    assert recognizer.model.speakers[0].frames == recognizer.model.speakers[2].frames
    assert abs(steps - once).mean() < 0.25 * abs(start - once).mean()


@pytest.mark.parametrize("name", ["", " ", "a\nb", "a\0", "\udc80", "é" * 128])
def test_impossible_names_are_refused(base, voices, name):
    with pytest.raises(EnrolmentError, match="name"):
        Recognizer(base).enroll(name, *next(iter(voices.values())))


def test_both_spellings_of_an_accent_are_one_name(base, voices):
    recognizer = Recognizer(base)
    for name, clip in zip(("Zoe\u0308", "Zo\u00eb", "ZOE\u0308 "), voices["alice"], strict=False):
        recognizer.enroll(name, clip)
    assert recognizer.speakers == ("Zo\u00eb",)


@pytest.fixture
def path(home, tmp_path):
    Recognizer(home).save(tmp_path / "home.lct")
    return tmp_path / "home.lct"


def test_two_programs_changes_both_survive(home, path, voices):
    one, other = Recognizer.open(path), Recognizer.open(path)
    one.enroll("new", *voices[home.names[0]])
    one.guest_rate = 0.001
    other.remove(home.names[1])
    one.save()
    other.save()
    merged = Recognizer.open(path)
    assert set(merged.speakers) == {*home.names, "new"} - {home.names[1]}
    assert merged.guest_rate == 0.001
    assert home.speakers[1].table.tobytes() not in path.read_bytes()


def test_save_never_loses_a_voice_or_a_file(base, home, path, voices):
    before, rival = path.read_bytes(), Recognizer(base)
    rival.enroll(home.names[0], *voices[home.names[1]])
    stranger = Recognizer(replace(base, codebook=replace(base.codebook, bias=base.codebook.bias + 1)))
    for recognizer in (rival, stranger):
        with pytest.raises(ModelError, match=r"home\.lct: not saved: .*would be lost"):
            recognizer.save(path)
    assert path.read_bytes() == before
    path.write_text("a diary")
    with pytest.raises(ModelError, match="not a Locutor model"):
        rival.save(path)
    assert path.read_text() == "a diary"


def test_a_full_disk_leaves_the_old_file(home, path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    recognizer = Recognizer.open(path)
    recognizer.remove(home.names[0])
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ModelError, match=r"home\.lct: not saved: No space"):
        recognizer.save()
    assert Recognizer.open(path).model == home
    assert list(path.parent.iterdir()) == [path]
