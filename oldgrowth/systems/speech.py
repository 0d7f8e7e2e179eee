"""Talking. What is said is heard, and kept beside the event, but never enters state."""

from oldgrowth import Act, Entity, Living, NotMeant, Refusal, Sound, System, Text
from oldgrowth.toolkit import Word, capitalise, find_player, listener, tell_if_away

__all__ = ["system"]

system = System("speech")
_UNHEARD = "{Other} {be} away, and did not hear."  # an offer may put other words in the role `if_away`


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
    other=listener(Living),
    words=Text(),
)
def whisper(act: Act, other: Entity, words: str) -> None:
    """Say something for one listener alone. If there is any doubt who is meant, you are asked."""
    if other == act.actor:
        raise Refusal("You know that already.")
    spoken = '{Actor} {whisper} to {other}, "{words}"'
    act.notify("{Actor} {whisper} something to {other}.", Sound("whispering", 20, spoken), unless=[other])
    act.tell(spoken, to=other)
    tell_if_away(act, other, act.roles.get("if_away", _UNHEARD))


@system.verb("tell {player} {words}", player=Word(), words=Text())
def tell(act: Act, player: str, words: str) -> None:
    """Say something to a player, wherever they are. You are told if they are away."""
    other = find_player(act, player)
    assert other is not None
    act.involve(other=other)
    for reader in (act.actor, other):
        act.tell('{Actor} {tell} {other}, "{words}"', to=reader)
    tell_if_away(act, other, act.roles.get("if_away", _UNHEARD))


@system.verb("emote|pose|me {words}", words=Text())
def emote(act: Act, words: str) -> None:
    """Show what you are doing: `emote waves` reads as "Bubba waves."."""
    words += "." if words[-1].isalnum() else ""
    gap = "" if words.startswith(("'s ", "\u2019s ", ",")) else " "
    act.notify("{Actor}{gap}{words}", unless=[act.actor], gap=gap, words=words)
    act.tell("{name}{gap}{words}", name=capitalise(act.actor.label), gap=gap, words=words)


def _unless_muted(act: Act, **_: object) -> None:
    if act.actor.get("muted"):
        raise Refusal("You have been muted, so nobody would hear.")


@tell.validate
def _is_to_a_player(act: Act, player: str, words: str) -> None:
    _unless_muted(act)
    if find_player(act, player) in (None, act.actor):
        raise NotMeant("There is no other player named '{player}'.")


for verb in (say, shout, whisper, emote):
    verb.validate(_unless_muted)
