"""What passes through the proxy, and what a failing client or upstream does to it."""

import asyncio
import json
import socket
import threading

import numpy as np
import pytest
import soxr
from wyoming.audio import AudioChunk
from wyoming.client import AsyncTcpClient
from wyoming.event import Event, async_read_event
from wyoming.info import Describe, Info, SelectProgram
from wyoming_peers import INFO, LOOPBACK, Upstream, exchange, in_event_loop, proxy, request, say, send

from locutor.device import Recognizer


@pytest.fixture
def alice(recordings):
    return recordings["alice"][8]


@in_event_loop
async def test_audio_passes_unchanged_as_it_arrives_and_gets_identifys_answer(model, alice):
    async with Upstream() as upstream, proxy(model, upstream.port) as port, AsyncTcpClient(LOOPBACK, port) as client:
        for event in request(alice, text=" Play my music."):
            await client.write_event(event)
            assert await upstream.events.get() == event
        answer = await client.read_event()
    confidence = Recognizer.open(model).identify(alice).confidence
    context = {"kept": 1, "speaker": "alice", "speaker_status": "match", "speaker_confidence": confidence}
    assert answer.data == {"text": "alice says: Play my music.", "language": "en", "context": context}
    assert list(model.parent.iterdir()) == [model]


@in_event_loop
async def test_it_offers_the_upstreams_speech_to_text_under_a_name_of_its_own(model):
    async with Upstream() as upstream, proxy(model, upstream.port) as port:
        info = Info.from_event(
            await exchange(port, [SelectProgram("whisper with Locutor").event(), Describe().event()])
        )
        assert (await upstream.events.get()).data == {"name": "whisper"}
    assert (info.asr[0].name, info.asr[0].models, info.tts) == ("whisper with Locutor", INFO.asr[0].models, [])


def in_format(samples, rate, width, channels):
    words = np.int32(soxr.resample(samples / 2, 16000, rate) * 2**16).repeat(channels)
    return (words.view(np.uint8).reshape(-1, 4)[:, -width:] ^ (128 if width == 1 else 0)).tobytes()


@in_event_loop
async def test_satellites_of_any_format_speak_at_once(model, recordings):
    forms = [(16000, 2, 1), (48000, 2, 2), (44100, 3, 1), (22050, 4, 1), (192000, 2, 1), (16000, 2, 6), (32000, 1, 1)]
    turns = [(name, form) for form in forms for name in ("alice", "bob")]
    async with Upstream() as upstream, proxy(model, upstream.port) as port:
        texts = await asyncio.gather(  # The chunks split samples.
            *(say(port, in_format(recordings[name][8], *form), form=form, chunk_bytes=20011) for name, form in turns)
        )
    assert texts == [f"{name} says: Hello." for name, _ in turns]


@in_event_loop
async def test_requests_on_one_connection_keep_their_own_speakers(model, recordings):
    async with Upstream() as upstream, proxy(model, upstream.port) as port, AsyncTcpClient(LOOPBACK, port) as client:
        for audio in recordings["alice"][8], recordings["bob"][8], b"":
            await send(client, request(audio, text="Hi", close_at=None))
        texts = [(await client.read_event()).data["text"] for _ in range(3)]
    assert texts == ["alice says: Hi", "bob says: Hi", "A guest says: Hi"]


@in_event_loop
async def test_an_upstream_may_end_the_speech_itself(model, alice):
    events = request(alice, text="Hi", at="pause", close_at="pause")
    async with Upstream() as upstream, proxy(model, upstream.port) as port:
        assert (await exchange(port, [*events[:-1], Event("pause")])).data["text"] == "alice says: Hi"


@in_event_loop
async def test_an_empty_transcript_stays_empty(model, alice):
    async with Upstream() as upstream, proxy(model, upstream.port) as port:
        assert await say(port, alice, " ") == " "


@in_event_loop
async def test_a_client_that_has_finished_sending_still_gets_its_answer(model):
    async with Upstream() as upstream, proxy(model, upstream.port) as port:
        reader, writer = await asyncio.open_connection(LOOPBACK, port)
        writer.write(b'{"type": "describe"}\n')
        writer.write_eof()
        assert b"whisper with Locutor" in await reader.read()
        writer.close()


@in_event_loop
async def test_a_dead_upstream_is_an_error_until_it_is_back(model, alice):
    log, upstream = [], Upstream()
    with socket.socket() as reserved:  # Bound but not listening, so the port stays ours.
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind((LOOPBACK, 0))
        upstream.port = reserved.getsockname()[1]
        async with proxy(model, upstream.port, log) as port:
            answer = await exchange(port, request(alice))
            assert (answer.type, [answer.data["text"]]) == ("error", log)
            assert log == [f"the upstream tcp://{LOOPBACK}:{upstream.port} cannot be reached: Connection refused"]
            reserved.close()
            async with upstream:
                assert await say(port, alice) == "alice says: Hello."


SILENCE = bytes(32000)
OTHER_RATE = AudioChunk(8000, 2, 1, SILENCE).event()
FAILURES = {
    "closed the connection without an answer": request(SILENCE * 9, close_at="audio-start"),
    "goes on for more than 10 s": request(SILENCE * 100)[:-1],
    "sample rate of 0 Hz": request(SILENCE, (0, 2, 1)),
    "cannot be 1 channels of 7 bytes": request(SILENCE, (16000, 7, 1)),
    "changes its format": [*request(SILENCE)[:-1], OTHER_RATE],
    "starts again": request(SILENCE)[:-1] * 2,
    "a malformed event: KeyError('rate')": [Event("audio-chunk")],
    "a malformed event: AttributeError": [Event("select-program", {"name": 7})],
    "must be whole numbers, not ('fast', 2, 1)": request(SILENCE, ("fast", 2, 1)),
    "must be whole numbers, not (16000, 2.0, 1)": request(SILENCE, (16000, 2.0, 1)),
}


@pytest.mark.parametrize("cause", FAILURES)
@in_event_loop
async def test_a_failure_is_explained_and_harms_no_other_request(model, alice, cause):
    *first, last = request(alice, text="Hi")
    async with (
        Upstream() as upstream,
        proxy(model, upstream.port, max_seconds=10) as port,
        AsyncTcpClient(LOOPBACK, port) as bystander,
    ):
        await send(bystander, first)
        answer = await exchange(port, FAILURES[cause])
        assert answer.type == "error"
        assert cause in answer.data["text"]
        await bystander.write_event(last)
        assert (await bystander.read_event()).data["text"] == "alice says: Hi"


@in_event_loop
async def test_a_huge_event_is_refused_before_it_arrives(model):
    async with Upstream() as upstream, proxy(model, upstream.port) as port:
        reader, writer = await asyncio.open_connection(LOOPBACK, port)
        writer.write(json.dumps({"type": "audio-chunk", "payload_length": 2**40}).encode() + b"\n")
        assert "over the limit" in (await async_read_event(reader)).data["text"]
        writer.close()


@in_event_loop
async def test_an_upstream_that_never_answers_times_out(model):
    async with Upstream() as upstream, proxy(model, upstream.port, timeout=0.5) as port:
        assert "nothing came" in (await exchange(port, request(SILENCE, close_at=None))).data["text"]


@in_event_loop
async def test_a_dropped_client_frees_the_upstream_and_its_thread(model, alice):
    log, threads = [], set(threading.enumerate())
    async with Upstream() as upstream, proxy(model, upstream.port, log) as port:
        async with AsyncTcpClient(LOOPBACK, port) as client:
            await send(client, request(alice)[:9])
        while await upstream.events.get():
            pass
        assert await say(port, alice) == "alice says: Hello."
    assert (log, set(threading.enumerate()) - threads) == ([], set())
