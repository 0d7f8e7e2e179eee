"""The routes of `/api/v1` that read history or change the world. Each checks, passes on, and answers."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated, Any, Literal

import orjson
from fastapi import APIRouter, Header, HTTPException, Path, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import Field

from oldgrowth.limits import WORLD_SIZE_M
from service.doors.settings import is_setting
from service.doors.web import shapes
from service.doors.web.access import (
    READERS,
    Admin,
    Anyone,
    Credential,
    OurSite,
    Reader,
    ReadOnly,
    Site,
    holder_of,
)
from service.doors.web.shapes import Radius, When, Word
from service.errors import BadInput, Paused
from service.history.entities import DEFAULT_RADIUS_M
from service.history.queries import Queries
from service.limits import MAX_PAGE_ROWS, MAX_STREAMS

router = APIRouter(tags=["world"])

Limit = Annotated[int, Field(ge=1, le=MAX_PAGE_ROWS)]
Name = Annotated[Word, Path()]
Metres = Annotated[int, Query(ge=0, lt=WORLD_SIZE_M)]
_ROWS = 100
_POLL_S = 0.1
_POLLS_PER_COMMENT = 100
_STREAM = "text/event-stream"


class AuditWanted(shapes.Filters):
    refused: bool = Field(False, description="Only refusals and errors.")
    people: bool = Field(False, description="Only what players and the operator did.")
    order: Literal["oldest", "newest"] = "oldest"
    cursor: str | None = Field(None, pattern=r"^[0-9]{1,18}$", description="The `next` of the page before.")
    limit: Limit = _ROWS


def _sent(answer: bytes) -> Response:
    return Response(answer, media_type="application/json")


@router.get("/status", response_model=shapes.Status)
async def status(site: OurSite, reader: Reader, at: When = None) -> Response:
    """Where the world had got to, and its digest."""
    return _sent(await site.states.ask(reader, Queries.status, at))


@router.get("/state", response_model=shapes.Things)
async def state(
    site: OurSite,
    reader: Reader,
    at: When = None,
    kind: Word | None = None,
    near: Word | None = None,
    radius: Radius = DEFAULT_RADIUS_M,
    cursor: Annotated[str | None, Query(pattern=r"^[0-9]{1,18}\.[0-9]{1,10}$")] = None,
    limit: Limit = _ROWS,
) -> Response:
    """Entities, a page at a time. Every page is of the first one's moment."""
    return _sent(await site.states.ask(reader, Queries.state, at, kind, near, radius, cursor, limit))


@router.get("/state/{name}", response_model=shapes.Detail)
async def entity(site: OurSite, reader: Reader, name: Name, at: When = None) -> Response:
    """One entity, in full."""
    return _sent(await site.states.ask(reader, Queries.entity, name, at))


@router.get("/outline", response_model=shapes.Outline)
async def outline(site: OurSite, reader: Reader, at: When = None) -> Response:
    """The zones, and where the players are."""
    return _sent(await site.states.ask(reader, Queries.outline, at))


@router.get("/map/{name}", response_model=shapes.Map)
async def map_of_zone(
    site: OurSite,
    reader: Reader,
    name: Name,
    at: When = None,
    west: Metres = 0,
    south: Metres = 0,
    east: Metres = WORLD_SIZE_M - 1,
    north: Metres = WORLD_SIZE_M - 1,
) -> Response:
    """What the console draws of a zone."""
    return _sent(await site.states.ask(reader, Queries.map, name, at, (west, south, east, north)))


@router.get("/audit", response_model=shapes.Events)
async def audit(site: OurSite, reader: Reader, wanted: Annotated[AuditWanted, Query()]) -> Response:
    """Events, a page at a time. Filters combine."""
    paging = wanted.order == "newest", wanted.cursor, wanted.limit
    selection = wanted.selection(wanted.refused, wanted.people)
    return _sent(await site.trails.ask(reader, Queries.audit, selection, *paging))


@router.get("/why/{name}", response_model=shapes.Reasons)
async def why(
    site: OurSite, reader: Reader, name: Name, key: Word | None = None, at: When = None
) -> Response:
    """The events that made an entity as it was, and their causes."""
    return _sent(await site.trails.ask(reader, Queries.why, name, key, at))


@router.get("/path/{name}", response_model=shapes.Path)
async def path(site: OurSite, reader: Reader, name: Name, since: When = None, until: When = None) -> Response:
    """The last places that an entity moved to."""
    return _sent(await site.trails.ask(reader, Queries.path, name, since, until))


@router.get("/gazette", response_model=shapes.Gazette)
async def gazette(site: OurSite, reader: Reader, at: When = None) -> Response:
    """The newspaper's front page."""
    return _sent(await site.trails.ask(reader, Queries.gazette, at))


@router.get(
    "/events",
    response_class=StreamingResponse,
    responses={
        200: {"content": {_STREAM: {}}, "description": "Each `id` is a position, and each `data` an event."}
    },
)
async def events(
    site: OurSite,
    reader: Reader,
    credential: Credential,
    after: Annotated[int | None, Query(ge=0, description="By default, the head.")] = None,
    last_event_id: Annotated[int | None, Header(ge=0, description="It outranks `after`.")] = None,
    follow: Annotated[bool, Query(description="If false, the stream ends at the head.")] = True,
) -> Response:
    """Events as they are committed, as server-sent events."""
    head = await site.world.read(lambda state: state.position)
    start = next(position for position in (last_event_id, after, head) if position is not None)
    if start > head:
        raise BadInput(f"event {start} is beyond the head; the last event is {head}")
    if site.streams >= MAX_STREAMS:
        raise HTTPException(429, f"there are {MAX_STREAMS} streams open already; close one first")
    return StreamingResponse(_stream(site, credential, start, None if follow else head), media_type=_STREAM)


async def _stream(
    site: Site, credential: tuple[str, str], after: int, end: int | None
) -> AsyncIterator[bytes]:
    """It ends when its reader may no longer read, or history is out of reach. A client then asks again."""
    world = site.world
    site.streams += 1
    try:
        while site.streams <= MAX_STREAMS and (end is None or after < end):
            yield b": at %d\n\n" % after
            for _ in range(_POLLS_PER_COMMENT):
                await asyncio.sleep(_POLL_S if end is None else 0)
                if world.committed > after:
                    break
            reader = await holder_of(site, credential, READERS)
            if world.committed > after:
                answer = await site.trails.ask(reader, Queries.events, after, upto=end or world.committed)
                after, text = orjson.loads(answer)
                yield text.encode()
    except (BadInput, HTTPException):
        return
    finally:
        site.streams -= 1


@router.post("/undo", response_model=shapes.Undone)
async def undo(site: OurSite, admin: Admin, wanted: shapes.UndoWanted) -> Response:
    """Takes back `events`, or those that the filters match, newest first."""
    if wanted.apply and site.hub is None:
        raise ReadOnly
    return _sent(
        await site.trails.ask(admin, Queries.undo, wanted.events, wanted.selection(), wanted.apply, admin)
    )


@router.post("/commands", response_model=shapes.Result)
async def command(
    site: OurSite,
    name: Anyone,
    wanted: shapes.CommandWanted,
    response: Response,
    idempotency_key: Annotated[
        Word | None, Header(description="A repeat gets the first one's answer.")
    ] = None,
) -> Any:
    """One command, as the token's holder. A refusal is an answer, with the status 200."""
    hub, receipts = site.hub, site.receipts
    if hub is None or receipts is None:
        raise ReadOnly
    if is_setting(wanted.command, hub.writer.engine.scope.rulebook):
        raise BadInput("that works only in a session: telnet, SSH or the web client")
    if hub.writer.is_paused or hub.is_closing:
        raise Paused
    hub.admission.count_command(name)
    result, is_repeat = await receipts.command(name, wanted.command, idempotency_key or None)
    response.headers["Idempotent-Replayed"] = str(is_repeat).lower()
    return result
