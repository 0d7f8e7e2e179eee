"""WHEN: a way to name a moment of history. It always means the state just after some event."""

import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from oldgrowth.language.english import suggestion
from oldgrowth.log.codec import decode
from oldgrowth.log.events import Event
from service.errors import BadInput
from service.store import Store

_FORMS = (
    "a position (1234), tick:500, checkpoint:NAME, start, now, 2026-12-24T21:00, 2h ago or yesterday 21:00"
)
_UNITS = {
    "seconds": ("s", "sec", "secs", "second", "seconds"),
    "minutes": ("m", "min", "mins", "minute", "minutes"),
    "hours": ("h", "hr", "hrs", "hour", "hours"),
    "days": ("d", "day", "days"),
    "weeks": ("w", "week", "weeks"),
}
_UNIT_OF = {word: unit for unit, words in _UNITS.items() for word in words}
_SPAN = re.compile(r"([0-9]{1,12}(?:\.[0-9]{1,6})?) ?([a-z]+) ?")
_DAY_AND_TIME = re.compile(r"(today|yesterday)? ?(?:at )?(?:([0-9]{1,2}):([0-9]{2})(?::([0-9]{2}))?)?")
_LOCAL_DATE = re.compile(r"([0-9]{1,2})[/.-]([0-9]{1,2})[/.-]([0-9]{4}|[0-9]{2})\b.*")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Tick:
    number: int


@dataclass(frozen=True)
class Named:
    checkpoint: str


class Moment(NamedTuple):
    position: int
    tick: int | None = None  # where the WHEN named one, which may be later than its event's


def time_of(time_us: int) -> datetime:
    """An event's time, in the local zone."""
    return (_EPOCH + timedelta(microseconds=time_us)).astimezone()


def parse_when(text: str, now: datetime) -> int | Tick | Named | datetime | None:
    """None is the head, whatever that is."""
    spaced = " ".join(text.split())
    lower = spaced.lower()
    if lower in ("now", "start"):
        return None if lower == "now" else 1
    if re.fullmatch(r"[0-9]{1,18}", lower):
        return int(lower)
    if tick := re.fullmatch(r"tick: ?([0-9]{1,18})", lower):
        return Tick(int(tick[1]))
    if lower.startswith("checkpoint:"):
        return Named(spaced.partition(":")[2].strip())
    if date := _LOCAL_DATE.fullmatch(lower):
        raise BadInput(_ambiguous(text, *map(int, date.groups())))
    try:
        return _parse_time(lower, now)
    except (ValueError, OverflowError, KeyError, OSError):
        raise BadInput(f"{text!r} is not a WHEN; write {_FORMS}") from None


def _parse_time(text: str, now: datetime) -> datetime:
    span = text.removesuffix(" ago")
    if span and not _SPAN.sub("", span):
        parts = [timedelta(**{_UNIT_OF[unit]: float(count)}) for count, unit in _SPAN.findall(span)]
        return now - sum(parts, timedelta())
    if text and (match := _DAY_AND_TIME.fullmatch(text)):
        day = now.astimezone().date() - timedelta(days=match[1] == "yesterday")
        hour, minute, second = (int(part or 0) for part in match.groups()[1:])
        return datetime(day.year, day.month, day.day, hour, minute, second).astimezone()
    return datetime.fromisoformat(text.upper()).astimezone()


def _ambiguous(text: str, first: int, second: int, year: int) -> str:
    year += 2000 if year < 100 else 0
    readings = {
        f"{year}-{month:02}-{day:02}" for month, day in ((first, second), (second, first)) if month <= 12
    }
    fault = "is ambiguous" if len(readings) > 1 else "is not an ISO date"
    return f"the date {text!r} {fault}; write {' or '.join(sorted(readings)) or 'YYYY-MM-DD'}"


class Calendar:
    """Resolves WHENs against one head, so that all of a command's moments agree about `now`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.head = store.log.head().position
        self._now = datetime.now(UTC)

    def at(self, text: str | None) -> Moment:
        moment = self._resolve(text or "now")
        if moment.position == 0:
            began = time_of(self._event(1).time_us).isoformat(timespec="seconds")
            raise BadInput(f"{text!r} is before the world began, at event 1 ({began}); try start")
        return moment

    def span(self, since: str | None, until: str | None) -> tuple[int, int]:
        """The positions (after, upto). A range may end at a time that has not come yet."""
        after = 0 if since is None else self._resolve(since).position
        upto = self.head if until is None else self._resolve(until, may_be_future=True).position
        if since is not None and until is not None:
            first, last = parse_when(since, self._now), parse_when(until, self._now)
            is_reversed = isinstance(first, datetime) and isinstance(last, datetime) and first > last
            if is_reversed or after > upto:
                raise BadInput(f"the range is reversed: {since!r} comes after {until!r}; swap them")
        return after, upto

    def _resolve(self, text: str, may_be_future: bool = False) -> Moment:
        match parse_when(text, self._now):
            case int(position):
                if position > self.head:
                    raise BadInput(f"event {position} is beyond the head; the last event is {self.head}")
                return Moment(position)
            case Tick(tick):
                if tick > (last := self._last_tick()):
                    raise BadInput(f"tick {tick} is beyond the head; the log has reached tick {last}")
                return Moment(self._last_with(lambda event: event.tick, tick), tick)
            case Named(name):
                positions = {
                    checkpoint.name: checkpoint.position for checkpoint in self._store.checkpoints.all()
                }
                if name not in positions:
                    hint = suggestion(name, positions)
                    raise BadInput(
                        f"there is no checkpoint {name!r}; `oldgrowth checkpoints` lists them.{hint}"
                    )
                return Moment(positions[name])
            case datetime() as time:
                time_us = (time - _EPOCH) // timedelta(microseconds=1)
                if time > self._now and not may_be_future and time_us > self._event(self.head).time_us:
                    raise BadInput(
                        f"{text!r} is in the future, beyond the head; use now for the latest event"
                    )
                return Moment(self._last_with(lambda event: event.time_us, time_us))
        return Moment(self.head, self._last_tick())

    def _last_tick(self) -> int:
        return max(self._event(self.head).tick, self._store.idle_tick(self.head))

    def _last_with(self, measure: Callable[[Event], int], most: int) -> int:
        """Ticks and times only rise, so the log is its own index."""
        return bisect_right(
            range(1, self.head + 1), most, key=lambda position: measure(self._event(position))
        )

    def _event(self, position: int) -> Event:
        return decode(self._store.log.pick([position])[0][2])
