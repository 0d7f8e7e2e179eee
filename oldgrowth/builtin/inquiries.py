"""Moderators' questions about history. A rule only checks the role and finds what is meant; the service answers."""

import re
from dataclasses import dataclass

from oldgrowth.engine.act import Act
from oldgrowth.engine.inputs import player_named
from oldgrowth.entities.entity import Entity
from oldgrowth.entities.misnaming import Ambiguous
from oldgrowth.entities.slots import in_sight
from oldgrowth.errors import Refusal
from oldgrowth.language.grammar import Text
from oldgrowth.rules.system import System

system = System("inquiries")
_OPTIONS_START = re.compile(r"(?:^|\s)(?=--|[a-z-]+=)|$").search
_IN_SIGHT = in_sight()
_FILTERS = """Narrow it with --since WHEN, --until WHEN, --actor NAME, --not-actor NAME, --verb VERB, --not-verb VERB,
--entity NAME, --near PLACE, --radius METRES, --text WORDS, --speech and --changed. Add --everyone for
what citizens and nature did too."""


@dataclass(frozen=True)
class Inquiry:
    verb: str
    options: str
    subject: str  # a name, if the moderator can see it; or else as typed
    is_player: bool = False
    is_here: bool = False  # then `subject` is a position


def _inquire(act: Act, words: str) -> Inquiry:
    found = _OPTIONS_START(words)
    assert found is not None
    subject, options = words[: found.start()].strip().strip('"'), words[found.start() :]
    if subject.lower() == "here":
        return Inquiry(act.verb, options, str(act.actor.place or ""), is_here=True)
    if player := act.actor if subject.lower() == "me" else player_named(act._scope, subject):
        return Inquiry(act.verb, options, player.name, is_player=True)
    if subject and not act.find(subject) and not subject.lstrip("#").isdigit():
        try:
            if isinstance(thing := _IN_SIGHT.resolve(act.actor, subject, "see"), Entity):
                subject = thing.name
        except Ambiguous:
            raise
        except Refusal:
            pass  # history may know it
    return Inquiry(act.verb, options, subject)


def _declare(name: str, role: str, about: str) -> None:
    def rule(act: Act, words: str = "") -> None:
        act._request = _inquire(act, words)
        act.tell("That works only when you are connected. The operator has the command line.")

    rule.__doc__ = about
    patterns = (
        [f"{name} {{words}}"] if name == "@undo" else [name, f"{name} {{words}}"]
    )  # bare, it is a builder's
    system.verb(*patterns, name=name, role=role, words=Text())(rule)


_declare(
    "@audit",
    "auditor",
    f"""List what players did, the newest first: here, to a thing, or by a player.

{_FILTERS}
--count-by actor, verb, place or hour gives the busiest instead.""",
)
_declare(
    "@why",
    "auditor",
    "List the events that made a thing, a player or here as it is. --key KEY asks of one key.",
)
_declare(
    "@custody",
    "auditor",
    "List each holder that a thing has had, or what changed hands here or with a player.",
)
_declare("@reports", "auditor", "List what players have reported, the newest first.")
_declare("@undos", "auditor", "List the undos that have been made, the newest first.")
_declare("@more", "auditor", "Show the next page of your last question about history.")
_declare(
    "@undo",
    "admin",
    f"""Preview taking back what was done here, to a thing, by a player, or in one event. Then: @undo --apply.

{_FILTERS}
--operation N takes back an earlier undo.""",
)
