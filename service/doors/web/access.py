"""Who is asking, and whether they may: the routes that sign in, and the checks that all the others depend on."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.security import APIKeyCookie, HTTPAuthorizationCredentials, HTTPBearer

from service.accounts import credentials
from service.accounts.accounts import Proof
from service.accounts.admission import Admission, CommittedWorld, Wrong, address_of
from service.accounts.credentials import COOKIE, TOKEN
from service.doors.hub import Hub
from service.doors.web import shapes
from service.doors.web.receipts import Receipts
from service.doors.web.sign_ins import RememberedSignIns, SignIns, StoredSignIns
from service.errors import BadInput, Paused
from service.history.workers import Pools
from service.limits import SIGN_IN_DAYS
from service.store import Store

# Another site's page cannot send a header of its own without asking first, and no site is told that it may.
FORGERY_HEADER = "X-Requested-With"
READERS, ADMINS = ("auditor", "admin"), ("admin",)

router = APIRouter(tags=["accounts"])
_bearer = HTTPBearer(auto_error=False, scheme_name="token")
_cookie = APIKeyCookie(name=StoredSignIns.cookie_name, auto_error=False, scheme_name="cookie")


class ReadOnly(BadInput):
    def __init__(self) -> None:
        super().__init__("this console only reads; to play or to change anything, go to the world's server")


class Site:
    """With no `hub` there is no writer, and whatever would change anything is refused."""

    def __init__(self, store: Store, world: CommittedWorld, admission: Admission, hub: Hub | None) -> None:
        self.store, self.world, self.admission, self.hub = store, world, admission, hub
        self.workers = Pools(store.target) if hub is None else hub.workers
        self.sign_ins: SignIns = RememberedSignIns(admission) if hub is None else StoredSignIns(admission)
        self.receipts = None if hub is None else Receipts(hub)
        self.streams = 0

    def check_going(self) -> None:
        """Comes before any use of the database, so that a request does not wait on one that is stalled."""
        if self.world.is_paused:
            raise Paused


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


OurSite = Annotated[Site, Depends(_site)]


async def _credential(
    site: OurSite,
    request: Request,
    bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)],
    _: Annotated[str | None, Depends(_cookie)],  # for OpenAPI
) -> tuple[str, str]:
    if bearer is not None:
        return TOKEN, bearer.credentials
    if (cookie := request.cookies.get(site.sign_ins.cookie_name)) is None:
        raise Wrong(
            "this needs the header `Authorization: Bearer TOKEN`; `oldgrowth account token NAME` makes one"
        )
    if request.method != "GET" and FORGERY_HEADER not in request.headers:
        raise HTTPException(403, f"with a cookie, this needs the header {FORGERY_HEADER} too")
    return COOKIE, cookie


Credential = Annotated[tuple[str, str], Depends(_credential)]


async def holder_of(site: Site, credential: tuple[str, str], roles: tuple[str, ...] = ()) -> str:
    site.check_going()
    kind, secret = credential
    if kind == COOKIE:
        name = await site.sign_ins.holder_of(secret)
    else:
        name = (await site.admission.holder_of(kind, secret)).name
    held = await site.admission.roles_of(name)
    if roles and set(roles).isdisjoint(held):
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


async def _checked(site: Site, request: Request, given: shapes.Password) -> Proof:
    site.check_going()
    address = address_of(request.scope["client"][0])
    return await site.admission.connect(address, given.name, given.password)


@router.post("/tokens", status_code=201)
async def make_token(site: OurSite, request: Request, wanted: shapes.TokenWanted) -> shapes.Token:
    """Exchanges a password for a token, which has whatever roles its holder has at each use."""
    if site.hub is None:
        raise ReadOnly
    proof = await _checked(site, request, wanted)
    token = await site.admission.ask(credentials.issue, proof.name, TOKEN, proof.name, wanted.label, proof)
    return shapes.Token(token=token)


@router.post("/session")
async def sign_in(
    site: OurSite, request: Request, response: Response, given: shapes.Password
) -> shapes.Person:
    """Exchanges a password for a cookie."""
    proof = await _checked(site, request, given)
    secret = await site.sign_ins.begin(proof)
    is_secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
    response.set_cookie(
        site.sign_ins.cookie_name,
        secret,
        SIGN_IN_DAYS * 86_400,
        path="/api",
        secure=is_secure,
        httponly=True,
        samesite="strict",
    )
    return await whoami(site, proof.name)


@router.get("/session")
async def whoami(site: OurSite, name: Anyone) -> shapes.Person:
    """Whose the token or the cookie is."""
    return shapes.Person(
        name=name, roles=list(await site.admission.roles_of(name)), read_only=site.hub is None
    )


@router.delete("/session", status_code=204)
async def sign_out(site: OurSite, credential: Credential, name: Anyone, response: Response) -> None:
    """Ends a cookie's sign-in. A token is left as it is."""
    await site.sign_ins.end(credential[1])
    response.delete_cookie(site.sign_ins.cookie_name, path="/api")
