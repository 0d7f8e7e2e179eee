"""The four steps by which every intention resolves, whether a command, a timer, a handler or an input made it.

1. **validate**, with state frozen: do the actor and the things named exist, and are they within reach?
2. **offer**: the things involved, the place and the zone may refuse it, change it or add to it.
3. **apply**: its rule, and then any `when` rules, change state through the journal. The act holds what is to be told.
4. **notify**: those who perceived it get their messages, and those with a handler get an intention of their own.

A refusal or an exception in the first three rolls the journal back, and drops what was held. The fourth then
carries only the refusal, or an apology. Either way the intention ends as at most one event. No rule can change
state but in `perform`, or for a supposition that is taken back.
"""

from typing import TYPE_CHECKING

from oldgrowth.engine.conservation import check_deed
from oldgrowth.engine.intentions import Intention
from oldgrowth.engine.output import Output
from oldgrowth.entities.entity import Entity
from oldgrowth.entities.moving import around
from oldgrowth.entities.stacks import settle_stacks, take_portions
from oldgrowth.errors import Refusal
from oldgrowth.log.events import DONE, INPUT
from oldgrowth.state.journal import NOTHING

if TYPE_CHECKING:
    from oldgrowth.engine.act import Act


def perform(act: "Act", intention: Intention) -> None:
    """Validates, offers and applies. If it raises, the caller rolls the journal back."""
    scope = act._scope
    scope.journal.writable = NOTHING
    intention.validate(act)
    scope.journal.writable = intention.may_change
    if intention.portions:
        take_portions(act, intention.portions)
    if intention.is_offered and act.verb in scope.rulebook.offered_verbs:
        offer(act)
    intention.apply(act)
    if scope.rulebook.parts and (intention.is_offered or intention.origin == INPUT):
        answer(act, act.verb)
    intention.review(act)
    if stacks := scope.stacks_in(scope.journal.changes):
        settle_stacks(scope, stacks)
    if scope.rulebook.deed_invariants and intention.origin != INPUT:
        check_deed(scope, act.verb)
    scope.journal.writable = NOTHING


def offer(act: "Act") -> None:
    """Gives a say to the actor and the things named, and then to all that the actor is inside."""
    involved = [role for role in act.roles.values() if isinstance(role, Entity)]
    for entity in dict.fromkeys(involved + around(act.actor)):
        for rule in act._scope.behaviour(entity.number).offers.get(act.verb, ()):
            rule(act, entity)


def offer_as(act: "Act", verb: str, **slots: object) -> None:
    """For a part of a deed that is another verb in all but name, as each room of a long walk is a `go`."""
    if verb in act._scope.rulebook.offered_verbs:
        own = act.verb, act.roles
        act.verb, act.roles = verb, {"actor": act.actor, **slots}
        try:
            offer(act)
            if any(act.roles.get(name) != value for name, value in slots.items()):
                raise Refusal("Something turns you aside, and you go no further.")
        except Refusal as refusal:
            refusal.values = {**act.roles, **refusal.values}
            raise
        finally:
            act.verb, act.roles = own


def answer(act: "Act", name: str) -> None:
    """Runs the `when` rules of each that has a role, and still exists."""
    for part in act._scope.rulebook.parts.get(name, ()):
        entity = act.roles.get(part.role)
        if isinstance(entity, Entity) and entity.exists and entity.has(part.trait):
            part.apply(act, entity)


def notify(act: "Act", intention: Intention, cause: int | None, output: Output) -> None:
    """Lets out the messages that the act held, and gives what is to follow it its cause."""
    output.messages += act._messages
    output.channel_lines += act._channel_lines
    if intention.series is not None and act._outcome != DONE:
        act._follow_ups.append(intention.series.fail())
    for follow_up in act._follow_ups:
        follow_up.cause = cause
