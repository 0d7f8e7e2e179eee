"""`ignore`: not hearing from another player, by any means. Only one who ignores somebody has the trait."""

from collections.abc import Callable

from oldgrowth import (
    Act,
    Annotation,
    Entity,
    Link,
    Notification,
    Path,
    Player,
    Refusal,
    Retriever,
    System,
    Trait,
)
from oldgrowth.toolkit import Word, capitalise, find_player, listed

__all__ = ["Ignoring", "check_heard", "ignores", "system"]

system = System("ignoring")
MAX_IGNORED = 100
_SPEECH = ("say", "shout", "emote", "whisper")


class Deaf(Annotation):
    barrier: Entity

    def alter(self, notification: Notification) -> Notification:
        verb, _, sound, roles = notification
        is_expression = verb in _SPEECH or "gesture" in roles or bool(sound and sound.speech)
        if is_expression and ignores(self.barrier, roles["actor"].name):
            return notification._replace(sight=None, sound=None)
        return notification


@system.trait
class Ignoring(Trait):
    ignored: tuple[str, ...] = ()

    def annotate(self, entity: Entity, link: Link, path: Path, retriever: Retriever) -> Annotation | None:
        return Deaf(entity) if retriever.outward and link.target == entity else None


def ignores(reader: Entity, name: str) -> bool:
    return reader.has(Ignoring) and name in reader.ignored


def check_heard(act: Act, other: Entity | None) -> None:
    """Refuses an actor whom the other ignores."""
    if other is not None and ignores(other, act.actor.name):
        raise Refusal("{Other} {be} not listening to you.", other=other)


def _unless_ignored(other: Callable[[Act], Entity | None]) -> Callable[[Act, Entity], None]:
    return lambda act, _: check_heard(act, other(act))


for _verb in ("whisper", "give"):
    system.offer(_verb, Ignoring)(_unless_ignored(lambda act: act.roles["other"]))
system.offer("tell", Player)(_unless_ignored(lambda act: find_player(act, act.roles["player"])))


@system.verb("ignore {player}", "ignore", player=Word(), name="ignore_player")
def ignore(act: Act, player: str = "") -> None:
    """Stop hearing from a player: speech, gestures, channels, mail, notices and gifts. Bare, it lists them."""
    actor, names = act.actor, act.actor.get("ignored", ())
    if not player:
        return act.tell("You are ignoring {names}.", names=listed([*map(capitalise, names)]) or "nobody")
    other = find_player(act, player)
    if other is None or other == actor:
        raise Refusal("There is no other player named '{player}'.")
    if other.name in names:
        raise Refusal("You are ignoring {other} already.", other=other)
    if len(names) >= MAX_IGNORED:
        raise Refusal("You can ignore {most} players at most.", most=MAX_IGNORED)
    act.add_trait(actor, Ignoring)
    actor.ignored = [*names, other.name]
    return act.tell("You will hear no more from {other}, until you unignore them.", other=other)


@system.verb("unignore {player}", player=Word(), name="unignore_player")
def unignore(act: Act, player: str) -> None:
    """Hear from a player again."""
    actor, other = act.actor, find_player(act, player)
    name = other.name if other else player
    if not ignores(actor, name):
        raise Refusal("You are not ignoring '{player}'.")
    actor.ignored = [each for each in actor.ignored if each != name]
    if not actor.ignored:
        act.remove_trait(actor, Ignoring)
        del actor.ignored
    act.tell("You will hear {name} again.", name=capitalise(name))


system.synonym("block|mute|gag {player}", "ignore {player}")
system.synonym("unblock|unmute {player}", "unignore {player}")
