"""All that reaches a world from outside, besides time. Each input is logged, so that it can be re-run."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from oldgrowth.engine.act import Act
from oldgrowth.engine.intentions import Intention
from oldgrowth.engine.output import Output
from oldgrowth.entities.entity import Entity
from oldgrowth.entities.lexicon import lexicon_of
from oldgrowth.entities.scope import Scope
from oldgrowth.errors import Refusal, StateError
from oldgrowth.limits import MAX_PLAYER_NAME_CHARS
from oldgrowth.log import events
from oldgrowth.rules.traits import Player
from oldgrowth.state.positions import ADMIN, check_name, parse_position
from oldgrowth.state.state import ADMIN_NUMBER
from oldgrowth.state.undo import Conflict, Repair, take_back

RECONNECT = "reconnect"
ROLES = ("builder", "auditor", "admin")


@dataclass(frozen=True)
class Command:
    actor: str
    line: str
    literal: bool = False  # as in a re-run: nothing that was said before bears on it
    is_no_answer: bool = False  # it is given for the player, so it answers no question of theirs
    is_reworded: bool = False  # it is what a `Shorthand` stood for


@dataclass(frozen=True)
class Input:
    """An input other than a command. Its event holds `args()`, from which a re-run makes it again."""

    verb: ClassVar[str]

    def args(self) -> Mapping[str, Any]:
        return vars(self)

    def cause(self) -> int | None:
        return None

    def run(self, act: Act) -> None:
        pass


class Submitted(Intention):
    """An input, as the admin zone's intention."""

    origin = events.INPUT

    def __init__(self, input: Input) -> None:
        self.actor, self.verb, self.cause, self._input = ADMIN_NUMBER, input.verb, input.cause(), input

    def apply(self, act: Act) -> None:
        act._args.update(self._input.args())
        self._input.run(act)


@dataclass(frozen=True)
class Clock(Input):
    """Records how far the ticks have got when nothing else has."""

    verb = events.CLOCK


@dataclass(frozen=True)
class Join(Input):
    """A new player comes into the world."""

    verb = events.JOIN
    name: str

    def run(self, act: Act) -> None:
        check_new_player(act._scope, self.name)
        player, arrival = act.spawn("player", act.arrival(), self.name), act._scope.rulebook.arrival
        for kind in arrival.carrying if arrival else ():
            act.spawn(kind, player)
        _as_player(act, self.name)
        act.notify("{Actor} {arrive}.", unless=[act.actor])


@dataclass(frozen=True)
class Connect(Input):
    verb = events.CONNECT
    name: str
    is_first: bool = False  # they have only just joined

    def run(self, act: Act) -> None:
        _as_player(act, self.name).connected = True
        act.notify("{Actor} {have} connected.", unless=[act.actor])
        if not self.is_first:
            act.happen(RECONNECT)


@dataclass(frozen=True)
class Disconnect(Input):
    verb = events.DISCONNECT
    name: str
    cut_off: bool = False  # by the death of the last writer

    def run(self, act: Act) -> None:
        _as_player(act, self.name).connected = False
        act.notify("{Actor} {have} disconnected.", unless=[act.actor])


@dataclass(frozen=True)
class Role(Input):
    """The operator grants a role, or takes it away."""

    verb = events.ROLE
    name: str
    role: str
    granted: bool

    def run(self, act: Act) -> None:
        player = _player(act, self.name)
        act.involve(player=player)
        set_role(player, self.role, self.granted)


@dataclass(frozen=True)
class Undo(Input):
    """Repairs what an event and its consequences did, all or nothing. A conflict is a refusal."""

    verb = events.UNDO
    details: Mapping[str, Any]  # the event's arguments, as docs/formats.md lists them
    repairs: Sequence[Repair]
    place: str | None
    by: str = ADMIN

    def args(self) -> Mapping[str, Any]:
        return self.details

    def cause(self) -> int | None:
        return int(self.details["events"][0])

    def run(self, act: Act) -> None:
        act._actor_name = self.by
        act._place = None if self.place is None else parse_position(self.place)
        try:
            take_back(act._scope.journal, self.repairs)
        except Conflict as conflict:
            raise Refusal("{conflict}", conflict=str(conflict)) from None


def welcome_in(joined: Output, name: str, scope: Scope) -> str:
    """What a new player reads as they join, in a world that has rules for that."""
    return joined.heard().get(name, "") if events.JOIN in scope.rulebook.parts else ""


def set_role(player: Entity, role: str, granted: bool) -> None:
    others = [other for other in player.roles if other != role]
    player.roles = sorted([*others, role] if granted else others)


def _player(act: Act, name: str) -> Entity:
    player = act.find(name)
    if player is None or not player.has(Player):
        raise Refusal("There is no player named '{name}'.", name=name)
    return player


def _as_player(act: Act, name: str) -> Entity:
    act.actor = act.roles["actor"] = _player(act, name)
    act._actor_name = name
    return act.actor


def check_player_name(name: str) -> None:
    if len(name) > MAX_PLAYER_NAME_CHARS or " " in name or not name[:1].isalnum():
        raise StateError(
            f"{name[:40]!r} cannot be a player's name, which is one word of up to {MAX_PLAYER_NAME_CHARS} "
            "letters, digits, dashes or underscores"
        )
    check_name(name)


def check_new_player(scope: Scope, name: str) -> None:
    """Raises StateError unless a new player could take this name."""
    check_player_name(name)
    if scope.state.find(name):
        raise StateError(f"the name {name!r} is taken; choose another")
    if other := player_named(scope, name):
        raise StateError(f"there is already a player {other.name!r}; names may not differ by case alone")


def check_new_name(scope: Scope, name: str) -> None:
    """As `check_new_player`, and nobody may pass for another. A re-run does not ask this: Unicode's lists grow."""
    check_new_player(scope, name)
    for number in lexicon_of(scope.state).looking_like(name):
        other = scope.state.name_of(number)
        if other == ADMIN or Player in scope.behaviour(number).classes:
            raise StateError(f"the name {name!r} looks too like {other!r}; choose another")


def players(scope: Scope) -> list[Entity]:
    return [Entity(scope, number) for number in sorted(scope.state.players)]


def player_named(scope: Scope, name: str) -> Entity | None:
    """In any letter case."""
    return next(_players_among(scope, lexicon_of(scope.state).named(name)), None)


def player_meant(scope: Scope, typed: str) -> Entity | None:
    """As a name is typed in a sentence: with a comma after it, say, or without its accents if that leaves no doubt."""
    name = typed.strip("\"'@,:;.!?")
    if player := player_named(scope, name):
        return player
    alike = list(_players_among(scope, lexicon_of(scope.state).spelt_like(name)))
    return alike[0] if len(alike) == 1 else None


def _players_among(scope: Scope, numbers: list[int]) -> Iterator[Entity]:
    return (Entity(scope, number) for number in numbers if Player in scope.behaviour(number).classes)
