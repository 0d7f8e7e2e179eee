"""Why a thing is as it is."""

from oldgrowth.language.english import suggestion
from oldgrowth.log.events import Event
from oldgrowth.state import changes
from projections.audit import cell_of
from projections.searching import last_changes
from service.errors import BadInput
from service.history.reading import events_at
from service.history.trail import Trail
from service.limits import MAX_CAUSES


def why(trail: Trail, typed: str, key: str | None) -> list[Event]:
    """The last event to set each of an entity's keys (or one), its making or its end, and their causes.

    They come oldest first.
    """
    name = trail.name_of(typed)
    end, birth = _life_of(trail, name)
    keys = [key] if key else [] if end else [*_keys_of(trail, name), changes.PAINT, changes.SCATTER]
    after = birth.position if birth else 0
    setters = last_changes(trail.log, [cell_of(name, each) for each in keys], after, trail.head)
    if key and not setters and not end and key not in (known := _keys_of(trail, name)):
        raise BadInput(
            f"{name} has no key {key!r}; `oldgrowth state {name}` lists them.{suggestion(key, known)}"
        )
    found = [end, None if key and setters else birth, *events_at(trail.log, setters.values())]
    reasons = {event.position: event for event in found if event}
    for event in list(reasons.values()):
        for _ in range(MAX_CAUSES):
            if event.cause is None or event.cause in reasons:
                break
            event = next(events_at(trail.log, [event.cause]))
            reasons[event.position] = event
    return [reasons[position] for position in sorted(reasons)]


def _life_of(trail: Trail, name: str) -> tuple[Event | None, Event | None]:
    """The end, if it has come, and the making of the last entity to have a name."""
    end = None
    for event, change in trail.makings_of(name):
        if change.after:
            return end, event
        end = end or event
    scatter = trail.scatter_of(name)
    return end, scatter[0] if scatter else None


def _keys_of(trail: Trail, name: str) -> list[str]:
    state = trail.world()
    return [
        changes.KIND,
        changes.POSITION,
        *(state.values_of(number) if (number := state.find(name)) else ()),
    ]
