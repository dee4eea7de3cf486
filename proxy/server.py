"""Accepts Wyoming clients, and gives each a connection of its own."""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

from locutor.proxy.connection import Connection, cause
from locutor.proxy.home import Home
from locutor.proxy.peer import Peer, ProxyError
from locutor.proxy.responder import Responder
from locutor.proxy.settings import Address, Settings

MAX_CLIENTS = 100  # Each has a thread and two sockets, and a process may commonly open 1,024 files.
REFUSAL_SECONDS = 1  # For one client too many to read why.


@asynccontextmanager
async def serving(address: Address, home: Home, settings: Settings) -> AsyncIterator[Address]:
    """Gives the address that it listens on, where port 0 has become the system's choice."""
    tasks: set[asyncio.Task[None]] = set()
    clients: set[Peer] = set()
    responder = Responder(home, settings)

    async def attend(client: Peer) -> None:
        connection = Connection(client, responder, settings, threads)
        if len(clients) >= MAX_CLIENTS:
            patience = REFUSAL_SECONDS if len(tasks) <= 2 * MAX_CLIENTS else 0  # In a flood, their sockets go at once.
            await connection.part(f"the proxy already has its limit of {MAX_CLIENTS} connections", patience)
            return
        clients.add(client)
        try:
            await connection.run()
        finally:
            clients.remove(client)

    def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        client = Peer(reader, writer)
        tasks.add(task := asyncio.create_task(attend(client)))
        task.add_done_callback(lambda _: client.drop())
        task.add_done_callback(tasks.discard)

    with ThreadPoolExecutor(MAX_CLIENTS) as threads:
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
