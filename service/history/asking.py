"""Asking history a question in a process of its own.

An expression can loop inside one call to C, as `sum(range(10**18))` does, where no signal reaches it. Only another
process can stop that.
"""

import multiprocessing
from collections.abc import Iterator
from ctypes import c_longlong
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection
from multiprocessing.sharedctypes import RawArray
from typing import Any

from eventstore.database import FAILURES, first_line
from eventstore.errors import DamagedCheckpoint, DamagedLog, StoreError
from oldgrowth.debugging.expressions import BadExpression, Expression
from oldgrowth.errors import WorldError
from oldgrowth.language.english import capitalise
from oldgrowth.log.codec import NewerFormat
from projections.progress import Meter
from service.children import start_child
from service.errors import BadInput
from service.garbage import tune_garbage_collection
from service.history.bisecting import bisect, watch
from service.history.probes import Question, Timed
from service.history.records import abridged
from service.history.rerun import NO_RULES
from service.history.trail import Trail
from service.history.when import Calendar
from service.limits import MAX_QUESTION_S
from service.store import Store, Target, open_store
from service.writing.rules import Rules, rules_for

_LOOK_S = 0.1
_METER, _ANSWER, _FAILED, _ENDED = range(4)


@dataclass(frozen=True)
class Asked:
    expression: str | None  # or else the invariants
    world: str | None  # whose rules, if not those in force
    since: str | None
    until: str | None
    is_watch: bool


def expression_of(text: str) -> Expression:
    try:
        return Expression(text)
    except BadExpression as error:
        raise BadInput(str(error)) from None


def answers(target: Target, asked: Asked, meter: Meter) -> Iterator[Any]:
    """A note is a string. A watch gives (event, undone by, before, after), and a bisection (finding, undone by)."""
    if asked.expression is not None:
        expression_of(asked.expression)
    ours, theirs = multiprocessing.Pipe(duplex=False)
    asking = RawArray(c_longlong, 2)  # the position that is being asked about, or 0; and how many have been
    child = start_child(partial(_work, target, asked), theirs, asking, niceness=0)
    theirs.close()
    try:
        seen, looks = [0, 0], 0
        while True:
            if not ours.poll(_LOOK_S):
                now = list(asking)
                seen, looks = now, looks + 1 if now[0] and now == seen else 0
                if looks * _LOOK_S >= MAX_QUESTION_S:
                    what = "an invariant" if asked.expression is None else "the expression"
                    raise BadInput(
                        f"{what} ran for over {MAX_QUESTION_S} seconds at event {now[0]}, and was stopped"
                    )
                continue
            sort, value = ours.recv()
            if sort == _METER:
                meter(*value)
            elif sort == _ANSWER:
                yield value
            elif sort == _FAILED:
                raise value
            else:
                return
    except EOFError:
        raise BadInput(
            f"the search's process ended unexpectedly{f', at event {asking[0]}' if asking[0] else ''}"
        ) from None
    finally:
        child.kill()
        child.join()
        ours.close()


class _Asking:
    def __init__(self, shared: Any, position: int) -> None:
        self._shared = shared
        shared[0] = position
        shared[1] += 1

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self._shared[0] = 0


def _work(target: Target, asked: Asked, parent: Connection, asking: Any) -> None:
    tune_garbage_collection()
    try:
        with open_store(target, lambda *progress: parent.send((_METER, progress))) as store:
            _answer(store, asked, partial(_Asking, asking), parent)
        parent.send((_ENDED, None))
    except (BadInput, WorldError, StoreError, NewerFormat) as error:
        parent.send((_FAILED, BadInput(str(error))))
    except (DamagedLog, DamagedCheckpoint) as error:
        parent.send((_FAILED, DamagedCheckpoint(str(error))))
    except FAILURES as error:
        parent.send((_FAILED, BadInput(f"the database failed: {first_line(error)}")))


def _answer(store: Store, asked: Asked, timed: Timed, parent: Connection) -> None:
    def send(answer: object) -> None:
        parent.send((_ANSWER, answer))

    calendar = Calendar(store)
    after, upto = calendar.span(asked.since, asked.until)
    question = _question(store, asked, calendar.head, timed)
    if after == upto:
        send(calendar.why_empty(asked.since, asked.until))
    trail = Trail(store)

    for name in question.expression.sought if question.expression else ():
        try:
            if (exact := trail.name_of(name)) != name:
                send(f"find() takes a name exactly: {name!r} is {exact!r}.")
        except BadInput as error:
            send(capitalise(str(error)))

    def undoer(position: int) -> int | None:
        return max(trail.undoers([position]).get(position, ()), default=None)

    if asked.is_watch:
        event = None
        for event, before, value in watch(store, question, after, upto):
            send((event, undoer(event.position), before, value))
        if event is None:
            send(f"It was {abridged(question.probe(store.state_at(upto)).value)} throughout.")
    else:
        finding = bisect(store, question, after, upto, send)
        send((finding, finding.event and undoer(finding.event.position)))


def _question(store: Store, asked: Asked, head: int, timed: Timed) -> Question:
    """A world's code is loaded only if the question needs it."""
    expression = None if asked.expression is None else expression_of(asked.expression)
    state, rulebook = store.state_at(head), NO_RULES
    if asked.world is not None or expression is None or expression.needs_rules:
        rulebook = (
            Rules.stored(store, state) if asked.world is None else rules_for(store, asked.world)
        ).rulebook
    if expression is None and not rulebook.invariants:
        raise BadInput(
            "these rules have no invariants of state; give an expression, or name a folder that has some with --rules"
        )
    return Question(expression, rulebook, list(state.kinds), timed)
