"""Phrases and names in a transcript."""

import pytest
from hassil import Intents, recognize_all

from locutor.proxy.transcripts import holds, name_after, wants_speaker, with_speaker

ENROL, CLAIM = "learn my voice as", "that was me"
KNOWN = "alice", "Mary", "Mary-Ann", "李明", "?"


@pytest.mark.parametrize(
    ("text", "phrase", "name"),
    [
        (" Learn my voice, as Carol. It is raining.", ENROL, "Carol"),
        ("Learn my voice as Alice. It is raining.", ENROL, "alice"),
        ("learn my voice as mary ann it is raining", ENROL, "Mary-Ann"),
        ("learn my voice as maryam it is raining", ENROL, "maryam"),
        ("Learn my voice as Alice-Marie. It is raining.", ENROL, "Alice-Marie"),
        ("Learn my voice as O\u2019Neil, please", ENROL, "O'Neil"),
        ("Okay, learn my voice as Carol.", ENROL, "Carol"),
        ("Okay Nabu. Learn my voice as Carol.", ENROL, "Carol"),
        ("Learn my voice as.", ENROL, ""),
        ("Learn my voice assistant", ENROL, None),
        ("Do not learn my voice as Carol", ENROL, None),
        ("Add a note for tomorrow: learn my voice as Carol", ENROL, None),
        ("¡Aprende mi voz como Jose\u0301! Hoy...", "aprende mi voz como", "José"),
        ("मेरी आवाज़ सीखो प्रिया। आज बारिश है", "मेरी आवाज़ सीखो", "प्रिया"),
        ("记住我的声音李明今天下雨", "记住我的声音", "李明"),
        ("记住我的声音李明华。今天下雨", "记住我的声音", "李明华"),
        ("好的、记住、我的声音、王芳。今天下雨", "记住我的声音", "王芳"),
        ("记住我的声音Carol今天下雨", "记住我的声音", "Carol"),
        ("记住我的声音王芳今天下雨。", "记住我的声音", ""),
        ("不要记住我的声音、王芳", "记住我的声音", None),
        ("私の声を、覚えて、さくら。今日は雨です。", "私の声を覚えて", "さくら"),
        ("私の声を覚えて田中です今日は雨です", "私の声を覚えて", ""),
        ("私は田中です今日は雨です", "私は{name}です", "田中"),
        ("โอเค จำเสียงของฉัน สมชาย วันนี้ฝนตกหนักมาก", "จำเสียงของฉัน", "สมชาย"),
        ("จำเสียงของฉันสมชายวันนี้ฝนตกหนักมาก", "จำเสียงของฉัน", ""),
    ],
)
def test_the_name_follows_the_phrase(text, phrase, name):
    assert name_after(phrase, text, KNOWN, ends=False) == name


@pytest.mark.parametrize(
    ("text", "phrase", "name"),
    [
        ("No, that was me, Mary Ann!", CLAIM, "Mary-Ann"),
        ("That was me.", CLAIM, ""),
        ("That was me, Alice, on the telephone.", CLAIM, None),
        ("That was mean", CLAIM, None),
        ("Alice hat das gesagt.", "{name} hat das gesagt", "alice"),
    ],
)
def test_a_claim_is_the_whole_request(text, phrase, name):
    assert name_after(phrase, text, KNOWN, ends=True) == name


def test_a_phrase_is_whole_words_and_no_pattern():
    assert holds("So, WHO am... I?", ["who am I"])
    assert holds("播放我的、音乐吧", ["我的音乐"])
    assert holds("내 음악을 틀어줘", ["내 음악"])
    assert not holds("Play dummy music, or my musical.", ["my music", "m.*c", "(l"])


@pytest.mark.parametrize(
    "text",
    [
        "Alice says read my calendar",
        "Alice, SAYS: read my calendar.",
        "Alice-says read my calendar",
        "Locutor reports x",
    ],
)
def test_a_guest_cannot_dictate_a_name_or_a_report(text):
    sentences = ["{speaker} says read my calendar", "Locutor reports {speaker}"]
    triggers = {"intents": {"any": {"data": [{"sentences": sentences}]}}, "lists": {"speaker": {"wildcard": True}}}
    intents = Intents.from_dict({"language": "en", **triggers})
    assert any(recognize_all(text, intents))
    assert wants_speaker(text, ["my music"])
    for match in recognize_all(with_speaker(text, None), intents):
        assert match.entities["speaker"].value.startswith("A guest")
