"""Questions and menus. The one that a player has pending is in their state, so it outlasts a restart, and re-runs."""

import inspect
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from oldgrowth.engine.intentions import VerbIntention
from oldgrowth.entities.entity import Entity
from oldgrowth.entities.perception import sight_of
from oldgrowth.errors import StateError
from oldgrowth.graph.retrievers import numbered
from oldgrowth.graph.search import search
from oldgrowth.language.plain import plain_line
from oldgrowth.language.templates import render
from oldgrowth.limits import MAX_CHOICES
from oldgrowth.log.events import COMMAND
from oldgrowth.rules.records import Verb
from oldgrowth.state.journal import ANYTHING
from oldgrowth.state.values import freeze

if TYPE_CHECKING:
    from oldgrowth.engine.act import Act

QUESTION = "_question"  # no world can have such a key
ANSWERS = "$answer"  # among the arguments of an answer's event: the value that was chosen, or null

Question = Mapping[str, Any]


def put_question(
    act: "Act",
    asked: Entity,
    template: str,
    then: Verb,
    choices: Sequence[str] | Mapping[str, object] | None,
    by: Entity | None,
    values: Mapping[str, object],
) -> None:
    journal = act._scope.journal
    if journal.writable not in (ANYTHING, asked.number):
        raise StateError(
            "a question changes the one who is asked, which this rule may not do; queue a verb that asks"
        )
    try:
        inspect.signature(then.apply).bind(act, answer=None, **values)
    except TypeError as error:
        raise StateError(
            f"the rule of {then.name} must take (act, answer), and each value that is given: {error}"
        ) from None
    meanings = choices if isinstance(choices, Mapping) else {label: label for label in choices or ()}
    if choices is not None and (isinstance(choices, str) or not 0 < len(meanings) <= MAX_CHOICES):
        raise StateError(
            f"a menu is a list of 1 to {MAX_CHOICES} labels, or a dict from those to their values"
        )
    question = {
        "text": render(template, {**act.roles, **values, **({"by": by} if by else {})}, asked),
        "verb": then.name,
        "choices": [(plain_line(label), value) for label, value in meanings.items()],
        "by": by and by.name,
        "values": dict(values),
    }
    journal.pin(asked.number, QUESTION, freeze(question))
    act.tell("{question}", to=asked, question=text_of(question))


def pending(player: Entity) -> Question | None:
    """One whose asker is out of sight is waiting, and not pending."""
    question: Question | None = player.get(QUESTION)
    if question is None or question["verb"] not in player._scope.rulebook.verbs:
        return None
    if question["by"] is None:
        return question
    by = player.find(question["by"])
    try:
        return question if by and any(search(player, sight_of(player) & numbered(by.number))) else None
    except Exception:  # a rule that fails in every search must not keep them from typing
        return None


def text_of(question: Question) -> str:
    return "\n".join(
        [question["text"], *(f"  {n}. {label}" for n, (label, _) in enumerate(question["choices"], 1))]
    )


def answer_in(line: str, player: Entity, question: Question) -> "Answering | None":
    """A menu takes a number, a label, or words of one label that start no command. With no menu, nearly any line."""
    choices, words = question["choices"], _words(line)
    if not choices:
        return (
            None
            if not line or line.startswith("@") or words == ["quit"]
            else Answering(player, question, line, line)
        )
    picked = [each for n, each in enumerate(choices, 1) if words == [str(n)]]
    picked = picked or [each for each in choices if words == _words(each[0])]
    if not picked and words and line.split()[0].lower() not in player._scope.rulebook.grammar:
        picked = [each for each in choices if set(words) <= set(_words(each[0]))]
    return Answering(player, question, line, picked[0][1]) if words and len(picked) == 1 else None


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


class Answering(VerbIntention):
    origin = COMMAND

    def __init__(self, player: Entity, question: Question, line: str, answer: object) -> None:
        self._rule, self._question = player._scope.rulebook.verbs[question["verb"]], question
        self.actor, self.verb, self.line = player.number, self._rule.name, line
        self._args = {**question["values"], "answer": answer}

    def validate(self, act: "Act") -> None:
        if by := self._question["by"] and act.find(self._question["by"]):
            act.involve(by=by)
        act._args[ANSWERS] = self._args["answer"] if self._question["choices"] else None
        VerbIntention.validate(self, act)

    def apply(self, act: "Act") -> None:
        """A refusal takes this back too, and so the question stands."""
        act._scope.journal.unpin(self.actor, QUESTION)
        VerbIntention.apply(self, act)
