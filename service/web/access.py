"""Who is asking, and whether they may: the routes that sign in, and the checks that all the others depend on."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.security import APIKeyCookie, HTTPAuthorizationCredentials, HTTPBearer

from service import credentials
from service.credentials import COOKIE, TOKEN
from service.doors.porter import Wrong, address_of
from service.doors.sessions import Hub
from service.limits import SIGN_IN_DAYS
from service.web import shapes
from service.web.historian import Historian
from service.web.receipts import Receipts

COOKIE_NAME = "oldgrowth"
# Another site's page cannot send a header of its own without asking first, and no site is told that it may.
FORGERY_HEADER = "X-Requested-With"
READERS, ADMINS = ("auditor", "admin"), ("admin",)

router = APIRouter(tags=["accounts"])
_bearer = HTTPBearer(auto_error=False, scheme_name="token")
_cookie = APIKeyCookie(name=COOKIE_NAME, auto_error=False, scheme_name="cookie")


@dataclass
class Site:
    hub: Hub
    states: Historian  # it keeps a copy of the world, which the time slider moves
    trails: Historian
    receipts: Receipts
    streams: int = 0


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


OurSite = Annotated[Site, Depends(_site)]


async def _credential(
    request: Request,
    bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)],
    cookie: Annotated[str | None, Depends(_cookie)],
) -> tuple[str, str]:
    if bearer is not None:
        return TOKEN, bearer.credentials
    if cookie is None:
        raise Wrong(
            "this needs the header `Authorization: Bearer TOKEN`; `oldgrowth account token NAME` makes one"
        )
    if request.method != "GET" and FORGERY_HEADER not in request.headers:
        raise HTTPException(403, f"with a cookie, this needs the header {FORGERY_HEADER} too")
    return COOKIE, cookie


Credential = Annotated[tuple[str, str], Depends(_credential)]


async def holder_of(site: Site, credential: tuple[str, str], roles: tuple[str, ...] = ()) -> str:
    name = await site.hub.porter.recognise(*credential)
    if roles and not set(roles).intersection(site.hub.porter.roles_of(name)):
        fix = f"`oldgrowth account grant {name} {roles[0]}` gives it"
        raise HTTPException(403, f"this needs the role {' or '.join(roles)}; {fix}")
    return name


def _with_role(*roles: str) -> Any:
    async def check(site: OurSite, credential: Credential) -> str:
        return await holder_of(site, credential, roles)

    return Depends(check)


Anyone = Annotated[str, _with_role()]
Reader = Annotated[str, _with_role(*READERS)]
Admin = Annotated[str, _with_role(*ADMINS)]


async def _checked(site: Site, request: Request, given: shapes.Password) -> str:
    address = address_of(request.scope["client"][0])
    return await site.hub.porter.connect(address, given.name, given.password)


@router.post("/tokens", status_code=201)
async def make_token(site: OurSite, request: Request, wanted: shapes.TokenWanted) -> shapes.Token:
    """Exchanges a password for a token, which has whatever roles its holder has at each use."""
    name = await _checked(site, request, wanted)
    return shapes.Token(token=await site.hub.porter.ask(credentials.issue, name, TOKEN, name, wanted.label))


@router.post("/session")
async def sign_in(
    site: OurSite, request: Request, response: Response, given: shapes.Password
) -> shapes.Person:
    """Exchanges a password for a cookie."""
    name = await _checked(site, request, given)
    secret = await site.hub.porter.ask(credentials.issue, name, COOKIE, name)
    is_secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
    response.set_cookie(
        COOKIE_NAME,
        secret,
        SIGN_IN_DAYS * 86_400,
        path="/api",
        secure=is_secure,
        httponly=True,
        samesite="strict",
    )
    return await whoami(site, name)


@router.get("/session")
async def whoami(site: OurSite, name: Anyone) -> shapes.Person:
    """Whose the token or the cookie is."""
    return shapes.Person(name=name, roles=list(site.hub.porter.roles_of(name)))


@router.delete("/session", status_code=204)
async def sign_out(site: OurSite, credential: Credential, name: Anyone, response: Response) -> None:
    """Ends a cookie's sign-in. A token is left as it is."""
    await site.hub.porter.ask(credentials.discard, COOKIE, credential[1])
    response.delete_cookie(COOKIE_NAME, path="/api")
