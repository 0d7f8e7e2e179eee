"""The refusals for a thing that was named and cannot be had, and how each is worded."""

from collections.abc import Sequence

from oldgrowth.entities.entity import Entity
from oldgrowth.entities.perception import glance_of, is_away, veil_over
from oldgrowth.errors import Refusal
from oldgrowth.graph.ideas import Idea
from oldgrowth.graph.search import search
from oldgrowth.language.english import listed, near_guess
from oldgrowth.rules.traits import Living

MAX_OFFERED = 8  # things in a question, or names in a hint
# What a look calls people whom it does not name, and whether those are the ones who are away.
_GATHERINGS = {"sleeper": True, "sleepers": True, "crowd": False}


class Ambiguous(Refusal):
    closeness = 3
    slot = ""
    count = ""  # as it is to stand before whichever is chosen
    lines: Sequence[str] = ()  # what each choice stands for, if not the same line with that in the slot

    def __init__(self, choices: Sequence[Idea]) -> None:
        self.choices = choices
        labels = [choice.label for choice in choices]
        noun = labels[0].split()[-1]
        if all(label.endswith(f" {noun}") for label in labels):
            short = [f"the {label.removesuffix(f' {noun}')}" for label in labels]
            super().__init__("Which {noun}, {choices}?", noun=noun, choices=listed(short, "or"))
        else:
            whole = [choice.label if choice.is_proper else f"the {choice.label}" for choice in choices]
            super().__init__("Which do you mean, {choices}?", choices=listed(whole, "or"))


class NotSeen(Refusal):
    """Nothing in sight answers to its value `phrase`."""


class Unfit(Refusal):
    """The thing is there, but is not the sort for this verb."""

    closeness = 1


class Unreachable(Refusal):
    closeness = 2


class OneAtATime(Unreachable):
    """A count that was not spelt out. If another slot cannot be filled, that is the real reason."""


def unfit(verb: str, thing: object) -> Unfit:
    return Unfit("You can't {verb} {thing}.", verb=verb.replace("_", " "), thing=thing)


def not_inside(holder: object, phrase: str) -> Refusal:
    if isinstance(holder, Entity) and not holder.get("open", True) and not holder.get("transparent"):
        return Unreachable("{Holder} {be} shut.", holder=holder)
    if isinstance(holder, Entity) and holder.has(Living):
        return Unreachable("{Holder} {keep} hold of what {they} {carry}.", holder=holder)
    if phrase in ("all", "everything"):
        return Unreachable("There is nothing to take from {holder}.", holder=holder)
    return Unreachable("You find no '{phrase}' in {holder}.", phrase=phrase, holder=holder)


def not_seen(actor: Idea, phrase: str) -> Refusal:
    """The same words for a thing that is hidden as for one that does not exist."""
    if veil := veil_over(actor):
        return Refusal(veil.veil or "", barrier=veil.barrier)
    if phrase in ("all", "everything"):
        return Refusal("There is nothing here for that.")
    if phrase.startswith("#") or phrase in ("it", "him", "her", "them"):
        return Refusal("You don't see that here.")
    if isinstance(actor, Entity) and phrase in _GATHERINGS:
        names = _people_near(actor, are_away=_GATHERINGS[phrase])
        answer = (
            f"Name one of them, such as {listed(names, 'or')}." if names else f"You see no '{phrase}' here."
        )
        return Refusal(
            "{answer}", answer=answer
        )  # one template, since who is playing must not show in an event
    hint = ""
    if not isinstance(actor, Entity) or not actor._scope.kind_words.issuperset(
        phrase.split()
    ):  # a word for some kind of thing is no slip
        labels = {path.seen.label for path in search(actor, glance_of(actor))}
        words = {word for label in labels for word in label.split()[-1:]}
        hint = near_guess(phrase, sorted(word.casefold() for word in words - {phrase}))
    return NotSeen("You see no '{phrase}' here.{hint}", phrase=phrase, hint=hint)


def _people_near(actor: Entity, are_away: bool) -> list[str]:
    scope, paths = actor._scope, sorted(search(actor, glance_of(actor)), key=lambda path: path.distance_m)
    labels = {
        path.seen.label: None
        for path in paths
        if isinstance(person := path.target, Entity)
        and person != actor
        and scope.table.is_person(person.number)
        if is_away(person) == are_away
    }
    return list(labels)[:MAX_OFFERED]
