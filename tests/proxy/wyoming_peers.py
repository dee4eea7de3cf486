"""The `wyoming` library's own server and client, on either side of a proxy."""

import asyncio
from contextlib import asynccontextmanager
from functools import partial, wraps

from wyoming.asr import Transcribe, Transcript, TranscriptChunk
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.client import AsyncTcpClient
from wyoming.info import AsrModel, AsrProgram, Attribution, Info, TtsProgram
from wyoming.server import AsyncEventHandler, AsyncTcpServer

from locutor.proxy.home import Home
from locutor.proxy.server import serving
from locutor.proxy.settings import Address, Settings

LOOPBACK = "127.0.0.1"
PATIENCE = 60  # Only so that a fault cannot hang the suite.
ARTIFACT = Attribution("", ""), True, None, None
INFO = Info(
    asr=[AsrProgram("whisper", *ARTIFACT, [AsrModel("small", *ARTIFACT, ["en"])])],
    tts=[TtsProgram("piper", *ARTIFACT, [])],
)


def in_event_loop(test):
    """An exception that no task handles fails the test."""

    async def watched(**fixtures):
        unhandled = []
        asyncio.get_running_loop().set_exception_handler(lambda _, context: unhandled.append(context))
        await asyncio.wait_for(test(**fixtures), PATIENCE)
        assert unhandled == []

    return wraps(test)(lambda **fixtures: asyncio.run(watched(**fixtures)))


class Transcriber(AsyncEventHandler):
    """Takes what to answer, and how, from the request's context."""

    def __init__(self, events, *streams):
        super().__init__(*streams)
        self.events, self.script = events, {}

    async def handle_event(self, event):
        self.events.put_nowait(event)
        if event.type == "describe":
            await self.write_event(INFO.event())
        if event.type == "transcribe":
            self.script = event.data["context"]
        if event.type == self.script.get("at", "audio-stop") and "text" in self.script:
            if "partial" in self.script:
                await self.write_event(TranscriptChunk(self.script["partial"]).event())
            await self.write_event(Transcript(self.script["text"], {"kept": 1}, "en").event())
        return event.type != self.script.get("close_at", "audio-stop")

    async def disconnect(self):
        self.events.put_nowait(None)


class Upstream(AsyncTcpServer):
    def __init__(self):
        super().__init__(LOOPBACK, 0)
        self.events = asyncio.Queue()

    async def __aenter__(self):
        await self.start(partial(Transcriber, self.events))
        self.port = self._server.sockets[0].getsockname()[1]
        return self

    async def __aexit__(self, *_):
        await self.stop()


@asynccontextmanager
async def proxy(model, upstream_port, log=None, max_seconds=60, timeout=PATIENCE, **options):
    """Gives the port."""
    log = ([] if log is None else log).append
    settings = Settings(Address(LOOPBACK, upstream_port), max_seconds, timeout, log, **options)
    async with serving(Address(LOOPBACK, 0), Home(model, None, None, log), settings) as at:
        yield at.port


def request(audio, form=(16000, 2, 1), chunk_bytes=3200, **script):
    """The events that Home Assistant sends."""
    audio = bytes(audio)
    chunks = [AudioChunk(*form, audio[at : at + chunk_bytes]) for at in range(0, len(audio), chunk_bytes)]
    return [each.event() for each in (Transcribe(context=script), AudioStart(*form), *chunks, AudioStop())]


async def send(client, events):
    for event in events:
        await client.write_event(event)


async def exchange(port, events):
    async with AsyncTcpClient(LOOPBACK, port) as client:
        await send(client, events)
        return await client.read_event()


async def say(port, audio, text="Hello.", **options):
    return (await exchange(port, request(audio, text=text, **options))).data["text"]
