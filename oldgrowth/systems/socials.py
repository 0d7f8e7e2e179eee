"""Gestures that need no words: `smile`, or `wave to bubba`. Each is a verb, so a rule can answer it."""

from oldgrowth import Act, Entity, Refusal, System, in_sight

__all__ = ["system"]

system = System("socials")

# Each gesture, with the word that leads to whoever it is for.
_GESTURES = {
    "bow": "to",
    "cheer": "for",
    "clap": "for",
    "frown": "at",
    "grin": "at",
    "laugh": "at",
    "nod": "to",
    "shrug": "at",
    "sigh": "at",
    "smile": "at",
    "wave": "to",
    "wink": "at",
}


def _declare(gesture: str, link: str) -> None:
    def rule(act: Act, other: Entity | None = None) -> None:
        if act.actor.get("muted"):
            raise Refusal("You have been muted, so nobody would notice.")
        if other is None or other == act.actor:
            act.notify(f"{{Actor}} {{{gesture}}}.")
        else:
            act.notify(f"{{Actor}} {{{gesture}}} {link} {{other}}.")

    rule.__doc__ = f"{gesture.capitalize()}, or {gesture} {link} someone."
    links = "|".join(dict.fromkeys([link, "at", "to"]))
    patterns = (gesture, f"{gesture} {links} {{other}}", f"{gesture} {{other}}")
    system.verb(*patterns, name=gesture, other=in_sight())(rule)


for _gesture, _link in _GESTURES.items():
    _declare(_gesture, _link)
