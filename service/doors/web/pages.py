"""The pages, their files, and the world's pictures."""

import mimetypes
from functools import lru_cache
from importlib import resources

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import RedirectResponse

from eventstore.database import Database
from eventstore.sources import load_source
from oldgrowth.worldfiles.source import Source
from service.doors.web.access import OurSite

router = APIRouter(include_in_schema=False)

_FILES = {file.name: file.read_bytes() for file in (resources.files(__package__) / "static").iterdir()}
_TYPES = {"js": "text/javascript", "webp": "image/webp"}


@router.get("/")
async def client(site: OurSite) -> Response:
    return RedirectResponse("console") if site.hub is None else await static("play.html")


@router.get("/console")
async def console() -> Response:
    return await static("console.html")


@router.get("/static/{name}")
async def static(name: str) -> Response:
    return _file(name, _FILES.get(name))


@router.get("/pictures/{name:path}")
async def picture(site: OurSite, name: str) -> Response:
    site.check_going()
    source = await site.world.read(lambda state: state.fingerprint["source"])
    pictures = await site.admission.ask(_pictures_of, source)
    response = _file(name, pictures.get(f"pictures/{name}"))
    # An SVG can hold a script, and can be opened as a page.
    response.headers["Content-Security-Policy"] = "default-src 'none'; style-src 'unsafe-inline'; sandbox"
    response.headers["Cache-Control"] = "max-age=60"
    return response


@lru_cache(maxsize=1)
def _pictures_of(database: Database, hash: str) -> dict[str, bytes]:
    files = Source.from_bytes(load_source(database, hash).data).data
    return {name: data for name, data in files.items() if name.startswith("pictures/")}


def _file(name: str, data: bytes | None) -> Response:
    if data is None:
        raise HTTPException(404, "there is no such file")
    return Response(data, media_type=_TYPES.get(name.rpartition(".")[2]) or mimetypes.guess_type(name)[0])
