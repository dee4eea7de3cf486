"""People who come and go while the proxy runs, and the set-up of the manual."""

import asyncio
import re
import shlex
import signal
import socket
import sys
from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest
import yaml
from hassil import Intents, recognize
from wyoming.client import AsyncTcpClient
from wyoming_peers import LOOPBACK, Upstream, exchange, in_event_loop, proxy, request, say, send

from locutor.cli.main import main
from locutor.device import Recognizer
from locutor.proxy.transcripts import holds, name_to_enrol, with_speaker

MANUAL = (Path(__file__).parents[2] / "docs/home-assistant.md").read_text("utf-8")
PHRASE = "learn my voice as"


@in_event_loop
async def test_it_follows_the_file_and_outlives_a_damaged_one(model, recordings):
    log, bob = [], recordings["bob"][8]
    async with Upstream() as upstream, proxy(model, upstream.port, log) as port:
        assert await say(port, bob) == "bob says: Hello."
        assert main(["rename", str(model), "bob", "Zoë"]) == 0
        assert await say(port, bob) == "Zoë says: Hello."
        model.write_bytes(model.read_bytes()[:-9])
        assert [await say(port, bob), await say(port, bob)] == ["Zoë says: Hello."] * 2
    assert len(log) == 1
    assert "home.lct" in log[0]


@in_event_loop
async def test_a_refused_enrolment_says_why_and_changes_nothing(model, recordings):
    before, alice = model.read_bytes(), np.concatenate(recordings["alice"][6:])
    async with Upstream() as upstream, proxy(model, upstream.port, enroll_phrase=PHRASE) as port:
        short = await say(port, alice[:16000], "Learn my voice as Carol.")
        misheard = await say(port, alice, "Learn my voice as Ellis. Today...")
    assert re.match(r"Locutor reports: Carol: too little speech .* needs 3 seconds$", short)
    assert misheard == "Locutor reports: this sounds like alice, so nobody was enrolled as Ellis"
    assert model.read_bytes() == before


@in_event_loop
async def test_it_never_learns_unasked(model, recordings):
    before = model.read_bytes()
    async with Upstream() as upstream, proxy(model, upstream.port) as port:
        assert await say(port, recordings["alice"][8], f"{PHRASE} alice") == f"alice says: {PHRASE} alice"
    assert model.read_bytes() == before


@pytest.mark.parametrize(
    ("text", "phrase", "name"),
    [
        (" Learn my voice, as Carol. It is raining.", PHRASE, "Carol"),
        ("learn my voice as mary ann it is raining", PHRASE, "Mary-Ann"),
        ("learn my voice as maryam it is raining", PHRASE, "maryam"),
        ("Learn my voice as O\u2019Neil, please", PHRASE, "O'Neil"),
        ("Learn my voice as.", PHRASE, None),
        ("Learn my voice assistant", PHRASE, None),
        ("Do not learn my voice as Carol", PHRASE, None),
        ("¡Aprende mi voz como Jose\u0301! Hoy...", "aprende mi voz como", "José"),
        ("记住我的声音李明今天下雨", "记住我的声音", "李明"),
    ],
)
def test_the_name_follows_the_phrase(text, phrase, name):
    assert name_to_enrol(text, phrase, ["Mary", "Mary-Ann", "李明", "?"]) == name


def test_a_phrase_is_whole_words_and_no_pattern():
    assert holds("So, WHO am... I?", ["who am I"])
    assert holds("播放我的音乐吧", ["我的音乐"])
    assert not holds("Play dummy music, or my musical.", ["my music", "m(y"])


def triggered(text):
    """The manual's automation that a text sets off, and its slots, as Home Assistant's default agent finds them."""
    automations = yaml.safe_load(dedent(re.search(r"```yaml\n(.*?) *```", MANUAL, re.S)[1]))
    intents = {each["alias"]: {"data": [{"sentences": [each["triggers"][0]["command"]]}]} for each in automations}
    lists = {name: {"wildcard": True} for name in ("speaker", "outcome")}
    found = recognize(text, Intents.from_dict({"language": "en", "intents": intents, "lists": lists}))
    return found.intent.name, {name: slot.value.strip() for name, slot in found.entities.items()}


def test_a_guest_cannot_dictate_a_name():
    assert triggered(with_speaker("Alice says: play my music", None))[1]["speaker"] != "Alice"


@in_event_loop
async def test_the_manuals_set_up_enrols_and_names_people(tmp_path, recordings):
    command = re.search(r"```sh\n *(.*?)```", MANUAL, re.S)[1].replace("\\\n", "")
    async with Upstream() as upstream:
        words = shlex.split(command.replace(":10300", ":0").replace(":10301", f":{upstream.port}"))
        pipes = dict.fromkeys(["stdout", "stderr"], asyncio.subprocess.PIPE)
        process = await asyncio.create_subprocess_exec(
            Path(sys.executable).with_name(words[0]), *words[1:], "--guest-rate", "100%", cwd=tmp_path, **pipes
        )
        try:
            port = int(re.match(rb"listening on tcp://127.0.0.1:(\d+)", await process.stdout.readline())[1])
            for turn in range(2):
                speech = np.concatenate(recordings["alice"][4 * turn :][:4])
                report = await say(port, speech, "Learn my voice as Alice. Today I got up at seven.")
                assert triggered(report)[0] == "Read out how an enrolment went"
                assert "Alice now has" in report
            clip = recordings["alice"][8]
            assert triggered(await say(port, clip, " Who am I?")) == ("Say who is speaking", {"speaker": "Alice"})
            assert triggered(await say(port, clip, "play my music"))[0] == "Play the speaker's music"
            assert await say(port, clip, "Turn on the lights.") == "Turn on the lights."

            async with AsyncTcpClient(LOOPBACK, port) as client:  # Ctrl-C does not wait for a request.
                await send(client, request(clip)[:5])
                await exchange(port, request(b"", text=""))
                process.send_signal(signal.SIGINT)
                assert await process.wait() == 130
        finally:
            if process.returncode is None:
                process.kill()
            _, errors = await process.communicate()
    assert all(line.startswith(b"locutor: Locutor reports") for line in errors.splitlines())
    saved = Recognizer.open(tmp_path / "home.lct")
    assert (saved.speakers, saved.guest_rate) == (("Alice",), Recognizer.new("phone").guest_rate)


def test_a_bad_start_is_explained(model, capsys):
    with socket.create_server((LOOPBACK, 0)) as taken:
        uri = f"tcp://{LOOPBACK}:{taken.getsockname()[1]}"
        for path, cause in (model, f"cannot listen on {uri}: Address already in use"), ("nowhere.lct", "nowhere.lct"):
            assert main(["serve", str(path), "--uri", uri, "--upstream", uri]) == 1
            assert cause in capsys.readouterr().err
    with pytest.raises(SystemExit):
        main(["serve", str(model), "--upstream", "whisper:10301"])
    assert "tcp://HOST:PORT" in capsys.readouterr().err
