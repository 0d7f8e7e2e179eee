"""What the API takes and gives, for checking requests and for OpenAPI."""

from dataclasses import fields
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from oldgrowth.language.plain import plain_line
from oldgrowth.limits import MAX_LINE_CHARS
from service.history.selection import Selection
from service.limits import MAX_FILTER_VALUES, MAX_PARAMETER_CHARS, MAX_PASSWORD_CHARS, MAX_UNDO_EVENTS

Word = Annotated[str, Field(max_length=MAX_PARAMETER_CHARS), AfterValidator(plain_line)]
_WHEN = "A position, tick:N, a game date, checkpoint:NAME, start, now, an ISO time, or 2h ago."
When = Annotated[Word | None, Field(description=_WHEN)]
Radius = Annotated[float, Field(ge=0, le=10**7, description="Metres around `near`.")]
Point = tuple[int, int]


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


def _as_list(value: object) -> object:
    return [] if value is None else value if isinstance(value, list) else [value]


Words = Annotated[list[Word], BeforeValidator(_as_list), Field(max_length=MAX_FILTER_VALUES)]
Positions = Annotated[list[Annotated[int, Field(ge=1, le=10**18)]], BeforeValidator(_as_list)]


class Filters(Request):
    """All must hold. Each takes one value or several, and then means any of them."""

    actor: Words = []
    not_actor: Words = []
    entity: Words = []
    verb: Words = []
    not_verb: Words = []
    near: Words = Field([], description="A room, a thing, a named place, or ZONE#X,Y.")
    radius: Radius | None = None
    since: Words = Field([], description=_WHEN)
    until: Words = Field([], description=_WHEN)
    text: Words = Field([], description="Words that were all typed, in any case; word* is the start of one.")
    operation: Positions = Field([], max_length=MAX_FILTER_VALUES, description="The events of an undo.")
    speech: bool = False
    changed: bool = Field(False, description="Only what changed something besides its actor.")
    people: bool = Field(False, description="Only what players and the operator did.")

    def selection(self) -> Selection:
        return Selection(**self.model_dump(include={field.name for field in fields(Selection)}))


class Password(Request):
    name: Word
    password: str = Field(max_length=MAX_PASSWORD_CHARS)


class TokenWanted(Password):
    label: Word = ""


class CommandWanted(Request):
    command: str = Field(max_length=MAX_LINE_CHARS)


class UndoWanted(Filters):
    events: Positions = Field([], max_length=MAX_UNDO_EVENTS)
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
    edition: int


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
    headline: str
    can_be_undone: bool
    undone_by: int | None = Field(description="The undo that took it back, if one stands.")
    undoes: str | None = Field(description="For an undo, the headline of what it took back.")
    is_erased: bool = Field(description="Whether what was typed has been redacted.")


class Scope(BaseModel):
    since: int = Field(description="With `until`, the positions that find the same events at any later time.")
    until: int
    notes: list[str] = Field(description="Why there may be fewer than were meant.")


class Events(Scope):
    events: list[Event]
    next: str | None


class Count(BaseModel):
    key: str | None
    count: int


class Counts(Scope):
    counts: list[Count]
    truncated: bool


class Changes(Scope):
    """The console's own. Its other keys may change in any release."""


class Handover(BaseModel):
    position: int
    tick: int
    time: str
    actor: str
    verb: str
    name: str
    holder: str | None = Field(description="Null once it is destroyed.")
    place: str | None


class Holder(Handover):
    within: list[Handover] = Field(description="Meanwhile, the handovers of the bag or box that it was in.")


class Custody(BaseModel):
    holders: list[Holder]
    truncated: bool = Field(description="Whether the oldest were left out.")


class Report(BaseModel):
    position: int
    tick: int
    time: str
    place: str | None
    reporter: str
    reported: str
    reason: str | None = Field(description="Null once it is erased.")


class Reports(BaseModel):
    reports: list[Report]
    next: str | None


class Operation(BaseModel):
    operation: int
    time: str
    actor: str
    events: int
    taken_back: int
    summary: str


class Operations(BaseModel):
    operations: list[Operation]
    next: str | None


class Found(BaseModel):
    zone: str | None
    room: str | None
    point: list[int] | None
    name: str | None = Field(description="Null for a named place.")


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


class Left(BaseModel):
    name: str | None
    reason: str
    conflict: bool = Field(description="Whether it was built upon; or else there was nothing to repair.")
    by: str | None
    event: int | None
    undo_first: list[int]


class Verdict(BaseModel):
    position: int
    result: Literal["undone", "conflict"]
    conflict: str | None
    consequences: list[int]
    left: list[Left]
    operation: int | None
    summary: str


class Undone(Scope):
    applied: bool
    results: list[Verdict]
    undone: int
    in_part: int
    conflicts: int
    already_undone: int
    operation: int | None


class Step(BaseModel):
    what: str
    text: str
    where: str | None
    depth: int


class Intention(BaseModel):
    actor: str
    verb: str
    outcome: str
    position: int | None
    follows: int | None
    steps: list[Step]


class Explanation(BaseModel):
    position: int
    tick: int
    headline: str
    intentions: list[Intention]
    left_out: int
    notes: list[str]
