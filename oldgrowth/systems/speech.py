"""Talking. What is said is heard, and kept beside the event, but never enters state."""

from oldgrowth import Act, Sound, System, Text

__all__ = ["system"]

system = System("speech")


@system.verb("say {words}", words=Text())
def say(act: Act, words: str) -> None:
    """Speak to those near you."""
    act.notify(sound=Sound("voices", 60, '{Actor} {say}, "{words}"'))
