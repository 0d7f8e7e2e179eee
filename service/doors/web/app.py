"""The routes put together, and errors turned into answers."""

from importlib import metadata
from typing import Any

import orjson
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError

from service.accounts.admission import Banned, TooOften, Unknown, Wrong
from service.doors.web import access, api, monitoring, pages, shapes
from service.doors.web.receipts import KeyReused
from service.errors import BadInput, NotFound, Paused
from service.history import workers

PREFIX = "/api/v1"
_STATUSES = {
    Wrong: 401,
    Unknown: 401,
    Banned: 403,
    access.ReadOnly: 403,
    KeyReused: 409,
    TooOften: 429,
    Paused: 503,
    NotFound: 404,
    workers.Damaged: 409,
    workers.TooBusy: 429,
    workers.Failed: 500,
    workers.OutOfReach: 503,
}
_PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"model": shapes.Problem} for status in (400, 401, 403, 404, 409, 413, 422, 429, 503)
}


def make_app(site: access.Site) -> FastAPI:
    """It has no pages of documentation, since the library's come from a CDN."""
    app = FastAPI(
        title="Oldgrowth",
        version=metadata.version("oldgrowth"),
        openapi_url=f"{PREFIX}/openapi.json",
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        exception_handlers={BadInput: _refused, RequestValidationError: _malformed},
    )
    app.state.site = site
    for router in (api.router, access.router):
        app.include_router(router, prefix=PREFIX, responses=_PROBLEMS)
    app.include_router(monitoring.router)
    app.include_router(pages.router)

    @app.get("/openapi.json", include_in_schema=False)
    async def schema_where_tools_look() -> Any:
        return app.openapi()

    return app


async def _refused(request: Request, error: BadInput) -> Response:
    headers = {"WWW-Authenticate": "Bearer"} if isinstance(error, Wrong) else {}
    if isinstance(error, TooOften):
        headers["Retry-After"] = str(error.wait_s)
    return _problem(_STATUSES.get(type(error), 400), str(error), headers)


async def _malformed(request: Request, error: RequestValidationError) -> Response:
    """The library's own answer would repeat what was sent, which may be a password."""
    faults = [f"{'.'.join(map(str, fault['loc']))[:80]}: {fault['msg']}" for fault in error.errors()[:10]]
    return _problem(422, "; ".join(faults))


def _problem(status: int, detail: str, headers: dict[str, str] | None = None) -> Response:
    body = orjson.dumps({"detail": detail.encode(errors="replace").decode()})
    return Response(body, status, headers, "application/json")
