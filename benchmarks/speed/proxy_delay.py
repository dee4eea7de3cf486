"""The time from the end of speech to the transcript, through `locutor serve` and without it.

Clients speak in real time, in Home Assistant's chunks of 10 ms. The upstream answers at once, so it hides nothing.
"""

import asyncio
import re
import sys
import tempfile
import time
from importlib.resources import files
from pathlib import Path

import numpy as np
import soxr
from wyoming.asr import Transcribe, Transcript
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.client import AsyncTcpClient
from wyoming.server import AsyncEventHandler, AsyncTcpServer

from benchmarks.common.tables import Table
from locutor.audio import RATE, load
from locutor.audio.folders import find_paths
from locutor.device import Recognizer

LOOPBACK, SECONDS, CHUNK_SECONDS = "127.0.0.1", 3, 0.01


class InstantTranscriber(AsyncEventHandler):
    async def handle_event(self, event):
        if stopped := AudioStop.is_type(event.type):
            await self.write_event(Transcript("Play my music.").event())
        return not stopped


async def speak(port, clip, rate, start):
    """The milliseconds that it waits for its transcript."""
    await asyncio.sleep(start - time.monotonic())
    async with AsyncTcpClient(LOOPBACK, port) as client:
        await client.write_event(Transcribe().event())
        await client.write_event(AudioStart(rate, 2, 1).event())
        for number, chunk in enumerate(np.array_split(clip, round(SECONDS / CHUNK_SECONDS))):
            await asyncio.sleep(start + number * CHUNK_SECONDS - time.monotonic())
            await client.write_event(AudioChunk(rate, 2, 1, chunk.tobytes()).event())
        ended = time.perf_counter()
        await client.write_event(AudioStop().event())
        assert Transcript.is_type((await client.read_event()).type)
        return 1000 * (time.perf_counter() - ended)


async def measure(model, clips, rate, rounds):
    upstream = AsyncTcpServer(LOOPBACK, 0)
    await upstream.start(InstantTranscriber)
    direct = upstream._server.sockets[0].getsockname()[1]
    options = "serve", model, "--uri", f"tcp://{LOOPBACK}:0", "--upstream", f"tcp://{LOOPBACK}:{direct}"
    proxy = await asyncio.create_subprocess_exec(
        sys.executable, "-m", "locutor.cli", *options, stdout=asyncio.subprocess.PIPE, stderr=asyncio.subprocess.DEVNULL
    )
    try:
        proxied = int(re.search(rb":(\d+),", await proxy.stdout.readline())[1])
        random, rows = np.random.default_rng(0), []
        for label, spread in ("Within a second", 1), ("At the same instant", 0):
            waits = {direct: [], proxied: []}
            for port in [direct, proxied] * rounds:
                starts = time.monotonic() + random.uniform(0, spread, len(clips))
                waits[port] += await asyncio.gather(*map(lambda c, s, p=port: speak(p, c, rate, s), clips, starts))
            added = np.percentile(waits[proxied], [50, 95]) - np.percentile(waits[direct], [50, 95])
            rows.append([label, *(f"{milliseconds:.1f} ms" for milliseconds in added)])
        return rows
    finally:
        proxy.terminate()
        await proxy.wait()
        await upstream.stop()


def add_arguments(parser):
    parser.add_argument("--base", default="phone")
    parser.add_argument("--rate", type=int, default=RATE)
    parser.add_argument("--rounds", type=int, default=5)


def run(args):
    home, clips = Recognizer.new(args.base), []
    for name, paths in find_paths(files("locutor.cli") / "demo_voices/train").items():
        home.enroll(name, *map(load, paths[1:]), force=True)
        clips.append(soxr.resample(np.resize(load(paths[0]), SECONDS * RATE), RATE, args.rate))
    with tempfile.TemporaryDirectory() as folder:
        home.save(model := Path(folder) / "home.lct")
        rows = asyncio.run(measure(model, clips, args.rate, args.rounds))
    yield Table("proxy-delay", ["The clients end", "Added, median", "Added, 95th percentile"], rows)
