"""What the API takes and gives, for checking requests and for OpenAPI."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from oldgrowth.language.plain import plain_line
from oldgrowth.limits import MAX_LINE_CHARS
from service.history.entities import DEFAULT_RADIUS_M
from service.history.trail import Selection
from service.limits import MAX_PARAMETER_CHARS, MAX_PASSWORD_CHARS, MAX_UNDO_EVENTS

Word = Annotated[str, Field(max_length=MAX_PARAMETER_CHARS), AfterValidator(plain_line)]
When = Annotated[
    Word | None,
    Field(description="A position, tick:N, checkpoint:NAME, start, now, an ISO time, or 2h ago."),
]
Radius = Annotated[float, Field(ge=0, le=10**7, description="Metres around `near`.")]
Point = tuple[int, int]


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Filters(Request):
    actor: Word | None = None
    entity: Word | None = None
    verb: Word | None = None
    near: Word | None = Field(None, description="A room, a thing, or ZONE#X,Y.")
    radius: Radius = DEFAULT_RADIUS_M
    since: When = None
    until: When = None

    def selection(self, refused: bool = False, by_people: bool = False) -> Selection:
        return Selection(
            self.actor,
            self.entity,
            self.verb,
            self.near,
            self.radius,
            self.since,
            self.until,
            refused,
            by_people,
        )


class Password(Request):
    name: Word
    password: str = Field(max_length=MAX_PASSWORD_CHARS)


class TokenWanted(Password):
    label: Word = ""


class CommandWanted(Request):
    command: str = Field(max_length=MAX_LINE_CHARS)


class UndoWanted(Filters):
    events: list[Annotated[int, Field(ge=1, le=10**18)]] = Field([], max_length=MAX_UNDO_EVENTS)
    apply: bool = Field(False, description="Without this, it is a preview.")


class Problem(BaseModel):
    detail: str


class Person(BaseModel):
    name: str
    roles: list[str]
    read_only: bool = Field(description="Whether this door refuses every change.")


class Token(BaseModel):
    token: str


class Result(BaseModel):
    actor: str
    command: str
    outcome: Literal["done", "refused", "error"]
    tick: int
    text: str
    seen: list[str]
    position: int = Field(description="Of its last event, or of the moment that it saw.")


class Health(BaseModel):
    ok: bool
    position: int


class Moment(BaseModel):
    position: int
    tick: int
    date: str
    time: str
    head: int


class Status(Moment):
    world: str
    timeline: str
    digest: str
    entities: int


class Thing(BaseModel):
    name: str
    kind: str
    position: str | None
    state: dict[str, Any]


class Things(Moment):
    entities: list[Thing]
    next: str | None


class Spot(BaseModel):
    zone: str | None
    room: str | None
    point: Point | None


class Timer(BaseModel):
    name: str
    due: int


class Detail(Thing, Spot):
    own: list[str] = Field(description="The keys that differ from its kind's.")
    contents: list[str]
    timers: list[Timer]


class Change(BaseModel):
    name: str
    key: str
    before: Any
    after: Any


class Event(BaseModel):
    position: int
    tick: int
    date: str
    time: str
    actor: str
    verb: str
    command: str | None
    outcome: Literal["done", "refused", "error"]
    place: str | None
    cause: int | None
    args: dict[str, Any]
    traceback: str | None
    changes: list[Change]
    changes_omitted: int
    summary: list[str]
    can_be_undone: bool


class Events(BaseModel):
    events: list[Event]
    next: str | None


class Reasons(BaseModel):
    events: list[Event]
    truncated: bool = Field(description="Whether the oldest were left out.")


class Waypoint(BaseModel):
    position: int
    tick: int
    place: str | None


class Path(BaseModel):
    steps: list[Waypoint]
    truncated: bool = Field(description="Whether older ones may have been left out.")


class Zone(BaseModel):
    name: str
    title: str
    shape: Literal["ground", "tiles", "rooms"]
    size: Point
    middle: Point


class Player(Spot):
    name: str
    connected: bool


class Outline(Moment):
    world: str
    zones: list[Zone]
    players: list[Player]


class Map(Moment):
    """The console's own. Its other keys may change in any release."""

    zone: str
    shape: Literal["ground", "tiles", "rooms"]


class Story(BaseModel):
    headline: str
    subline: str | None
    letter: str | None
    importance: float
    position: int
    tick: int
    topic: str = Field(description="The job or the deed.")


class Gazette(Moment):
    stories: list[Story]
    text: str = Field(description="The page as it is printed, with the letter in full.")


class Verdict(BaseModel):
    position: int
    result: Literal["undone", "conflict"]
    conflict: str | None
    consequences: list[int]
    summary: str


class Undone(BaseModel):
    applied: bool
    results: list[Verdict]
    already_undone: int
