"""All that the clients were told, and the checks of it against the log. It reads the log with SQL and JSON alone."""

import json
from collections import Counter
from itertools import pairwise

TICK, TIME, VERB, OUTCOME, ARGS, CHANGES = 2, 3, 6, 7, 10, 11
LONGEST_ECHO_TICKS = 20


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
        events = [json.loads(body) for body in read_log()]
        done = [event for event in events if event[OUTCOME] == "done"]
        deeds = Counter((e[VERB], int(e[ARGS]["token"])) for e in done if e[VERB] in ("mark", "sow"))
        undos = Counter(e[ARGS]["events"][0] for e in done if e[VERB] == "undo")
        made = Counter(c[1] for e in done if e[VERB] == "rules" for c in e[CHANGES] if c[2] == "$entity")
        states, stored = _tallies(done), _values(events, "total")
        echoes, tick = len(_values(events, "echoes")), events[-1][TICK]
        overdue = sum(e[VERB] == "mark" and e[TICK] + LONGEST_ECHO_TICKS < tick for e in done)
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
            "a failed rule changed something": [e[1] for e in events if e[OUTCOME] == "error" and e[CHANGES]],
            "positions have a gap": [e[1] for index, e in enumerate(events, 1) if e[1] != index],
            "time ran backwards": [
                b[1] for a, b in pairwise(events) if b[TIME] <= a[TIME] or b[TICK] < a[TICK]
            ],
        }
        if broken := [f"{promise}: {list(cases)[:5]}" for promise, cases in findings.items() if cases]:
            raise Broken(*broken)
        return events


def _tallies(done):
    """Each state that the tally has truly been in, worked out from the marks alone."""
    states = [(0, 0)]
    for event in done:
        if event[VERB] == "mark":
            total, chain = states[-1]
            states.append((total + 1, (chain * 1_000_003 + int(event[ARGS]["token"])) % 999_999_999_989))
    return states


def _values(events, key):
    return [change[4] for event in events for change in event[CHANGES] if change[1:3] == ["tally", key]]
