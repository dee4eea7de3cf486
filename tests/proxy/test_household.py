"""People who come and go while the proxy runs, and what they teach it."""

import asyncio
import math
import re
import weakref

import numpy as np
import pytest
from wyoming.client import AsyncTcpClient
from wyoming_peers import LOOPBACK, Upstream, in_event_loop, proxy, request, say, send

from locutor.cli.main import main
from locutor.device import LocutorError, Recognizer
from locutor.proxy import learning
from locutor.proxy.home import Home

PHRASES = {"enroll_phrase": "learn my voice as", "correct_phrase": "that was me", "undo_phrase": "forget that voice"}


def voices(model):
    home = Recognizer.open(model)
    return {name: home.export_speaker(name) for name in home.speakers}


@in_event_loop
async def test_it_follows_the_file_and_outlives_a_damaged_one(model, recordings):
    log, bob = [], recordings["bob"][8]
    async with Upstream() as upstream, proxy(model, upstream.port, log) as port:
        assert await say(port, bob) == "bob says: Hello."
        assert main(["rename", str(model), "bob", "Zoë"]) == 0
        assert await say(port, bob) == "Zoë says: Hello."
        model.write_bytes(model.read_bytes()[:-9])
        assert [await say(port, bob), await say(port, bob)] == ["Zoë says: Hello."] * 2
    assert sum("home.lct" in line for line in log) == 1


@in_event_loop
async def test_a_refused_enrolment_says_why_and_changes_nothing(model, recordings):
    before, alice = model.read_bytes(), np.concatenate(recordings["alice"][6:])
    async with Upstream() as upstream, proxy(model, upstream.port, **PHRASES) as port:
        short = await say(port, alice[:5000], "Learn my voice as Carol.")
        misheard = await say(port, alice, "Learn my voice as Ellis. Today...")
        nameless = await say(port, alice, "Learn my voice as...")
    assert re.match(r"Locutor reports: Carol: too little speech .* needs [\d.]+ seconds", short)
    assert misheard == "Locutor reports: this sounds like alice, so nobody was enrolled as Ellis"
    assert nameless.startswith("Locutor reports: no name was heard")
    assert model.read_bytes() == before


@pytest.mark.parametrize("option", PHRASES)
@in_event_loop
async def test_it_never_learns_unasked(model, recordings, option):
    before, others = model.read_bytes(), PHRASES | {option: None}
    async with Upstream() as upstream, proxy(model, upstream.port, **others) as port:
        for text in "Hello.", f"{PHRASES[option]} alice":
            assert await say(port, recordings["alice"][8], text) == f"alice says: {text}"
    assert model.read_bytes() == before


@in_event_loop
async def test_it_never_guesses_between_two_requests(model, recordings):
    """Both are Alice's, so that no check of the voice can be what refuses."""
    before, (*_, first, second) = model.read_bytes(), recordings["alice"]
    async with Upstream() as upstream, proxy(model, upstream.port, **PHRASES) as port:
        assert "there is no request" in await say(port, b"", "That was me, Alice.")
        await say(port, first)
        for _ in range(2):
            await say(port, second)
            assert "more than one request" in await say(port, b"", "That was me, Alice.")
    assert model.read_bytes() == before


@in_event_loop
async def test_a_claim_cannot_mean_a_request_that_came_after_it(model, recordings):
    *start, stop = request(b"", text="That was me, Alice.")
    async with (
        Upstream() as upstream,
        proxy(model, upstream.port, **PHRASES) as port,
        AsyncTcpClient(LOOPBACK, port) as claimant,
    ):
        await send(claimant, start)
        assert [await upstream.events.get() for _ in start] == start
        await say(port, recordings["alice"][8])
        await claimant.write_event(stop)
        assert "cannot tell which" in (await claimant.read_event()).data["text"]


@in_event_loop
async def test_a_request_is_claimed_once_and_by_a_known_name(model, recordings):
    async with Upstream() as upstream, proxy(model, upstream.port, **PHRASES) as port:
        for clip in recordings["alice"][7:9]:
            await say(port, clip)
            assert "nobody called Ellis" in await say(port, b"", "That was me, Ellis.")
            assert "no name was heard" in await say(port, b"", "That was me.")
            assert "learnt that the last request was alice's" in await say(port, b"", "That was me, Alice.")
            assert "there is no request" in await say(port, b"", "That was me, Bob.")


@in_event_loop
async def test_audio_and_lessons_are_soon_forgotten(model, recordings, monkeypatch):
    monkeypatch.setattr(learning, "CLAIM_SECONDS", 0.01)
    monkeypatch.setattr(learning, "UNDO_SECONDS", 0.01)
    lessons = learning.Learning(Home(model, None, None, print))
    lessons.enroll("alice", recordings["alice"][7])
    lessons.remember(clip := recordings["alice"][8].copy())
    clip = weakref.ref(clip)
    while clip() is not None:
        await asyncio.sleep(0.01)
    with pytest.raises(LocutorError, match="there is no request"):
        lessons.correct("alice", began=math.inf)
    with pytest.raises(LocutorError, match="there is nothing"):
        lessons.undo("")


@in_event_loop
async def test_undo_takes_back_only_what_was_meant(model, recordings):
    before = voices(model)
    async with Upstream() as upstream, proxy(model, upstream.port, **PHRASES) as port:
        assert "there is nothing" in await say(port, b"", "Forget that voice, Alice.")
        for name in before:
            assert "now has" in await say(port, recordings[name][7], f"Learn my voice as {name}.")
        taught = voices(model)
        assert "more than one person" in await say(port, b"", "Forget that voice.")
        assert "took back" in await say(port, b"", "Forget that voice, Alice.")
        assert voices(model) == {"alice": before["alice"], "bob": taught["bob"]} != taught

        elsewhere = Recognizer.open(model)
        elsewhere.enroll("bob", recordings["bob"][8])
        elsewhere.save()
        assert "bob has been changed elsewhere" in await say(port, b"", "Forget that voice.")
        assert voices(model)["bob"] == elsewhere.export_speaker("bob")


@in_event_loop
async def test_the_log_has_each_decision_and_no_words(model, recordings):
    log, alice = [], recordings["alice"][8]
    async with Upstream() as upstream, proxy(model, upstream.port, log, drop_unknown=True) as port:
        assert [await say(port, alice), await say(port, bytes(32000))] == ["alice says: Hello.", ""]
    heard = Recognizer.open(model).identify(alice)
    scores = "alice {alice:+.1f}, bob {bob:+.1f}".format(**heard.scores)
    assert log == [
        f"{len(alice) / 16000:.1f} s: match, confidence {heard.confidence:.2f}, {scores}",
        "1.0 s: no_speech, confidence 0.00; dropped",
    ]
