"""Either end of a proxied connection, as a source and a sink of Wyoming events."""

import asyncio
import io
import itertools
import time
from contextlib import suppress
from typing import cast

from wyoming.event import Event, async_read_event, write_event

from locutor.device import LocutorError

MAX_EVENT_BYTES = 2**24  # Over a minute of 48 kHz stereo.
EVENTS_PER_TURN = 8


class ProxyError(LocutorError):
    """Ends one connection. The client is told why."""


class _BoundedReader:
    """The library would gather an event of any declared length, and gives None for the end and for bad JSON alike."""

    def __init__(self, reader: asyncio.StreamReader) -> None:
        self._reader = reader

    async def readline(self) -> bytes:
        if not (line := await self._reader.readline()):
            raise EOFError
        return line

    async def readexactly(self, count: int) -> bytes:
        if count > MAX_EVENT_BYTES:
            raise ProxyError(f"an event of {count} bytes is over the limit of {MAX_EVENT_BYTES}")
        return await self._reader.readexactly(count)


class Peer:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self._bounded = cast(asyncio.StreamReader, _BoundedReader(reader))
        self.address, self.own_address = writer.get_extra_info("peername"), writer.get_extra_info("sockname")
        self.last_heard, self._events = time.monotonic(), itertools.count(1)

    async def read(self) -> Event | None:
        """None once the peer has finished or gone."""
        if next(self._events) % EVENTS_PER_TURN == 0:  # Buffered data is read without a wait, and a flood never ends.
            await asyncio.sleep(0)
        try:
            event = await async_read_event(self._bounded)
        except (OSError, EOFError):
            return None
        if not event:
            raise ProxyError("a malformed event: it is not JSON, or its first line is too long")
        self.last_heard = time.monotonic()
        return event

    def send(self, event: Event) -> None:
        write_event(event, whole := io.BytesIO())  # The library's own stream writer sends three packets for one.
        self._writer.write(whole.getvalue())

    async def write(self, event: Event) -> bool:
        """Sends, and waits for a slow peer. False if it has gone."""
        self.send(event)
        try:
            await self._writer.drain()
        except OSError:
            return False
        return True

    def finish(self) -> None:
        """Says that nothing more will be written."""
        with suppress(OSError):
            self._writer.write_eof()

    async def wait_until_finished(self) -> None:
        """Closing on unread data resets a connection, and the peer may then lose what it was last sent."""
        with suppress(OSError):
            while await self._reader.read(2**16):
                pass
            self._writer.close()
            await self._writer.wait_closed()

    def drop(self) -> None:
        if not self._writer.is_closing() or self._writer.transport.get_write_buffer_size():
            self._writer.transport.abort()
