"""Version 2 of the WebSocket, which the play page speaks. A binary frame from the client is a request, in JSON."""

from functools import partial
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from oldgrowth.builtin.menus import menu_of_all, menu_of_thing
from oldgrowth.engine.adoption import world_name
from oldgrowth.engine.output import ChannelLine
from oldgrowth.language.plain import plain_line
from oldgrowth.limits import MAX_ENTITY_NUMBER
from service.accounts import credentials
from service.accounts.admission import Wrong
from service.accounts.credentials import TICKET
from service.doors.login import CONNECT, CREATE, Answer, sentence
from service.doors.scene_feed import SceneFeed
from service.doors.scenes import Detail, Scene
from service.doors.sessions import UNSAID
from service.doors.settings import PASSWORD_CHANGED, Settings
from service.doors.web.plain_socket import WebClient
from service.errors import BadInput

_ENDED = "Your sign-in has ended. It has expired, or you have since signed out or had your password changed."


class _SignIn(BaseModel):
    type: Literal["sign_in", "sign_up"]
    name: str
    password: str


class _Resume(BaseModel):
    type: Literal["resume"]
    ticket: str
    insists: bool = False
    only_asks: bool = False  # whether the ticket still holds


class _SignOut(BaseModel):
    type: Literal["sign_out"]
    ticket: str = ""


class _Password(BaseModel):
    type: Literal["password"]
    old: str
    new: str


class _Menu(BaseModel):
    type: Literal["menu"]
    number: int | None = Field(None, ge=1, le=MAX_ENTITY_NUMBER)


class _Ping(BaseModel):
    type: Literal["ping"]


Request = _SignIn | _Resume | _SignOut | _Password | _Menu | _Ping
_requests: TypeAdapter[Request] = TypeAdapter(Annotated[Request, Field(discriminator="type")])


class PageClient(WebClient):
    async def _begin(self, ticket: str | None) -> None:
        hub, session = self._hub, self._session
        self._fields: dict[str, Any] = {}  # of the scene that the client has
        session.has_forms, session.on_channel_line = True, self._file_by_channel
        session.watch(SceneFeed(hub, session, self._see, Detail.DRAWN, leads_looks=True))
        self._post({"type": "hello", "world": plain_line(world_name(hub.writer.state))})
        await self._admit(ticket)

    def _take(self, frame: str | bytes) -> None:
        if isinstance(frame, str):
            super()._take(frame)
            return
        try:
            request = _requests.validate_json(frame)
        except ValidationError as error:
            fault = error.errors()[0]  # without its input, which may be a password
            self._say(
                "refusal",
                text=f"That is not a request ({'.'.join(map(str, fault['loc']))}: {fault['type']}).",
            )
            return
        if isinstance(request, _Ping):
            self._say("pong")
        else:
            self._session.feed([partial(self._answer, request)])

    async def _answer(self, request: Request) -> Answer | None:
        name = self._session.name
        match request:
            case _SignOut():
                await self._sign_out(request.ticket)
            case _SignIn() if name is None:
                return await self._sign_in(request)
            case _Resume() if name is None:
                return await self._resume(request)
            case _Password() if name is not None:
                await self._change_password(name, request)
            case _Menu() if name is not None:
                await self._hub.wait_turn(name)
                self._offer_menu(name, request.number)
            case _:
                self._say("refusal", text="You are signed in already." if name else "Sign in first.")
        return UNSAID

    async def _sign_in(self, request: _SignIn) -> Answer | None:
        action, name = CREATE if request.type == "sign_up" else CONNECT, plain_line(request.name).strip()
        refusal = await self._session.login.attempt(action, name, request.password, by_form=True)
        if refusal is None or refusal.is_last:
            return refusal
        self._say("refusal", text=refusal.text)
        return UNSAID

    async def _resume(self, request: _Resume) -> Answer | None:
        """A ticket takes the character from its own session, which has lost its link; from any other, only if asked."""
        try:
            proof = await self._recognise(TICKET, request.ticket)
            other = self._hub.playing.get(proof.name)
            if not request.only_asks and (other is None or other.proof == proof or request.insists):
                await self._enter(proof)
                return None
            self._say("elsewhere", name=proof.name)
        except Wrong:
            self.close(_ENDED)
        except BadInput as error:
            self._turn_away(error)
        return UNSAID

    async def _sign_out(self, ticket: str) -> None:
        try:
            if self._session.name is None:
                await self._hub.admission.ask(credentials.discard, TICKET, ticket)
            self._session.sign_out("You are signed out.")
        except BadInput as error:
            self._turn_away(error)

    async def _change_password(self, name: str, request: _Password) -> None:
        try:
            text = await Settings(self._hub.admission, self._session, name).change_password(
                request.old, request.new
            )
        except BadInput as error:
            text = sentence(error)
        self._say("password", is_changed=text == PASSWORD_CHANGED, text=text)

    def _offer_menu(self, name: str, number: int | None) -> None:
        gather = menu_of_all if number is None else partial(menu_of_thing, number=number)
        player = self._hub.writer.engine.find(name)
        entries = [entry._asdict() for entry in (player and self._hub.survey(player, gather)) or ()]
        self._hub.writer.when_settled(lambda: self._say("menu", number=number, entries=entries))

    def _see(self, scene: Scene) -> None:
        assert scene.belongings is not None
        land, marks, figures = scene.drawing or (None, (), ())
        fields = self._fields_of(scene) | scene.belongings._asdict()
        fields |= {"is_walking": scene.is_walking, "land": land, "marks": marks, "figures": figures}
        had, self._fields = self._fields, fields
        if changed := {key: value for key, value in fields.items() if key not in had or value != had[key]}:
            self._post_scene({"type": "scene", **changed})

    def _file_by_channel(self, line: ChannelLine) -> None:
        """It goes with the text itself, which is on its way."""
        self._post({"type": "channel", "channel": line.channel, "talker": line.talker, "text": line.text})

    def _say(self, type: str, **fields: object) -> None:
        self._post({"type": type, **fields})
        self._flush()
