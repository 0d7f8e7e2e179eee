"""What is a player's own: how they look to others, and their short ways of typing commands."""

import re
from collections.abc import Mapping, Sequence

from oldgrowth import Act, Entity, Refusal, System, Text, Trait
from oldgrowth.toolkit import Word, is_command, secret_alias

__all__ = ["Persona", "system"]

system = System("persona")
MAX_ALIASES = 40
MAX_DESCRIPTION_CHARS = 1_000


@system.trait
class Persona(Trait):
    """`shorthands` has kept words alone: for the `secret_alias` of each, its name and what it stands for."""

    shorthands: Mapping[str, Sequence[str]] = {}


system.amend("player", Persona)


@system.verb("describe me|myself|self as {words}", "describe me|myself|self {words}", words=Text())
def describe_me(act: Act, words: str) -> None:
    """Write what others see when they examine you. To take it away, type describe me as nothing."""
    if len(words) > MAX_DESCRIPTION_CHARS:
        raise Refusal("A description may have {most} letters at most.", most=f"{MAX_DESCRIPTION_CHARS:,}")
    if words.lower() == "nothing":
        del act.actor.description
        return act.tell("You are nondescript again.")
    act.actor.description = act.keep(words)
    return act.tell("Whoever examines you will read: {words}")


@system.verb("alias {word} =|as|to {line}", "alias {word} {line}", word=Word(), line=Text())
def set_alias(act: Act, word: str, line: str) -> None:
    """Make a short word stand for a command: alias ft fell tree. Whatever you type after it is added."""
    known = act.actor.get("shorthands", {})
    if not re.fullmatch(r"[^\W_]{1,20}", word):
        raise Refusal("An alias is one word, of up to 20 letters and digits.")
    if is_command(act.actor, word) or word.lower() in act.actor.get("channels", ()):
        raise Refusal("'{word}' is a command already; choose another word.")
    if len(known) >= MAX_ALIASES and secret_alias(word) not in known:
        raise Refusal("You may have {most} aliases at most; unalias one.", most=MAX_ALIASES)
    act.actor.shorthands = {**known, secret_alias(word): [act.keep(word), act.keep(line)]}
    act.tell("'{word}' now stands for '{line}'.")


@system.verb("aliases|alias")
def list_aliases(act: Act) -> None:
    """List your aliases."""
    lines = [f"{word} = {line}" for word, line in act.actor.get("shorthands", {}).values()]
    act.tell("{lines}", lines="\n".join(lines) or "You have none. To make one: alias ft fell tree.")


@system.verb("unalias {word}", word=Word())
def unalias(act: Act, word: str) -> None:
    """Forget an alias; or with unalias all, every one."""
    known = dict(act.actor.get("shorthands", {}))
    if known.pop(secret_alias(word), None) is None:
        if word.lower() != "all" or not known:
            raise Refusal("You have no alias '{word}'.")
        known = {}
    act.actor.shorthands = known
    act.tell("Forgotten.")


@system.rewording
def by_alias(actor: Entity, word: str, rest: str) -> str | None:
    found = (known := actor.get("shorthands")) and known.get(secret_alias(word))
    return f"{found[1]} {rest}" if found else None


system.synonym("desc|setdesc|description|@desc {words}", "describe me as {words}")
system.synonym("nick {rest}", "alias {rest}")
system.help_page(
    "you|me|character|description|aliases",
    "Others see your description when they examine you.",
    ["describe_me", "set_alias", "list_aliases", "unalias", "ignore_player", "unignore_player"],
)
