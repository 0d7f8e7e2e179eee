"""Talking. What is said is heard, and kept beside the event, but never enters state."""

from oldgrowth import Act, Entity, Living, Refusal, Sound, System, Text, within_reach
from oldgrowth.toolkit import Word, capitalise, find_player

__all__ = ["system"]

system = System("speech")


@system.verb("say {words}", words=Text())
def say(act: Act, words: str) -> None:
    """Speak to those near you."""
    act.notify(sound=Sound("voices", 60, '{Actor} {say}, "{words}"'))


@system.verb("shout|yell {words}", words=Text())
def shout(act: Act, words: str) -> None:
    """Be heard in the next room, or far across open ground."""
    act.notify(sound=Sound("shouting", 84, '{Actor} {shout}, "{words}"'))


@system.verb(
    "whisper {other} {words}",
    "whisper to {other} {words}",
    "whisper {words} to {other}",
    other=within_reach(Living),
    words=Text(),
)
def whisper(act: Act, other: Entity, words: str) -> None:
    """Say something for one listener alone."""
    if other == act.actor:
        raise Refusal("You know that already.")
    spoken = '{Actor} {whisper} to {other}, "{words}"'
    act.notify("{Actor} {whisper} something to {other}.", Sound("whispering", 20, spoken), unless=[other])
    act.tell(spoken, to=other)


@system.verb("tell {player} {words}", player=Word(), words=Text())
def tell(act: Act, player: str, words: str) -> None:
    """Say something to a player, wherever they are. One who is not playing just now never hears it."""
    other = find_player(act, player)
    if other is None or other == act.actor:
        raise Refusal("There is no other player named '{player}'.")
    act.involve(other=other)
    for reader in (act.actor, other):
        act.tell('{Actor} {tell} {other}, "{words}"', to=reader)


@system.verb("emote|pose|me {words}", words=Text())
def emote(act: Act, words: str) -> None:
    """Show what you are doing: `emote waves` reads as "Bubba waves."."""
    words += "." if words[-1].isalnum() else ""
    act.notify("{Actor} {words}", unless=[act.actor], words=words)
    act.tell("{name} {words}", name=capitalise(act.actor.label), words=words)


def _unless_muted(act: Act, **_: object) -> None:
    if act.actor.get("muted"):
        raise Refusal("You have been muted, so nobody would hear.")


for verb in (say, shout, whisper, tell, emote):
    verb.validate(_unless_muted)
