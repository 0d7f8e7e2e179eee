"""The powers of admins over players. Every world has them, and each use is an event with its author."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from oldgrowth.engine.act import Act
from oldgrowth.engine.confinement import CONFINED
from oldgrowth.engine.inputs import ROLES, Input, player_meant, player_named, set_role
from oldgrowth.engine.intentions import FROZEN
from oldgrowth.entities.entity import Entity
from oldgrowth.errors import Refusal
from oldgrowth.language.durations import duration_text, split_term
from oldgrowth.language.english import listed
from oldgrowth.language.grammar import OneOf, Text, Word
from oldgrowth.language.plain import plain_line
from oldgrowth.rules.system import System
from oldgrowth.rules.traits import Place
from oldgrowth.state.state import ADMIN_NUMBER, State

system = System("moderation")
BANNED, MUTED = "banned", "muted"
# The admin zone's key: for each mark that is to lapse, the event that made it and its seconds of real time.
_TERMS = "moderation_terms"
system.reserve(BANNED, MUTED)
REPORT, REPORTED = "report", "reported"
SANCTIONS = ("@ban", "@unban", "@mute", "@unmute", "@freeze", "@unfreeze", "@grant", "@revoke", "@confine")
_WORD_FOR = {BANNED: "banned", MUTED: "muted", FROZEN: "frozen"}
_RELIEF = {MUTED: "You may speak again.", FROZEN: "You can move again."}
_TIMERS_OF_MOVING = ("walk", "queued_steps", "keep_up")
_ROLE = OneOf({role: role for role in ROLES})


class Dismissal(str):
    """A message after which the service ends its reader's session."""


class Banishment(Dismissal):
    """It also ends their browsers' sign-ins, and so is sent even if they are away."""


@system.verb("@boot {who}", "@boot {who} {reason}", who=Word(), reason=Text(), name="@boot", role="admin")
def boot(act: Act, who: str, reason: str = "") -> None:
    """End a player's session. They may come straight back."""
    player = _other(act, who)
    if not player.connected:
        raise Refusal("{Player} is not playing just now.")
    _dismiss(act, player, "You have been sent off by an admin.", reason)
    act.tell("You send {player} off.")


@system.verb("@ban {who}", "@ban {who} {reason}", who=Word(), reason=Text(), name="@ban", role="admin")
def ban(act: Act, who: str, reason: str = "") -> None:
    """Shut a player out of every door. Their character stays where it is.

    It lasts until @unban, unless you say how long: @ban NAME for 3 days REASON.
    """
    player, (seconds, reason) = _other(act, who), split_term(reason)
    term = _mark(act, player, BANNED, seconds)
    _dismiss(act, player, f"You have been banned{term}.", reason, Banishment)
    _confirm(act, "ban", term)


@system.verb("@unban {who}", who=Word(), name="@unban", role="admin")
def unban(act: Act, who: str) -> None:
    """Let a banned player in again."""
    _unmark(act, _other(act, who), BANNED)
    act.tell("{Player} may come in again.")


@system.verb("@mute {who}", "@mute {who} {reason}", who=Word(), reason=Text(), name="@mute", role="admin")
def mute(act: Act, who: str, reason: str = "") -> None:
    """Stop a player from saying, shouting, whispering, telling and emoting.

    It lasts until @unmute, unless you say how long: @mute NAME for 2 hours REASON.
    """
    player, (seconds, reason) = _other(act, who), split_term(reason)
    term = _mark(act, player, MUTED, seconds)
    act.tell("An admin has muted you{term}.{why}", to=player, term=term, why=reason and f" Reason: {reason}")
    _confirm(act, "mute", term)


@system.verb("@unmute {who}", who=Word(), name="@unmute", role="admin")
def unmute(act: Act, who: str) -> None:
    """Let a muted player speak again."""
    _unmark(act, _other(act, who), MUTED)
    act.tell("{Player} may speak again.")


@system.verb(
    "@freeze {who}", "@freeze {who} {reason}", who=Word(), reason=Text(), name="@freeze", role="admin"
)
def freeze(act: Act, who: str, reason: str = "") -> None:
    """Stop a player from moving or changing anything. They can still look and talk.

    It lasts until @unfreeze, unless you say how long: @freeze NAME for 10 minutes REASON.
    """
    player, (seconds, reason) = _other(act, who), split_term(reason)
    term = _mark(act, player, FROZEN, seconds)
    for timer in _TIMERS_OF_MOVING:
        act.cancel(timer, player)
    act.tell("An admin has frozen you{term}.{why}", to=player, term=term, why=reason and f" Reason: {reason}")
    _confirm(act, "freeze", term)


@system.verb("@unfreeze|@thaw {who}", who=Word(), name="@unfreeze", role="admin")
def unfreeze(act: Act, who: str) -> None:
    """Let a frozen player act again."""
    _unmark(act, _other(act, who), FROZEN)
    act.tell("{Player} can move again.")


@system.verb("report {who}", "report {who} {reason}", who=Word(), reason=Text(), name=REPORT)
def report(act: Act, who: str, reason: str = "") -> None:
    """Ask the moderators to look at what a player is doing. The player is not told."""
    player, state = player_meant(act._scope, who), act._scope.state
    if player is None or player == act.actor:
        raise Refusal("There is no other player named '{who}'.")
    act.involve(**{REPORTED: player})
    act._notifications.append(("{Actor} {report} {reported}.", None))
    news = plain_line(
        f"{act.actor.name} has reported {player.name}: {reason or 'no reason given'} (see @reports)"
    )
    for name in () if act.actor.get(MUTED) else sorted(state.readers - {act.actor.name, player.name}):
        if (reader := act.find(name)) and not {"admin", "auditor"}.isdisjoint(reader.get("roles", ())):
            act._messages.append((name, news))
    act.tell("Thank you. The moderators will see your report of {reported}, and this moment.")


@system.verb("@announce {words}", words=Text(), name="@announce", role="admin")
def announce(act: Act, words: str) -> None:
    """Tell everyone who is playing, wherever they are."""
    template = "Announcement: {words}"
    act._notifications.append((template, None))
    listeners = sorted(act._scope.state.readers - {act.actor.name})
    announcement = plain_line(template.format(words=words))
    act._messages += [(name, announcement) for name in listeners]
    act.tell(template)


@system.verb("@grant {who} {rank}", who=Word(), rank=_ROLE, name="@grant", role="admin")
def grant(act: Act, who: str, rank: str) -> None:
    """Make a player a builder, an auditor or an admin."""
    set_role(_other(act, who), rank, True)
    act.tell("{Player} now has the role {rank}.")


@system.verb("@revoke {who} {rank}", who=Word(), rank=_ROLE, name="@revoke", role="admin")
def revoke(act: Act, who: str, rank: str) -> None:
    """Take a role from a player."""
    set_role(_other(act, who), rank, False)
    act.tell("{Player} no longer has the role {rank}.")


@system.verb(
    "@confine {who}", "@confine {who} to {places}", who=Word(), places=Text(), name="@confine", role="admin"
)
def confine(act: Act, who: str, places: str = "") -> None:
    """Let a builder build only in some zones or rooms, with commas between. With none, they may build anywhere."""
    player, names = _other(act, who), [name.strip().strip('"') for name in places.split(",") if name.strip()]
    for name in names:
        if (place := act.find(name)) is None or not place.has(Place):
            raise Refusal("There is no zone or room named '{name}'.", name=name)
    others = {
        name: each
        for name, each in Entity(act._scope, ADMIN_NUMBER).get(CONFINED, {}).items()
        if name != player.name
    }
    if confined := {**others, **({player.name: names} if names else {})}:
        act._scope.journal.set(ADMIN_NUMBER, CONFINED, confined)
    else:
        act._scope.journal.unset(ADMIN_NUMBER, CONFINED)
    act.tell("{Player} may build {where}.", where=f"only in {listed(names)}" if names else "anywhere")


def _other(act: Act, name: str) -> Entity:
    player = player_named(act._scope, name)
    if player is None or player == act.actor:
        raise Refusal("There is no other player named '{who}'.")
    act.involve(player=player)
    if "admin" in player.roles and act.actor.number != ADMIN_NUMBER:
        raise Refusal("{Player} is an admin too. Only the operator can do that, from the command line.")
    return player


def terms_of(state: State) -> Mapping[str, Sequence[int]]:
    """By `NAME MARK`. Rules see no wall clock, so it is the server that ends each, with a `Lapse`."""
    terms: Mapping[str, Sequence[int]] = state.extras[ADMIN_NUMBER].own.get(_TERMS, {})
    return terms


@dataclass(frozen=True)
class Lapse(Input):
    """The time of a ban, a mute or a freeze has run out."""

    verb = "@lapse"
    name: str
    mark: str

    def run(self, act: Act) -> None:
        player = act.find(self.name)
        if player is not None and player.get(self.mark):
            act.involve(player=player)
            _unmark(act, player, self.mark)
        _set_term(act, f"{self.name} {self.mark}", None)


def _mark(act: Act, player: Entity, key: str, seconds: int | None) -> str:
    """Gives words for how long it lasts. Marking again sets that afresh."""
    entry = f"{player.name} {key}"
    if player.get(key) and seconds is None and entry not in terms_of(act._scope.state):
        raise Refusal("{Player} is already {key}.", key=_WORD_FOR[key])
    setattr(player, key, True)
    _set_term(act, entry, seconds)
    return "" if seconds is None else f" for {duration_text(seconds)}"


def _confirm(act: Act, verb: str, term: str) -> None:
    """A term that was not understood is part of the reason, so it says when there is none."""
    endless = "" if term else f" It lasts until @un{verb}; to set a term, start the reason like 'for 3 days'."
    act.tell(f"You {verb} {{player}}{{term}}.{{endless}}", term=term, endless=endless)


def _unmark(act: Act, player: Entity, key: str) -> None:
    if not player.get(key):
        raise Refusal("{Player} is not {key}.", key=_WORD_FOR[key])
    delattr(player, key)
    _set_term(act, f"{player.name} {key}", None)
    if key in _RELIEF:
        act.tell(_RELIEF[key], to=player)


def _set_term(act: Act, entry: str, seconds: int | None) -> None:
    state, journal = act._scope.state, act._scope.journal
    terms = {other: term for other, term in terms_of(state).items() if other != entry}
    if seconds is not None:
        terms[entry] = state.position + 1, seconds
    if terms:
        journal.set(ADMIN_NUMBER, _TERMS, terms)
    else:
        journal.unset(ADMIN_NUMBER, _TERMS)


def _dismiss(act: Act, player: Entity, farewell: str, reason: str, sort: type[Dismissal] = Dismissal) -> None:
    act._notifications.append((farewell, None))
    if player.name in act._scope.state.readers or (sort is Banishment and act._scope.bustle is not None):
        act._messages.append((player.name, sort(f"{farewell} Reason: {reason}" if reason else farewell)))
