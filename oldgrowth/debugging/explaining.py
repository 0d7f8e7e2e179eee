"""An account of how an intention resolved, and of each that followed from it."""

import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from oldgrowth.debugging.places import holds_rules, place_in, place_of
from oldgrowth.debugging.tracing import Step, Trace, entries_of, name_of, some_of
from oldgrowth.engine.act import Act
from oldgrowth.engine.commands import Typed
from oldgrowth.engine.engine import Engine, Overrun
from oldgrowth.engine.intentions import Firing, Intention
from oldgrowth.engine.output import Output
from oldgrowth.errors import Refusal
from oldgrowth.language.templates import render
from oldgrowth.limits import MAX_INTENTIONS_EXPLAINED
from oldgrowth.log.events import Event


@dataclass(eq=False)
class Account:
    act: Act
    intention: Intention
    trace: Trace
    parent: "Account | None"
    event: Event | None = None
    ending: list[Step] = field(default_factory=list)
    idle: int = 0  # of those that it queued, how many did nothing

    def steps(self) -> list[Step]:
        """Ask once it has ended."""
        readers: dict[str, list[str]] = {}
        for name, text in Output(messages=[each for each in self.act._messages if each[0]]).heard().items():
            readers.setdefault(text, []).append(name)
        read = [Step("reads", f"{some_of(names)}: {text}") for text, names in readers.items()]
        more = [Step("more", f"{self.trace.left_out:,} steps are left out")] if self.trace.left_out else []
        idle = [Step("idle", f"of what it queued, {self.idle:,} did nothing")] if self.idle else []
        return [*self.trace.steps, *more, *self.ending, *read, *idle]


class Explainer:
    """Keeps an account of each intention that `is_wanted`, and of what those queue."""

    def __init__(self, is_wanted: Callable[[Act, Intention], bool]) -> None:
        self.accounts: list[Account] = []
        self.left_out = 0
        self._is_wanted = is_wanted
        self._last: Account | None = None

    @contextmanager
    def attached(self, engine: Engine) -> Iterator[None]:
        before = engine.around, engine.on_event
        engine.around, engine.on_event = self.around, self.note_event
        try:
            yield
        finally:
            engine.around, engine.on_event = before

    def note_event(self, event: Event) -> None:
        last, self._last = self._last, None
        if last is not None and (event.actor, event.verb) == (last.act._actor_name, last.act.verb):
            last.event = event

    @contextmanager
    def around(self, act: Act, intention: Intention) -> Iterator[None]:
        self._last = None
        parent = next((each for each in self.accounts if intention in each.act._follow_ups), None)
        is_wanted = parent is not None or self._is_wanted(act, intention)
        if not is_wanted or len(self.accounts) >= MAX_INTENTIONS_EXPLAINED:
            self.left_out += is_wanted
            yield
            return
        trace = Trace(act, entries_of(act._scope.rulebook))
        account = self._last = Account(act, intention, trace, parent)
        self.accounts.append(account)
        try:
            _note_origin(trace, act, intention)
            with trace.running():
                yield
            if parent is not None and not (
                act._scope.journal.changes or act._messages or act._notifications or act._follow_ups
            ):
                self.accounts.remove(account)
                parent.idle += 1
        except Refusal as refusal:
            account.ending = _refusal_steps(refusal, act, trace)
            raise
        except (Exception, SystemExit, Overrun) as error:
            account.ending = [Step("crashed", f"{type(error).__name__}: {error}", place_in(error))]
            raise
        finally:
            if account.ending and any(step.change for step in trace.steps):
                account.ending.append(Step("undone", "all those changes were taken back"))


def _note_origin(trace: Trace, act: Act, intention: Intention) -> None:
    if isinstance(intention, Firing):
        timer = intention.timer
        how = f"comes every {timer.every:,} ticks" if timer.every else f"was set for tick {timer.due:,}"
        given = f", with {', '.join(map(repr, timer.args))}" if timer.args else ""
        trace.add("due", f"the timer {timer.name} {how}{given}, since event {timer.cause}", None)
    elif isinstance(intention, Typed):
        with suppress(Exception):  # validating changes nothing, and whatever it raises will come again
            intention.validate(Act(act._scope, intention))
        for (verb, pattern, line, _), result in intention.tried:
            where = act._scope.rulebook.places["verb", verb.name]
            fit = f"{line!r} fits {' '.join(pattern.tokens)!r}, of the verb {verb.name}"
            if isinstance(result, Refusal):
                trace.add("parse", f"{fit}, but: {_words(result, act)}", where)
                continue
            trace.add("parse", fit, where)
            for name, value in result.items():
                trace.add("slot", f"{name} is {name_of(value)}", None).depth = 1


def _refusal_steps(refusal: Refusal, act: Act, trace: Trace) -> list[Step]:
    frames = list(traceback.walk_tb(refusal.__traceback__))
    rules = [(frame.f_code, line) for frame, line in frames if holds_rules(frame.f_code.co_filename)]
    if rules:
        code, line = rules[-1]
        by, where = code.co_qualname.rpartition("<locals>.")[2], place_of(code.co_filename, line)
    else:
        by, where = "the engine", None
    barrier = trace.barriers.get((getattr(refusal.values.get("barrier"), "number", -1), refusal.template))
    return [*filter(None, [barrier]), Step("refused", f"by {by}: {_words(refusal, act)}", where)]


def _words(refusal: Refusal, act: Act) -> str:
    return render(refusal.template, {**act.roles, **refusal.values}, act.actor)


def accounts_record(accounts: Sequence[Account]) -> list[dict[str, Any]]:
    """As JSON. `follows` is the index of the one that queued it, and `position` that of its event, if it made one."""
    return [
        {
            "actor": each.act._actor_name,
            "verb": each.act.verb,
            "outcome": each.act._outcome,
            "position": each.event and each.event.position,
            "follows": each.parent and accounts.index(each.parent),
            "steps": [vars(step) for step in each.steps()],
        }
        for each in accounts
    ]
