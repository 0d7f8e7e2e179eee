"""What every request passes first: where it came from, how large it is, and the headers of its answer."""

import ipaddress
from collections.abc import Sequence
from urllib.parse import parse_qs, urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from service.accounts.admission import BANNED_ADDRESS, TooOften, address_of
from service.doors.web.access import ReadOnly, Site
from service.doors.web.page_socket import PageClient
from service.doors.web.plain_socket import WebClient
from service.limits import MAX_REQUEST_BYTES

SOCKET_PATH = "/ws"
_HEADERS = {
    b"content-security-policy": b"default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    b"x-content-type-options": b"nosniff",
    b"referrer-policy": b"same-origin",
    b"cache-control": b"no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, site: Site, origins: Sequence[str], is_private: bool) -> None:
        """It `is_private` if it listens on this machine alone."""
        self._app, self._site, self._origins, self._is_private = app, site, origins, is_private

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["client"] is None:  # it has hung up already
            return
        refusal = self._refusal(Headers(scope=scope), scope.get("method") in ("GET", "HEAD"))
        if scope["type"] == "http":
            await self._request(scope, receive, send, refusal)
        elif answer := self._shut_out(scope):
            await answer(scope, receive, send)
        elif (hub := self._site.hub) is None:
            await JSONResponse({"detail": str(ReadOnly())}, 403)(scope, receive, send)
        elif refusal or scope["path"] != SOCKET_PATH or hub.is_closing:
            await send({"type": "websocket.close"})
        else:
            is_the_page = parse_qs(scope["query_string"]).get(b"version") == [b"2"]
            await (PageClient if is_the_page else WebClient)(hub, scope, send).run(receive)

    def _shut_out(self, scope: Scope) -> JSONResponse | None:
        """Counts the request. Behind a proxy, only here is the client's own address known."""
        address = address_of(scope["client"][0])
        if self._site.admission.is_banned(address):
            return JSONResponse({"detail": BANNED_ADDRESS}, 403)
        try:
            self._site.admission.count_request(address)
        except TooOften as error:
            return JSONResponse({"detail": str(error)}, 429, {"Retry-After": str(error.wait_s)})
        return None

    def _refusal(self, headers: Headers, only_reads: bool) -> str | None:
        """Only browsers send an origin, and only they can be made to ask for someone else."""
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        # A stranger's name that has been pointed at this machine would otherwise be its own origin.
        if (
            self._is_private
            and not _is_local(host)
            and all(host != o.partition("://")[2] for o in self._origins)
        ):
            return "this server does not go by that name; behind a proxy, name that with --origin"
        if (
            only_reads
            or origin is None
            or origin.lower() in (f"http://{host}", f"https://{host}", *self._origins)
        ):
            return None
        return "requests from other sites are refused; behind a proxy, name that with --origin"

    async def _request(self, scope: Scope, receive: Receive, send: Send, refusal: str | None) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = {name for name, _ in message["headers"]}
                message["headers"] = [*message["headers"], *(h for h in _HEADERS.items() if h[0] not in own)]
            await send(message)

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        body, has_more = b"", refusal is None
        while has_more and len(body) <= MAX_REQUEST_BYTES:
            message = await receive()
            if message["type"] == "http.disconnect":
                return
            body, has_more = body + message.get("body", b""), message.get("more_body", False)
        unread: list[Message] = [{"type": "http.request", "body": body}]
        app = self._app
        if scope["method"] == "HEAD" and not scope["path"].startswith("/api/"):
            scope = {**scope, "method": "GET"}  # the server still leaves out the body
        if refusal is not None:
            app = JSONResponse({"detail": refusal}, 403)
        elif len(body) > MAX_REQUEST_BYTES:
            app = JSONResponse({"detail": f"a request may have {MAX_REQUEST_BYTES:,} bytes at most"}, 413)
        await (self._shut_out(scope) or app)(scope, receive_again, send_safely)


def _is_local(host: str) -> bool:
    try:
        name = urlsplit(f"//{host}").hostname or "localhost"
        return name.rpartition(".")[2] == "localhost" or bool(ipaddress.ip_address(name))
    except ValueError:
        return False
