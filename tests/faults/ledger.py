"""All that the clients were told, and the checks of it against the log. It reads the log with SQL and JSON alone."""

import json
from collections import Counter
from itertools import pairwise
from typing import Any, NamedTuple

LONGEST_ECHO_TICKS = 20
DEEDS = ("mark", "sow", "call")  # the verbs whose every use is an event
_SALT_BYTES = 16


class Change(NamedTuple):
    number: int
    name: str
    key: str
    before: Any
    after: Any
    inherited: int


class Event(NamedTuple):
    """The stored format, written out again so that the product's own reading of it is not relied on."""

    format: int
    position: int
    tick: int
    time_us: int
    origin: str
    actor: str
    verb: str
    outcome: str
    cause: int | None
    place: str | None
    args: dict
    changes: list[Change]
    notifications: list
    reason: str | None
    line: str | None

    @classmethod
    def read(cls, body, words):
        event = cls(*json.loads(body), json.loads(words[_SALT_BYTES:])[0] if words else None)
        return event._replace(changes=[Change(*change) for change in event.changes])

    @property
    def deed(self):
        return (self.verb, int(self.args["token"])) if self.verb in DEEDS and self.outcome == "done" else None


class Broken(AssertionError):
    """Each argument is a promise that was broken."""


class Ledger:
    def __init__(self):
        self.sent = set()  # each is a verb and its token
        self.acknowledged = set()
        self.sightings = set()  # each total and chain that anyone read, in a reply or a notification
        self.undone = set()  # the positions that `undo` said it had undone
        self.reloads = set()  # the things declared by the rules that `reload` said it had applied

    def check(self, read_log):
        """Play may go on meanwhile: what had been told before the log is read must be in it."""
        acknowledged, sightings = self.acknowledged.copy(), self.sightings.copy()
        events = [Event.read(*row) for row in read_log()]
        done = [event for event in events if event.outcome == "done"]
        deeds = Counter(e.deed for e in done if e.deed)
        undos = Counter(e.args["events"][0] for e in done if e.verb == "undo")
        made = Counter(c.name for e in done if e.verb == "rules" for c in e.changes if c.key == "$entity")
        states, stored = _tallies(done), _values(events, "total")
        echoes, tick = len(_values(events, "echoes")), events[-1].tick
        overdue = sum(e.verb == "mark" and e.tick + LONGEST_ECHO_TICKS < tick for e in done)
        findings = {
            "acknowledged, but lost": [
                *(acknowledged - deeds.keys()),
                *(self.undone - undos.keys()),
                *(self.reloads - made.keys()),
            ],
            "applied twice": [deed for deed, count in (deeds + undos + made).items() if count > 1],
            "applied, but never sent": deeds.keys() - self.sent.copy(),
            "seen, but never committed": sightings - set(states),
            "the tally is not the count of marks": stored != [total for total, _ in states[1:]]
            and stored[-1:],
            "timers did not fire once each": not overdue <= echoes <= len(stored) and [echoes, overdue],
            "a line is not as it was typed": [
                e.position for e in done if e.deed and e.line != "{} {}".format(*e.deed)
            ],
            "a deed failed": [e.position for e in events if e.verb in DEEDS and e.outcome != "done"],
            "a failed rule changed something": [
                e.position for e in events if e.outcome == "error" and e.changes
            ],
            "positions have a gap": [e.position for index, e in enumerate(events, 1) if e.position != index],
            "time ran backwards": [
                b.position for a, b in pairwise(events) if b.time_us <= a.time_us or b.tick < a.tick
            ],
        }
        if broken := [f"{promise}: {list(cases)[:5]}" for promise, cases in findings.items() if cases]:
            raise Broken(*broken)
        return events


def _tallies(done):
    """Each state that the tally has truly been in, worked out from the marks alone."""
    states = [(0, 0)]
    for event in done:
        if event.verb == "mark":
            total, chain = states[-1]
            states.append((total + 1, (chain * 1_000_003 + int(event.args["token"])) % 999_999_999_989))
    return states


def _values(events, key):
    return [c.after for event in events for c in event.changes if (c.name, c.key) == ("tally", key)]
