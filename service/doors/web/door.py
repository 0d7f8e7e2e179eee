"""Uvicorn's protocols on the server's own loop, under the same limits as the other doors."""

import asyncio
import ipaddress
import logging
import socket
import ssl
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager

import orjson
import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol
from uvicorn.server import ServerState

from service.accounts.admission import BANNED_ADDRESS, Admission
from service.doors.hub import Hub
from service.doors.web.access import Site
from service.doors.web.app import make_app
from service.doors.web.guard import Guard
from service.limits import BACKLOG, KEEP_ALIVE_S, MAX_CONNECTIONS, MAX_REQUEST_BYTES, REQUEST_TIMEOUT_S

_REFUSAL = b"HTTP/1.1 %b\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n%b"


class _Connection(H11Protocol):
    """It drops a client that takes too long to send a request, or to read an answer."""

    def __init__(self, admission: Admission, config: uvicorn.Config, shared: ServerState) -> None:
        super().__init__(config, shared, {})
        self._admission = admission
        self._stalled_at: object = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.app_state["transport"] = transport
        self._watch = self.loop.call_later(REQUEST_TIMEOUT_S / 2, self._check)
        # All that a proxy passes on has the proxy's address.
        is_proxy = (
            self.config.proxy_headers and self.client and ipaddress.ip_address(self.client[0]).is_loopback
        )
        if refusal := self._admission.admit(transport, MAX_CONNECTIONS if is_proxy else None):
            body = orjson.dumps({"detail": refusal})
            status = b"403 Forbidden" if refusal == BANNED_ADDRESS else b"429 Too Many Requests"
            transport.write(_REFUSAL % (status, len(body), body))
            transport.close()

    def connection_lost(self, exc: Exception | None) -> None:
        self._watch.cancel()
        super().connection_lost(exc)

    def _check(self) -> None:
        cycle, unsent = self.cycle, self.transport.get_write_buffer_size()
        is_waiting = cycle is None or cycle.response_complete or cycle.more_body or unsent
        stalled_at = (cycle, unsent) if is_waiting else None
        if stalled_at is not None and stalled_at == self._stalled_at:
            self.transport.abort()
        else:
            self._stalled_at = stalled_at
            self._watch = self.loop.call_later(REQUEST_TIMEOUT_S / 2, self._check)

    def handle_websocket_upgrade(self, event: object) -> None:
        self._watch.cancel()
        super().handle_websocket_upgrade(event)  # type: ignore[arg-type]


def opened(
    hub: Hub, listener: socket.socket, tls: ssl.SSLContext | None, origins: Sequence[str]
) -> AbstractAsyncContextManager[None]:
    return showing(Site(hub.live.store, hub.writer, hub.admission, hub), listener, tls, origins)


@asynccontextmanager
async def showing(
    site: Site, listener: socket.socket, tls: ssl.SSLContext | None, origins: Sequence[str]
) -> AsyncIterator[None]:
    logging.getLogger("uvicorn").setLevel(logging.ERROR)  # its warnings are of what strangers sent
    is_private = ipaddress.ip_address(listener.getsockname()[0]).is_loopback
    config = uvicorn.Config(
        Guard(await asyncio.to_thread(make_app, site), site, origins, is_private),
        interface="asgi3",
        http="h11",
        ws="websockets-sansio",
        ws_max_size=MAX_REQUEST_BYTES,
        ws_ping_interval=KEEP_ALIVE_S,
        ws_ping_timeout=KEEP_ALIVE_S,
        ws_per_message_deflate=False,
        h11_max_incomplete_event_size=MAX_REQUEST_BYTES,
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=bool(origins),
        forwarded_allow_ips=["127.0.0.1", "::1"],
    )
    await asyncio.to_thread(config.load)
    shared, loop = ServerState(), asyncio.get_running_loop()
    door = await loop.create_server(
        lambda: _Connection(site.admission, config, shared), sock=listener, backlog=BACKLOG, ssl=tls
    )
    try:
        yield
    finally:
        door.close()
        # Sockets stay, for the hub to send off.
        for connection in list(shared.connections):
            if isinstance(connection, _Connection):
                connection.transport.close()
        logging.getLogger("uvicorn").setLevel(logging.CRITICAL)  # of requests that are cut short by this
        await site.workers.close()
