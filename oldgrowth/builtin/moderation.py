"""The powers of admins over players. Every world has them, and each use is an event with its author."""

from oldgrowth.engine.act import Act
from oldgrowth.engine.inputs import ROLES, player_named, set_role
from oldgrowth.entities.entity import Entity
from oldgrowth.errors import Refusal
from oldgrowth.language.grammar import OneOf, Text, Word
from oldgrowth.language.plain import plain_line
from oldgrowth.rules.system import System
from oldgrowth.state.state import ADMIN_NUMBER

system = System("moderation")
system.reserve("banned", "muted")
_ROLE = OneOf({role: role for role in ROLES})


class Dismissal(str):
    """A message after which the service ends its reader's session."""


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
    """Shut a player out of every door. Their character stays where it is."""
    player = _other(act, who)
    _mark(player, "banned", True)
    _dismiss(act, player, "You have been banned.", reason)
    act.tell("You ban {player}.")


@system.verb("@unban {who}", who=Word(), name="@unban", role="admin")
def unban(act: Act, who: str) -> None:
    """Let a banned player in again."""
    _mark(_other(act, who), "banned", False)
    act.tell("{Player} may come in again.")


@system.verb("@mute {who}", "@mute {who} {reason}", who=Word(), reason=Text(), name="@mute", role="admin")
def mute(act: Act, who: str, reason: str = "") -> None:
    """Stop a player from saying, shouting, whispering, telling and emoting."""
    player = _other(act, who)
    _mark(player, "muted", True)
    act.tell("An admin has muted you.{why}", to=player, why=reason and f" Reason: {reason}")
    act.tell("You mute {player}.")


@system.verb("@unmute {who}", who=Word(), name="@unmute", role="admin")
def unmute(act: Act, who: str) -> None:
    """Let a muted player speak again."""
    player = _other(act, who)
    _mark(player, "muted", False)
    act.tell("You may speak again.", to=player)
    act.tell("{Player} may speak again.")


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


def _other(act: Act, name: str) -> Entity:
    player = player_named(act._scope, name)
    if player is None or player == act.actor:
        raise Refusal("There is no other player named '{who}'.")
    act.involve(player=player)
    if "admin" in player.roles and act.actor.number != ADMIN_NUMBER:
        raise Refusal("{Player} is an admin too. Only the operator can do that, from the command line.")
    return player


def _mark(player: Entity, key: str, is_on: bool) -> None:
    if bool(player.get(key)) == is_on:
        raise Refusal("{Player} is {how} {key}.", how="already" if is_on else "not", key=key)
    if is_on:
        setattr(player, key, True)
    else:
        delattr(player, key)


def _dismiss(act: Act, player: Entity, farewell: str, reason: str) -> None:
    act._notifications.append((farewell, None))
    if player.name in act._scope.state.readers:
        act._messages.append((player.name, Dismissal(f"{farewell} Reason: {reason}" if reason else farewell)))
