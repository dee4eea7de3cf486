"""Accepts Wyoming clients, and gives each a connection of its own."""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

from locutor.proxy.connection import Address, Connection, Settings, cause
from locutor.proxy.home import Home
from locutor.proxy.peer import Peer, ProxyError

MAX_UTTERANCES = 1024  # At once. Each has a thread, which mostly waits for audio.


@asynccontextmanager
async def serving(address: Address, home: Home, settings: Settings) -> AsyncIterator[Address]:
    """Gives the address that it listens on, where port 0 has become the system's choice."""
    tasks: set[asyncio.Task[None]] = set()

    def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        client = Peer(reader, writer)
        tasks.add(task := asyncio.create_task(Connection(client, home, settings, threads).run()))
        task.add_done_callback(lambda _: client.drop())
        task.add_done_callback(tasks.discard)

    with ThreadPoolExecutor(MAX_UTTERANCES) as threads:
        try:
            server = await asyncio.start_server(accept, *address)
        except OSError as error:
            raise ProxyError(f"cannot listen on {address}: {cause(error)}") from None
        try:
            yield Address(*server.sockets[0].getsockname()[:2])
        finally:
            server.close()
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
