"""Gestures that need no words: `smile`, or `wave to bubba`. Each is a verb, so a rule can answer it."""

from oldgrowth import Act, Entity, Refusal, System, in_sight

__all__ = ["system"]

system = System("socials")

# Each gesture, with the word that leads to whoever it is for.
_GESTURES = {
    "applaud": "",
    "beckon": "to",
    "blush": "at",
    "bow": "to",
    "cheer": "for",
    "clap": "for",
    "cry": "over",
    "dance": "with",
    "frown": "at",
    "giggle": "at",
    "glare": "at",
    "grin": "at",
    "groan": "at",
    "laugh": "at",
    "nod": "to",
    "point": "at",
    "salute": "",
    "shrug": "at",
    "sigh": "at",
    "sing": "to",
    "smile": "at",
    "wave": "to",
    "whistle": "at",
    "wink": "at",
    "yawn": "at",
}
_NEEDING_ANOTHER = ("comfort", "greet", "hug", "poke", "thank")
system.happening("gesture", "other")


def _declare(gesture: str, link: str) -> None:
    deed = " ".join(filter(None, [f"{{Actor}} {{{gesture}}}", link, "{other}."]))

    def rule(act: Act, other: Entity | None = None) -> None:
        if act.actor.get("muted"):
            raise Refusal("You have been muted, so nobody would notice.")
        is_alone = other is None or (other == act.actor and gesture in _GESTURES)
        act.notify(f"{{Actor}} {{{gesture}}}." if is_alone else deed, gesture=gesture)
        act.happen("gesture", gesture=gesture)

    patterns = [f"{gesture} {{other}}"]
    rule.__doc__ = " ".join(filter(None, [gesture.capitalize(), link, "someone."]))
    if gesture in _GESTURES:
        links = "|".join(dict.fromkeys(filter(None, [link, "at", "to"])))
        patterns = [gesture, f"{gesture} {links} {{other}}", *patterns]
        rule.__doc__ = f"{gesture.capitalize()}, or {rule.__doc__.lower()}"
    system.verb(*patterns, name=gesture, other=in_sight())(rule)


for _gesture in (*_GESTURES, *_NEEDING_ANOTHER):
    _declare(_gesture, _GESTURES.get(_gesture, ""))

system.synonym("socials|emotes|gestures", "help socials")
system.help_page(
    "socials|gestures|emotes",
    "Type one alone, or with a name: wave to Ann. For anything else there is emote.",
    sorted([*_GESTURES, *_NEEDING_ANOTHER]),
)
