"""The audit trail: who did what, and why a thing is as it is."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from sqlalchemy import select, text

from oldgrowth.language.english import suggestion
from oldgrowth.log.events import Event
from oldgrowth.state import changes
from projections.audit import AUDIT, Filter, matching
from projections.sql import catch_up
from projections.things import THINGS, things
from service.errors import BadInput, NotFound
from service.history import entities
from service.history.reading import events_at, events_between
from service.history.when import Calendar
from service.limits import MAX_CAUSES
from service.store import Store

_FOLLOW_POLL_S = 0.2
_MAX_SUGGESTIONS_TRIED = 20_000
# One step of the index for each distinct value, however many rows there are.
_DISTINCT = """
    WITH RECURSIVE found AS (
        SELECT min({0}) AS value FROM audit
        UNION ALL SELECT (SELECT min({0}) FROM audit WHERE {0} > value) FROM found WHERE value IS NOT NULL
    ) SELECT value FROM found WHERE value IS NOT NULL LIMIT {1}"""


class Trail:
    """Sees every event that was committed before it was made."""

    def __init__(self, store: Store) -> None:
        self._store, self._log = store, store.log
        self.head = catch_up(store.log, AUDIT, store.meter)

    def events(
        self, wanted: Filter, after: int = 0, upto: int | None = None, newest_first: bool = False
    ) -> Iterator[Event]:
        upto = self.head if upto is None else upto
        if wanted == Filter():
            return (
                events_at(self._log, range(upto, after, -1))
                if newest_first
                else events_between(self._log, after, upto)
            )
        return events_at(self._log, matching(self._log, wanted, after, upto, newest_first))

    def follow(self, wanted: Filter, after: int) -> Iterator[Event | None]:
        """Events as they are committed, for ever; and None whenever it is about to wait."""
        while True:
            yield None
            time.sleep(_FOLLOW_POLL_S)
            if self._log.head().position > after:
                self.head = catch_up(self._log, AUDIT)
                yield from self.events(wanted, after)
                after = self.head

    def check_names(self, wanted: Filter) -> None:
        """A name that history has never heard of is a mistake, which an empty answer would hide."""
        probes = [
            ("actor", wanted.actor, Filter(actor=wanted.actor)),
            ("entity", wanted.entity, Filter(entity=wanted.entity)),
        ]
        if wanted.near is not None:
            probes.append(("place", wanted.near.holder, Filter(entity=wanted.near.holder)))
        for what, name, probe in probes:
            if name is not None and not self._any(probe) and not self._is_entity(name):
                raise NotFound(
                    f"there is no {what} {name!r} in this history.{suggestion(name, self._names())}"
                )

    def verbs(self) -> list[str]:
        return self._distinct("verb")

    def consequences(self, position: int, passing_over: str | None = None) -> list[Event]:
        """The events that one caused, and those that they caused, oldest first."""
        found: list[Event] = []
        causes: tuple[int, ...] = (position,)
        while causes:
            caused = [e for e in self.events(Filter(causes=causes), min(causes)) if e.verb != passing_over]
            found += caused
            causes = tuple(event.position for event in caused)
        return sorted(found, key=lambda event: event.position)

    def why(self, name: str, key: str | None) -> list[Event]:
        """The last event to set each of an entity's keys (or one), its making, and their causes; oldest first."""
        self.check_names(Filter(entity=name))
        explained: set[str] = {changes.TIMER, changes.TOUCH}
        reasons: dict[int, Event] = {}
        is_gone = False
        for event in self._life_of(name):
            own = [change for change in event.changes if change.name == name and change.number]
            keys = {change.key for change in own} - explained
            is_birth = not own or any(c.key == changes.ENTITY and c.after for c in own)
            is_end = any(c.key == changes.ENTITY and c.before for c in own) and not is_birth
            if is_birth and key is not None and not is_gone:
                self._check_key(name, key)
            if is_birth or is_end or (not is_gone and (keys if key is None else key in keys)):
                reasons[event.position] = event
                if is_birth or (key is not None and not is_end):
                    break
            explained |= keys
            is_gone = is_gone or (is_end and key is None)
        for event in list(reasons.values()):
            for _ in range(MAX_CAUSES):
                if event.cause is None or event.cause in reasons:
                    break
                event = next(events_at(self._log, [event.cause]))
                reasons[event.position] = event
        return [reasons[position] for position in sorted(reasons)]

    def _life_of(self, name: str) -> Iterator[Event]:
        """The events that changed an entity, newest first; and last, the scatter that it may have come from."""
        for event in self.events(Filter(entity=name), newest_first=True):
            if any(change.name == name and change.number for change in event.changes):
                yield event
        yield from islice(self._scatters_of(name), 1)

    def _scatters_of(self, name: str) -> Iterator[Event]:
        kind, _, digits = name.partition(":")
        if digits.isascii() and digits.isdigit():
            for event in self.events(Filter(entity=changes.SCATTER), newest_first=True):
                for change in event.changes:
                    made = change.after if change.key == changes.SCATTER else None
                    if (
                        made
                        and made["kind"] == kind
                        and 0 <= int(digits[:12]) - made["first"] < made["count"]
                    ):
                        yield event

    def _check_key(self, name: str, key: str) -> None:
        state = self._store.state_at(self.head)
        number = state.find(name)
        keys = [changes.KIND, changes.POSITION, *(state.values_of(number) if number else [key])]
        if key not in keys:
            raise BadInput(
                f"{name} has no key {key!r}; `oldgrowth state {name}` lists them.{suggestion(key, keys)}"
            )

    def _is_entity(self, name: str) -> bool:
        return self._any(Filter(entity=name)) or any(True for _ in self._scatters_of(name))

    def _any(self, wanted: Filter) -> bool:
        return next(matching(self._log, wanted, 0, self.head, newest_first=True), None) is not None

    def _names(self) -> list[str]:
        catch_up(self._log, THINGS, self._store.meter)
        query = select(things.c.name).where(things.c.timeline == self._log.timeline.name)
        query = query.order_by(things.c.name.contains(":")).limit(_MAX_SUGGESTIONS_TRIED)
        with self._log.database.engine.connect() as connection:
            return [*connection.scalars(query), *self._distinct("actor")]

    def _distinct(self, column: str) -> list[str]:
        with self._log.database.engine.connect() as connection:
            return list(connection.scalars(text(_DISTINCT.format(column, _MAX_SUGGESTIONS_TRIED))))


@dataclass(frozen=True)
class Selection:
    """Some events, as an operator asks for them."""

    actor: str | None = None
    entity: str | None = None
    verb: str | None = None
    near: str | None = None
    radius_m: float = entities.DEFAULT_RADIUS_M
    since: str | None = None
    until: str | None = None
    refused: bool = False
    by_people: bool = False

    def resolve(self, store: Store, exactly: bool = False) -> tuple[Trail, Filter, int, int]:
        """With the positions that they are above, and up to."""
        calendar = Calendar(store)
        after, upto = calendar.span(self.since, self.until)
        trail, near = Trail(store), None if self.near is None else entities.read_position(self.near)
        if (
            near is not None
            and near.point is None
            and (world := store.state_at(calendar.head)).find(near.holder)
        ):
            near = entities.centre_of(world, str(self.near))
        radius_m = 0 if near is None else self.radius_m
        wanted = Filter(
            self.actor, self.entity, self.verb, near, radius_m, self.refused, by_people=self.by_people
        )
        # `paint` means a builder's `@paint`, unless the world has used a `paint` of its own.
        if not exactly and self.verb is not None and self.verb not in trail.verbs():
            wanted = replace(wanted, is_at_implied=True)
        trail.check_names(wanted)
        return trail, wanted, after, upto
