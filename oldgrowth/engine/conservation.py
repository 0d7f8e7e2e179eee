"""Invariants of deeds. Each is asked before a deed commits, so what it forbids never enters history."""

from collections import Counter

from oldgrowth.entities.scope import Scope
from oldgrowth.entities.stacks import ledger_of
from oldgrowth.state.changes import ENTITY, KIND, SCATTER


def check_deed(scope: Scope, verb: str) -> None:
    """Raises AssertionError. A builder's command may make what it likes, unless an invariant names it."""
    rulebook = scope.rulebook
    if not (made := _made(scope)):
        return
    is_privileged = verb in rulebook.verbs and rulebook.verbs[verb].role
    for invariant in rulebook.deed_invariants:
        if verb in invariant.verbs or not (invariant.verbs or is_privileged):
            verdict = invariant.check(made)
            if verdict is not None and not verdict:
                raise AssertionError(f"the invariant {invariant.name} forbids {verb} to make {dict(made)}")


def _made(scope: Scope) -> Counter[str] | None:
    """By kind, counting each of a stack. What was used up counts against it."""
    changes = scope.journal.changes
    stacks = scope.stacks_in(changes)
    amounts = [(pile.kind, pile.amount) for pile in ledger_of(scope, stacks)["piles"]] if stacks else []
    for change in [change for change in changes if change[2] in (ENTITY, KIND, SCATTER)]:
        for side, sign in ((change.before, -1), (change.after, 1)):
            if side and change.key == SCATTER:
                amounts.append((side["kind"], sign * side["count"]))
            elif side and (kind := side if change.key == KIND else side["kind"]) not in scope.stack_kinds:
                amounts.append((kind, sign))
    if not amounts:
        return None
    made = Counter[str]()
    for kind, amount in amounts:
        made[kind] += amount
    return Counter({kind: amount for kind, amount in made.items() if amount})
