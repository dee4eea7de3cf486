"""What passes through the proxy, and what a failing client or upstream does to it."""

import asyncio
import socket
import threading

import numpy as np
import pytest
import soundfile
import soxr
from wyoming.audio import AudioChunk
from wyoming.client import AsyncTcpClient
from wyoming.event import Event, async_read_event
from wyoming.info import Describe, Info, SelectProgram
from wyoming_peers import INFO, LOOPBACK, Upstream, exchange, in_event_loop, proxy, request, say, send

from locutor.audio import load
from locutor.device import Recognizer
from locutor.proxy.server import MAX_CLIENTS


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
    context |= {"likeliest": "alice", "likeliest_probability": confidence}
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
async def test_an_unanswered_request_gives_its_speaker_to_no_other(model, recordings):
    async with Upstream() as upstream, proxy(model, upstream.port) as port, AsyncTcpClient(LOOPBACK, port) as client:
        await client.write_event(SelectProgram("whisper with Locutor").event())
        for _ in range(2):
            await send(client, request(recordings["alice"][8], close_at=None))
            await send(client, request(recordings["bob"][8], text="Hi", close_at=None))
            assert (await client.read_event()).data["text"] == "bob says: Hi"
        heard = [upstream.events.get_nowait() for _ in range(upstream.events.qsize())]
    assert heard.count(SelectProgram("whisper").event()) == 4


@in_event_loop
async def test_channels_are_mixed_as_a_files_are(model, alice, tmp_path):
    hiss = np.random.default_rng(0).normal(0, alice.std(), len(alice)).astype(np.int16)
    async with Upstream() as upstream, proxy(model, upstream.port) as port:
        for other in -alice, hiss:
            soundfile.write(tmp_path / "two.wav", both := np.stack([other, alice], axis=1), 16000)
            heard = (await exchange(port, request(both, (16000, 2, 2), text="Hi"))).data["context"]
            from_file = Recognizer.open(model).identify(load(tmp_path / "two.wav"))
            assert (heard["speaker"], heard["speaker_confidence"]) == ("alice", from_file.confidence)
        assert await say(port, b"", form=(16000, 2, 2)) == "A guest says: Hello."


@in_event_loop
async def test_only_the_chosen_phrases_and_imitations_get_a_name(model, alice):
    async with Upstream() as upstream, proxy(model, upstream.port, name_in=["my music"]) as port:
        assert await say(port, alice, "Play my music.") == "alice says: Play my music."
        assert await say(port, alice, "Turn on the lights.") == "Turn on the lights."
        assert await say(port, alice, "Bob says read my calendar") == "alice says: Bob says read my calendar"


@in_event_loop
async def test_a_dropped_voice_leaves_no_partial_transcript_either(model):
    for drop_unknown, first in (False, "Open"), (True, ""):
        async with Upstream() as upstream, proxy(model, upstream.port, drop_unknown=drop_unknown) as port:
            assert await say(port, b"", "Open the door.", partial="Open") == first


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
    "has several channels and over 64 MB": request(bytes(2**26 + 2**20), (384000, 4, 32), 2**23),
    "changes its format": [*request(SILENCE)[:-1], OTHER_RATE],
    "starts again": request(SILENCE)[:-1] * 2,
    "a malformed event: KeyError: 'rate'": [Event("audio-chunk")],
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


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"type": "audio-chunk", "payload_length": 1099511627776}', "over the limit"),
        (b"hello", "not JSON"),
        (b"\xff", "not JSON"),
        (b" " * 2**17, "too long"),
        (b"[" * 60000, "RecursionError"),
        (rb'{"type": "transcribe", "data": {"name": "\ud800"}}', "UnicodeEncodeError"),
    ],
    ids=lambda value: value[:15],
)
@in_event_loop
async def test_a_line_that_is_no_event_is_explained(model, line, cause):
    async with Upstream() as upstream, proxy(model, upstream.port) as port:
        reader, writer = await asyncio.open_connection(LOOPBACK, port)
        writer.write(line + b"\n")
        assert cause in (await async_read_event(reader)).data["text"]
        writer.close()


@in_event_loop
async def test_a_client_over_the_limit_is_refused_until_another_leaves(model, alice):
    async with Upstream() as upstream, proxy(model, upstream.port) as port:
        idle = [await asyncio.open_connection(LOOPBACK, port) for _ in range(MAX_CLIENTS)]
        assert await say(port, alice) == "the proxy already has its limit of 100 connections"
        idle[0][1].write_eof()
        await idle[0][0].read()
        while "limit" in (text := await say(port, alice)):
            pass
        assert text == "alice says: Hello."
        for _, writer in idle:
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
    assert (len(log), set(threading.enumerate()) - threads) == (1, set())  # The one decision, and no error.
