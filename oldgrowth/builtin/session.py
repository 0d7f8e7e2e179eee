"""Verbs about the session rather than the world. Every world has them, and none is ever an event."""

from oldgrowth.builtin import guidance, inquiries, moderation
from oldgrowth.calendar import date_of
from oldgrowth.engine.act import DESTRUCTION, DISPLACEMENT, Act
from oldgrowth.engine.confinement import places_of
from oldgrowth.engine.inputs import RECONNECT
from oldgrowth.errors import Refusal
from oldgrowth.language.english import capitalise, listed
from oldgrowth.language.grammar import Text
from oldgrowth.rules.system import System
from oldgrowth.state.positions import ADMIN

system = System("session")
system.small_deeds("join", "connect", "disconnect")
system.use(guidance.system, moderation.system, inquiries.system)
system.reserve("connected")
system.happening(RECONNECT)
system.happening(DESTRUCTION, "thing")
system.happening(DISPLACEMENT, "thing")
QUIT, RELOAD, UNDO_OWN = "quit", "reload", "undo own"
_MAX_LISTED = 200


@system.verb("who")
def who(act: Act) -> None:
    """List who is playing."""
    state = act._scope.state
    names = [capitalise(name) for name in sorted(state.readers | {act.actor.name}) if name in state.numbers]
    names = [name for name in names if name.lower() != ADMIN]
    if len(names) > _MAX_LISTED:
        names[_MAX_LISTED:] = [f"{len(names) - _MAX_LISTED:,} others"]
    act.tell("Playing now: {names}.", names=listed(names) or "nobody")


@system.verb("time")
def time(act: Act) -> None:
    """Tell the time of day, and the date."""
    act.tell("It is {date}.", date=date_of(act.tick))


@system.verb("quit", name="quit")
def quit_(act: Act) -> None:
    """Leave the game. Your character stays where it is."""
    act._request = QUIT
    act.tell("Goodbye. The world will remember.")


def _at_the_door(words: str, about: str, role: str | None = None) -> None:
    """The service answers these itself, since they may hold secrets. They are here for `help`, and for scripts."""

    def rule(act: Act, how: str = "") -> None:
        act.tell("That works only when you are connected. The operator has `oldgrowth account`.")

    rule.__doc__ = about
    system.verb(words, f"{words} {{how}}", name=words.partition("|")[0], role=role, how=Text())(rule)


_at_the_door("password|@password", "Change your password. It asks for the old one and the new.")
_at_the_door("token|@token", "List your API tokens; or token new LABEL, or token remove ID.")
_at_the_door("sshkey|@sshkey", "List your SSH keys; or sshkey add PUBLIC-KEY, or sshkey remove ID.")
_at_the_door("colour|color", "Set colour on, off or auto, for this session.")
_at_the_door(
    "@banip", "List the banned addresses; or @banip NAME or ADDRESS, then for how long, and why.", "admin"
)
_at_the_door("@unbanip", "Let an address in again.", "admin")


@system.verb("@reload", name="@reload", role="builder")
def reload(act: Act) -> None:
    """Apply the world's files as they are now."""
    if places_of(act.actor) is not None:
        raise Refusal("A reload changes the whole world, and you may build only in part of it.")
    act._request = RELOAD


@system.verb("@undo", name="@undo_own", role="builder")
def undo_own(act: Act) -> None:
    """Take back the last thing that you built or changed. Type it again for the one before."""
    act._request = UNDO_OWN
    act.tell("Only a world with a history can undo; in a Simulation, use supposing().")
