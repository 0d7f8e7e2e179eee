"""Each holder that a thing has had, and where those holders went meanwhile."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from oldgrowth.log.events import Event
from oldgrowth.state import changes
from service.history.natures import Natures
from service.history.trail import Trail
from service.history.when import time_of
from service.limits import MAX_PAGE_ROWS


class Handover(NamedTuple):
    event: Event
    name: str
    place: str | None  # None: it was destroyed, or is nowhere

    @property
    def holder(self) -> str | None:
        return self.place and self.place.partition("#")[0]

    def record(self) -> dict[str, Any]:
        event = self.event
        time = time_of(event.time_us).isoformat(timespec="microseconds")
        when = {"position": event.position, "tick": event.tick, "time": time}
        what = {"holder": self.holder, "name": self.name, "place": self.place}
        return {**when, "actor": event.actor, "verb": event.verb, **what}


def custody(trail: Trail, typed: str) -> Iterator[dict[str, Any]]:
    """The newest first. Under `within` are the handovers of the bag or box that it was in, and of what held that."""
    name, upto = trail.name_of(typed), trail.head
    natures = Natures(trail)

    def outer(handover: Handover, after: int, upto: int) -> Iterator[Handover]:
        holder = handover.holder
        if holder is None or natures.is_living(holder) or natures.is_place(holder):
            return
        for each in _handovers(trail, holder, upto):
            yield from outer(each, max(after, each.event.position), upto)
            yield each
            if each.event.position <= after:
                return
            upto = each.event.position - 1

    for handover in _handovers(trail, name, upto):
        within = islice(outer(handover, handover.event.position, upto), MAX_PAGE_ROWS)
        yield {**handover.record(), "within": [each.record() for each in within][::-1]}
        upto = handover.event.position - 1


def _handovers(trail: Trail, name: str, upto: int) -> Iterator[Handover]:
    """The newest first. A move across one holder's ground is none."""
    for event in trail.moves_of(name, 0, upto):
        for _, changed, key, before, after, _ in reversed(event.changes):
            if (changed, key) == (name, changes.ENTITY):
                yield Handover(event, name, after and after["position"])
            elif (changed, key) == (name, changes.POSITION):
                handover = Handover(event, name, after)
                if handover.holder != Handover(event, name, before).holder:
                    yield handover
    if scatter := trail.scatter_of(name):
        yield Handover(scatter[0], name, scatter[1].name)
