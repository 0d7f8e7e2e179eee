"""The routes put together, and errors turned into answers."""

from importlib import metadata
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError

from service.doors.porter import Banned, TooOften, Unknown, Wrong
from service.errors import BadInput, Paused
from service.web import access, api, monitoring, pages, shapes
from service.web.historian import refusal
from service.web.receipts import KeyReused

PREFIX = "/api/v1"
_STATUSES = {
    Wrong: 401,
    Unknown: 401,
    Banned: 403,
    access.ReadOnly: 403,
    KeyReused: 409,
    TooOften: 429,
    Paused: 503,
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
    status, body = refusal(_STATUSES.get(type(error), 400), str(error))
    headers = {"WWW-Authenticate": "Bearer"} if isinstance(error, Wrong) else {}
    if isinstance(error, TooOften):
        headers["Retry-After"] = str(error.wait_s)
    return Response(body, status, headers, "application/json")


async def _malformed(request: Request, error: RequestValidationError) -> Response:
    """The library's own answer would repeat what was sent, which may be a password."""
    faults = [f"{'.'.join(map(str, fault['loc']))[:80]}: {fault['msg']}" for fault in error.errors()[:10]]
    return Response(refusal(422, "; ".join(faults)).body, 422, media_type="application/json")
