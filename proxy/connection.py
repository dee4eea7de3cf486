"""Relays one client's events to the speech-to-text service, and its answers back with the speaker's name."""

import asyncio
import os
import time
from concurrent.futures import Executor
from contextlib import suppress

from wyoming.asr import Transcript, TranscriptChunk
from wyoming.audio import AudioChunk, AudioFormat, AudioStart, AudioStop
from wyoming.error import Error
from wyoming.event import Event
from wyoming.info import Info, SelectProgram

from locutor.device.errors import AudioError
from locutor.proxy.peer import Peer, ProxyError
from locutor.proxy.responder import Responder
from locutor.proxy.settings import Settings
from locutor.proxy.utterance import Utterance

PROGRAM_SUFFIX = " with Locutor"  # Home Assistant names an entity after the program, and may also have the upstream's.
# What the library raises for JSON that is not the event it claims.
MALFORMED = AttributeError, KeyError, RecursionError, TypeError, UnicodeError


class Connection:
    """Each request has its own connection to the upstream, since nothing else says which one a transcript answers."""

    def __init__(self, client: Peer, responder: Responder, settings: Settings, threads: Executor) -> None:
        self._client, self._responder, self._settings, self._threads = client, responder, settings, threads
        self._program: Event | None = None  # The client selects it once, for all its requests.
        self._next: Event | None = None  # The first event of a request that has yet to be relayed.
        self._speaking: Utterance | None = None
        self._unanswered: Utterance | None = None

    async def run(self) -> None:
        problem = None
        try:
            with suppress(asyncio.TimeoutError):
                self._next = await asyncio.wait_for(self._client.read(), self._settings.timeout)
            while first := self._next:
                self._next = None
                await self._relay(first, await self._connect())
        except (ProxyError, AudioError, *MALFORMED) as error:
            problem = _explain(error)
        await self.part(problem, self._settings.timeout)

    async def part(self, problem: str | None, patience: float) -> None:
        if problem:
            self._settings.log(problem)
            self._client.send(Error(problem, "locutor").event())
        self._client.finish()
        with suppress(asyncio.TimeoutError):
            await asyncio.wait_for(self._client.wait_until_finished(), patience)

    async def _relay(self, first: Event, upstream: Peer) -> None:
        requests = asyncio.create_task(self._pass_request(first, upstream))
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
            upstream.drop()
            self._take_unanswered()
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

    async def _pass_request(self, event: Event | None, upstream: Peer) -> bool:
        """Returns whether answers are still wanted: not by a client that left in the middle of its audio."""
        if self._program:
            upstream.send(self._program)
        while event:
            if not await upstream.write(self._note_request(event)):
                return True
            if AudioStop.is_type(event.type):
                self._next = await self._client.read()
                break
            event = await self._client.read()
        upstream.finish()  # It then answers if it ever will, and closes.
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
            name = SelectProgram.from_event(event).name
            event = self._program = SelectProgram(name.removesuffix(PROGRAM_SUFFIX)).event()
        return event

    def _begin(self, form: AudioFormat) -> Utterance:
        keep = bool(self._settings.enroll_phrase or self._settings.correct_phrase)
        self._speaking = self._unanswered = Utterance(form, self._responder.home, self._threads, keep)
        return self._speaking

    def _take_unanswered(self) -> Utterance | None:
        utterance, self._unanswered = self._unanswered, None
        if utterance:
            utterance.end()
        return utterance

    async def _pass_answers(self, upstream: Peer) -> bool:
        has_answered = False
        while event := await upstream.read():
            if Transcript.is_type(event.type) and (utterance := self._take_unanswered()):
                response = self._threads.submit(self._responder.respond, event, utterance, await utterance.result())
                event = await asyncio.wrap_future(response)
            elif TranscriptChunk.is_type(event.type) and self._settings.drop_unknown:
                continue
            elif Error.is_type(event.type):
                self._take_unanswered()
            elif Info.is_type(event.type):
                programs = [each | {"name": each["name"] + PROGRAM_SUFFIX} for each in event.data.get("asr", [])]
                event = Event(event.type, {"asr": programs})
            has_answered = True
            if not await self._client.write(event):
                return False
        if self._unanswered or not has_answered:
            problem = f"the upstream {self._settings.upstream} closed the connection without an answer"
            if not self._next:  # A client that has moved on would take the error for its next answer.
                raise ProxyError(problem)
            self._settings.log(problem)
        return False


def cause(error: Exception) -> str:
    """asyncio puts its own words where the system's belong. A failure to look a name up has a negative number."""
    if not isinstance(error, OSError) or not error.args:
        return "it timed out"
    return os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror or str(error)


def _explain(error: Exception) -> str:
    if isinstance(error, AudioError):
        return f"the audio: {error}"
    return str(error) if isinstance(error, ProxyError) else f"a malformed event: {type(error).__name__}: {error}"
