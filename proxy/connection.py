"""Relays one client's events to the speech-to-text service, and its answers back with the speaker's name."""

import asyncio
import os
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from wyoming.asr import Transcript
from wyoming.audio import AudioChunk, AudioFormat, AudioStart, AudioStop
from wyoming.error import Error
from wyoming.event import Event
from wyoming.info import Info, SelectProgram

from locutor.device import LocutorError
from locutor.device.errors import AudioError
from locutor.proxy import transcripts
from locutor.proxy.home import Home
from locutor.proxy.peer import Peer, ProxyError
from locutor.proxy.utterance import Utterance

PROGRAM_SUFFIX = " with Locutor"  # Home Assistant names an entity after the program, and may also have the upstream's.
MALFORMED = AttributeError, KeyError, TypeError  # What the library raises for JSON that is not the event it claims.


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"tcp://[{self.host}]:{self.port}" if ":" in self.host else f"tcp://{self.host}:{self.port}"


@dataclass(frozen=True)
class Settings:
    upstream: Address
    name_in: Sequence[str] | None  # The phrases for which a transcript's text gets the name. None is for all.
    enroll_phrase: str | None
    max_seconds: float  # Of audio in one request.
    timeout: float  # For a connection on which neither side says anything.
    log: Callable[[str], None]


class Connection:
    """It has its own connection to the upstream, so whatever goes wrong stays with this client."""

    def __init__(self, client: Peer, home: Home, settings: Settings, threads: Executor) -> None:
        self._client, self._home, self._settings, self._threads = client, home, settings, threads
        self._upstream: Peer | None = None
        self._speaking: Utterance | None = None
        self._unanswered: deque[Utterance] = deque()
        self._has_answered = False

    async def run(self) -> None:
        try:
            try:
                await self._relay()
            finally:
                for utterance in self._unanswered:
                    utterance.end()
                if self._upstream:
                    self._upstream.drop()
        except (ProxyError, AudioError, *MALFORMED) as error:
            await self._part(Error(_explain(error), "locutor"))
        else:
            await self._part(None)

    async def _relay(self) -> None:
        try:
            if not (first := await asyncio.wait_for(self._client.read(), self._settings.timeout)):
                return
        except asyncio.TimeoutError:
            return
        self._upstream = upstream = await self._connect()
        requests = asyncio.create_task(self._pass_requests(first, upstream))
        answers = asyncio.create_task(self._pass_answers(upstream))
        running = {requests, answers}
        try:
            while answers in running:
                patience = max(self._client.last_heard, upstream.last_heard) + self._settings.timeout - time.monotonic()
                if patience <= 0:
                    raise ProxyError(f"nothing came from the client or the upstream for {self._settings.timeout:g} s")
                done, running = await asyncio.wait(running, timeout=patience, return_when=asyncio.FIRST_COMPLETED)
                if not all(task.result() for task in done):
                    return
        finally:
            requests.cancel()
            answers.cancel()
            await asyncio.gather(requests, answers, return_exceptions=True)

    async def _connect(self) -> Peer:
        address = self._settings.upstream
        try:
            upstream = Peer(*await asyncio.wait_for(asyncio.open_connection(*address), self._settings.timeout))
        except (OSError, asyncio.TimeoutError) as error:
            raise ProxyError(f"the upstream {address} cannot be reached: {cause(error)}") from None
        if upstream.address == self._client.own_address:
            upstream.drop()
            raise ProxyError(f"the upstream {address} is this proxy itself")
        return upstream

    async def _pass_requests(self, event: Event | None, upstream: Peer) -> bool:
        """Returns whether answers are still wanted: not by a client that left in the middle of its audio."""
        while event:
            if not await upstream.write(self._note_request(event)):
                return True
            event = await self._client.read()
        upstream.finish()
        return not self._speaking

    def _note_request(self, event: Event) -> Event:
        if AudioChunk.is_type(event.type):
            chunk = AudioChunk.from_event(event)
            utterance = self._speaking or self._begin(chunk)
            utterance.add(chunk)
            if utterance.seconds > self._settings.max_seconds:
                raise AudioError(f"goes on for more than {self._settings.max_seconds:g} s")
        elif AudioStart.is_type(event.type):
            if self._speaking:
                raise AudioError("starts again before it has stopped")
            self._begin(AudioStart.from_event(event))
        elif AudioStop.is_type(event.type) and self._speaking:
            self._speaking.end()
            self._speaking = None
        elif SelectProgram.is_type(event.type):
            return SelectProgram(SelectProgram.from_event(event).name.removesuffix(PROGRAM_SUFFIX)).event()
        return event

    def _begin(self, form: AudioFormat) -> Utterance:
        self._speaking = Utterance(form, self._home, self._threads, keep=bool(self._settings.enroll_phrase))
        self._unanswered.append(self._speaking)
        return self._speaking

    async def _pass_answers(self, upstream: Peer) -> bool:
        while event := await upstream.read():
            if Transcript.is_type(event.type) and self._unanswered:
                event = await self._with_speaker(event, self._unanswered.popleft())
            elif Error.is_type(event.type) and self._unanswered:
                self._unanswered.popleft().end()
            elif Info.is_type(event.type):
                programs = [each | {"name": each["name"] + PROGRAM_SUFFIX} for each in event.data.get("asr", [])]
                event = Event(event.type, {"asr": programs})
            self._has_answered = True
            if not await self._client.write(event):
                return False
        if self._unanswered or not self._has_answered:
            raise ProxyError(f"the upstream {self._settings.upstream} closed the connection without an answer")
        return False

    async def _with_speaker(self, event: Event, utterance: Utterance) -> Event:
        result, transcript, settings = await utterance.result(), Transcript.from_event(event), self._settings
        text = transcript.text
        if settings.enroll_phrase and (name := transcripts.name_to_enrol(text, settings.enroll_phrase, result.scores)):
            text = await asyncio.wrap_future(self._threads.submit(self._enroll, name, utterance))
        elif text.strip() and (settings.name_in is None or transcripts.holds(text, settings.name_in)):
            text = transcripts.with_speaker(text, result.speaker)
        heard = {"speaker": result.speaker, "speaker_status": result.status, "speaker_confidence": result.confidence}
        return Event(event.type, event.data | {"text": text, "context": (transcript.context or {}) | heard})

    def _enroll(self, name: str, utterance: Utterance) -> str:
        try:
            text = transcripts.report(self._home.enroll(name, utterance.samples()))
        except (LocutorError, OSError) as error:
            text = transcripts.report(error)
        self._settings.log(text)
        return text

    async def _part(self, error: Error | None) -> None:
        async def part() -> None:
            if error:
                self._settings.log(error.text)
                await self._client.write(error.event())
            self._client.finish()
            await self._client.wait_until_finished()

        with suppress(asyncio.TimeoutError):
            await asyncio.wait_for(part(), self._settings.timeout)


def cause(error: Exception) -> str:
    """asyncio puts its own words where the system's belong. A failure to look a name up has a negative number."""
    if not isinstance(error, OSError) or not error.args:
        return "it timed out"
    return os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror or str(error)


def _explain(error: Exception) -> str:
    if isinstance(error, AudioError):
        return f"the audio: {error}"
    return str(error) if isinstance(error, ProxyError) else f"a malformed event: {error!r}"
