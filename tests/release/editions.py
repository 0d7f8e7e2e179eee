"""All that an edition fixes, as lines of text. `python -m tests.release.editions N` prints those of edition N."""

import inspect
import sys

from oldgrowth import World, stock
from oldgrowth.systems.jobs.elements import JOBS
from oldgrowth.testing import Simulation

PROSE = {"description", "aliases", "plural", "collective", "noun", "preposition", "once_built"}


def rulebook_of(edition):
    world = World("plain") if edition == 1 else World("plain", edition=edition)
    world.use(stock.system)
    return Simulation(world)._engine.scope.rulebook


def is_always_on(verb):
    """These give way to a world's own, so they may be added to in any edition."""
    return bool(verb.role) or not verb.apply.__module__.startswith(("oldgrowth.systems.", "oldgrowth.stock"))


def fixed_by(edition):
    rulebook = rulebook_of(edition)
    lines = {f"timer {name}" for name in rulebook.timers}
    for name, kind in rulebook.kinds.items():
        lines.add(f"kind {name}")
        lines |= {
            f"default {name} {key} {value!r}" for key, value in kind.defaults.items() if key not in PROSE
        }
    for name, trait in rulebook.traits.items():
        lines.add(f"trait {name}")
        lines |= {f"key {key} {name} {value!r}" for key, value in trait.defaults.items()}
    for name, verb in rulebook.verbs.items():
        if not is_always_on(verb):
            lines.add(f"verb {name}")
            lines |= {f"word {word}" for pattern in verb.patterns for word in pattern.first_words}
    lines |= {f"xml {cls.element_name}" for cls, _ in rulebook.contributions(JOBS) if inspect.isclass(cls)}
    return lines


if __name__ == "__main__":
    print(*sorted(fixed_by(int(sys.argv[1]))), sep="\n")
