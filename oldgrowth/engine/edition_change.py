"""Moving a living world to a later edition, whose stock names may once have been the world's own."""

from collections import Counter

from oldgrowth.engine.act import Act
from oldgrowth.entities.entity import Entity
from oldgrowth.rules.editions import FIRST
from oldgrowth.state.changes import TRAITS
from oldgrowth.state.state import ADMIN_NUMBER, Kind, State

EDITION = "edition"


def edition_of(state: State) -> int:
    edition: int = state.extras[ADMIN_NUMBER].own.get(EDITION, FIRST)
    return edition


def taken_over(act: Act, old_kinds: dict[str, Kind], first_new: int) -> list[str]:
    """What the world had under a name that now means something of stock's. Entities from `first_new` on are new."""
    state, rulebook = act._scope.state, act._scope.rulebook
    before, counts = rulebook.in_edition(edition_of(state)), Counter[tuple[str, str]]()
    for name in old_kinds.keys() & rulebook.kinds.keys() - before.kinds.keys():
        exactly = bytes(kind.name == name for kind in state.kinds_by_id)
        counts["kind", name] = sum(number < first_new for number in state.all_numbers(exactly))
    traits, timers = (
        rulebook.traits.keys() - before.traits.keys(),
        rulebook.timers.keys() - before.timers.keys(),
    )
    for number, extra in state.extras.items():
        if number < first_new:
            added = traits.intersection(extra.own.get(TRAITS, ())) - {
                *state.kind_of(number).defaults.get(TRAITS, ())
            }
            counts.update(("trait", name) for name in added)
            counts.update(("timer", timer.name) for timer in state.timers_of(number) if timer.name in timers)
    return [
        f"the {sort} {name!r} is a stock one in edition {rulebook.edition}, but the world has {count:,} of its own; "
        "give them another in a @world.once migration"
        for (sort, name), count in sorted(counts.items())
        if count
    ]


def greet_new_traits(act: Act, first_new: int) -> None:
    """Tells each trait that the edition brings of the entities that now have it."""
    scope = act._scope
    later = scope.rulebook.traits.keys() - scope.rulebook.in_edition(edition_of(scope.state)).traits.keys()
    for number in sorted(number for number in scope.state.extras if number < first_new):
        for trait in scope.behaviour(number).traits:
            if trait.name in later:
                trait.gained(act, Entity(scope, number))
