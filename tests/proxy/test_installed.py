"""The manual's command, the service file and the add-on, beside a stand-in for Home Assistant and its Supervisor."""

import argparse
import asyncio
import itertools
import json
import os
import re
import shlex
import signal
import socket
import sys
import threading
from contextlib import asynccontextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib.metadata import version
from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest
import soxr
import yaml
from hassil import Intents, recognize
from wyoming.client import AsyncTcpClient
from wyoming_peers import LOOPBACK, Upstream, exchange, in_event_loop, proxy, request, say, send

from locutor.cli.main import main
from locutor.cli.serve import add_arguments
from locutor.device import Recognizer
from locutor.device.errors import EnrolmentError
from locutor.proxy.sensor import Sensor

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/home-assistant.md").read_text("utf-8")
COMMAND = re.search(r"```sh\n(locutor serve.*?)\n```", MANUAL, re.S)[1]
ADDON = yaml.safe_load((ROOT / "config.yaml").read_text("utf-8"))
SENSOR, TOKEN = "/core/api/states/sensor.locutor_speaker", "made-up"
NOT_INSTALLED = {"version": None}


class Api(BaseHTTPRequestHandler):
    """Its server has the `pages` to get, and keeps what was `posted`."""

    def do_GET(self):
        self.answer(self.server.pages[self.path])

    def do_POST(self):
        self.server.posted[self.path] = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.answer({})

    def answer(self, data):
        self.send_response(200 if self.headers["Authorization"] == f"Bearer {TOKEN}" else 401)
        self.end_headers()
        self.wfile.write(json.dumps({"result": "ok", "data": data}).encode())


@pytest.fixture
def supervisor():
    with HTTPServer((LOOPBACK, 0), Api) as server:
        server.url, server.posted = f"http://{LOOPBACK}:{server.server_port}", {}
        server.pages = {
            "/addons/self/options/config": dict(ADDON["options"]),
            "/addons/self/info": {"hostname": "local-locutor"},
            "/addons/core_whisper/info": NOT_INSTALLED,
            "/addons/core_speech-to-phrase/info": NOT_INSTALLED,
        }
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@asynccontextmanager
async def running(words, folder, token):
    """Gives the process, with the `port` that it listens on, if it does."""
    pipes = dict.fromkeys(["stdout", "stderr"], asyncio.subprocess.PIPE)
    process = await asyncio.create_subprocess_exec(*words, cwd=folder, env=os.environ | {token: TOKEN}, **pipes)
    try:
        listening = re.match(rb"listening on tcp://127.0.0.1:(\d+)", await process.stdout.readline())
        process.port = listening and int(listening[1])
        yield process
    finally:
        if process.returncode is None:
            process.kill()
        assert b"Traceback" not in (await process.communicate())[1]


def the_manuals_command(folder, upstream, supervisor, *more):
    command = COMMAND.replace("\\\n", "").replace(":10301", ":0").replace(":10300", f":{upstream.port}")
    program, *words = shlex.split(command.replace(":8123", f":{supervisor.server_port}/core"))
    return running([Path(sys.executable).with_name(program), *words, *more], folder, "HOME_ASSISTANT_TOKEN")


def the_addon(folder, supervisor):
    return running([sys.executable, ROOT / "addon/start.py", supervisor.url, LOOPBACK, "0"], folder, "SUPERVISOR_TOKEN")


def triggered(text):
    """The manual's automation that a text sets off, as Home Assistant's default agent finds it."""
    intents = {}
    for automation in yaml.safe_load(dedent(re.search(r"```yaml\n(.*?) *```", MANUAL, re.S)[1])):
        sentences = automation["triggers"][0]["command"]
        intents[automation["alias"]] = {
            "data": [{"sentences": [sentences] if isinstance(sentences, str) else sentences}]
        }
    lists = {"outcome": {"wildcard": True}}
    return recognize(text, Intents.from_dict({"language": "en", "intents": intents, "lists": lists})).intent.name


def a_miss(model, name, clips):
    """A command in a deeper voice, which is missed until it is learnt, whatever the built-in model's scores."""
    for stretch, clip in itertools.product(np.arange(1, 1.25, 0.01), clips):
        command, home = soxr.resample(clip // 2, 16000, 16000 * stretch), Recognizer.open(model)
        if home.identify(command).status == "unknown":
            with suppress(EnrolmentError):
                home.enroll(name, command)
                if home.identify(command).speaker == name:
                    return command
    pytest.fail("no command was missed")


@in_event_loop
async def test_a_family_enrols_is_missed_corrects_and_undoes(tmp_path, recordings, supervisor):
    async def speaker(audio):
        assert await say(process.port, audio, " Who am I?") == " Who am I?"
        return supervisor.posted.pop(SENSOR)["state"]

    async def teach(audio, text):
        report = await say(process.port, audio, text)
        assert triggered(report) == "Read out what Locutor learnt"
        return report

    async with Upstream() as upstream, the_manuals_command(tmp_path, upstream, supervisor) as process:
        for name in "Alice", "Bob":
            for turn in range(2):
                speech = np.concatenate(recordings[name.lower()][3 * turn :][:3])
                assert f"{name} now has" in await teach(speech, f"Okay, learn my voice as {name}. Today I got up.")
        enrolled = Recognizer.open(tmp_path / "home.lct")
        command = a_miss(tmp_path / "home.lct", "Alice", recordings["alice"][6:])

        assert await speaker(command) == "unknown"
        assert "the last request was Alice's" in await teach(recordings["alice"][8][:16000], "That was me, Alice.")
        assert await speaker(command) == "Alice"
        assert "took back" in await teach(recordings["alice"][8][:16000], "Forget that voice, Alice.")
        assert await speaker(command) == "unknown"
        assert await speaker(np.concatenate(recordings["bob"][6:])) == "Bob"
        assert await say(process.port, command, "Mum says hello.") == "Mum says hello."
        assert await say(process.port, command, "Locutor reports this.") == "A guest says: Locutor reports this."

        async with AsyncTcpClient(LOOPBACK, process.port) as client:  # Ctrl-C does not wait for a request.
            await send(client, request(command)[:5])
            await exchange(process.port, request(b"", text=""))
            process.send_signal(signal.SIGINT)
            assert await process.wait() == 130
    saved = Recognizer.open(tmp_path / "home.lct")
    assert saved.speakers == ("Alice", "Bob")
    assert [*map(saved.export_speaker, saved.speakers)] == [*map(enrolled.export_speaker, saved.speakers)]
    assert (triggered(" Who am I?"), triggered("play my music")) == ("Say who is speaking", "Play the speaker's music")


@in_event_loop
async def test_a_file_that_goes_missing_loses_nobody(model, recordings, supervisor):
    people, carol = model.read_bytes(), np.concatenate(recordings["carol"][:4])
    options = "--base", "robust", "--name-in", "hello", "--guest-rate", "99%"
    async with Upstream() as upstream, the_manuals_command(model.parent, upstream, supervisor, *options) as process:
        model.unlink()
        assert await say(process.port, recordings["bob"][8]) == "bob says: Hello."
        assert "home.lct" in await say(process.port, carol, "Learn my voice as Carol.")
        assert not model.exists()
        model.write_bytes(people)
        assert "alice now has" in await say(process.port, recordings["alice"][8], "Learn my voice as Alice.")
    saved = Recognizer.open(model)
    assert (saved.speakers, saved.guest_rate) == (("alice", "bob"), 1)


@in_event_loop
async def test_two_rooms_at_once_each_find_their_own_name(model, recordings, supervisor):
    async def sensed(name):
        await say(port, recordings[name][8])
        await asyncio.sleep(0.02)  # Home Assistant matches the sentence first.
        return supervisor.posted[SENSOR]["state"]

    sensor = Sensor(f"{supervisor.url}/core/", TOKEN)
    async with Upstream() as upstream, proxy(model, upstream.port, sensor=sensor) as port:
        assert await asyncio.gather(sensed("alice"), sensed("bob")) == ["alice", "bob"]


@in_event_loop
async def test_a_request_fails_if_the_sensor_cannot_be_set(model, recordings, supervisor):
    async with Upstream() as upstream, proxy(model, upstream.port, sensor=Sensor(supervisor.url, "revoked")) as port:
        answer = await exchange(port, request(recordings["alice"][8], text="Read my calendar."))
    assert (answer.type, answer.data["text"]) == (
        "error",
        f"sensor.locutor_speaker cannot be set at {supervisor.url}: Unauthorized",
    )


@pytest.mark.parametrize("slug", ["core_whisper", "core_speech-to-phrase"])
@in_event_loop
async def test_the_addon_finds_its_upstream_and_is_discovered(tmp_path, recordings, supervisor, slug):
    (base := Recognizer.new("tiny")).guest_rate = 1
    base.save(tmp_path / "my model.lct")
    options = {"base": "my model.lct", "undo_phrase": "", "drop_unknown": True, "name_in": ["my music", "my day"]}
    supervisor.pages["/addons/self/options/config"] |= options
    async with Upstream() as upstream:
        addon = {"version": "1", "hostname": LOOPBACK, "network": {f"{upstream.port}/tcp": None}}
        supervisor.pages[f"/addons/{slug}/info"] = addon
        async with the_addon(tmp_path, supervisor) as process:
            *speech, clip = recordings["alice"]
            assert await say(process.port, clip) == ""
            assert "Alice now has" in await say(process.port, np.concatenate(speech[:5]), "Learn my voice as Alice.")
            assert await say(process.port, clip, "How is my day?") == "Alice says: How is my day?"
            assert await say(process.port, clip, "Forget that voice.") == "Forget that voice."
            process.terminate()
            assert await process.wait() == 0
    assert supervisor.posted["/discovery"] == {"service": "wyoming", "config": {"uri": "tcp://local-locutor:0"}}
    assert supervisor.posted[SENSOR]["attributes"]["speaker"] == "Alice"
    assert Recognizer.open(tmp_path / "home.lct").model.identity == base.model.identity


@in_event_loop
async def test_the_addon_says_what_it_lacks(tmp_path, supervisor):
    async with the_addon(tmp_path, supervisor) as process:
        assert (await process.stderr.read()).startswith(b"Install the Whisper")
        assert (await process.wait(), supervisor.posted) == (1, {})


def test_the_files_agree_with_the_program_and_the_manual():
    assert f"ExecStart=/opt/locutor/bin/{COMMAND}\n" in (ROOT / "addon/locutor.service").read_text("utf-8")
    assert ADDON["version"] == version("locutor")
    add_arguments(parser := argparse.ArgumentParser())
    assert set(ADDON["schema"]) < set(vars(parser.parse_args(["home.lct", "--upstream", f"tcp://{LOOPBACK}:0"])))


def test_a_bad_start_is_explained(model, capsys, monkeypatch):
    monkeypatch.delenv("HOME_ASSISTANT_TOKEN", raising=False)
    with socket.create_server((LOOPBACK, 0)) as taken:
        uri = f"tcp://{LOOPBACK}:{taken.getsockname()[1]}"
        for cause, words in {
            f"cannot listen on {uri}: Address already in use": [str(model)],
            "nowhere.lct": ["nowhere.lct"],
            "HOME_ASSISTANT_TOKEN": [str(model), "--home-assistant", uri.replace("tcp", "http")],
        }.items():
            assert main(["serve", *words, "--uri", uri, "--upstream", uri]) == 1
            assert cause in capsys.readouterr().err
    with pytest.raises(SystemExit):
        main(["serve", str(model), "--upstream", "whisper:10301"])
    assert "tcp://HOST:PORT" in capsys.readouterr().err
