"""What rules do while one intention resolves, line by line. Python's own tracing does it, so play pays nothing."""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import CodeType, FrameType
from typing import Any, NamedTuple

from oldgrowth.debugging.places import holds_rules, place_of
from oldgrowth.engine.act import Act
from oldgrowth.engine.intentions import Handling
from oldgrowth.entities.entity import Entity
from oldgrowth.entities.stacks import Portion
from oldgrowth.graph.senses import Annotation
from oldgrowth.language.english import listed
from oldgrowth.limits import MAX_STEPS_EXPLAINED
from oldgrowth.rules.records import Rule
from oldgrowth.rules.rulebook import Rulebook
from oldgrowth.rules.traits import Trait
from oldgrowth.state.changes import TOUCH, Change

_HOOKS = ("gained", "lost", "settle", "arrived", "check", "admit", "consider", "suffer")
_MAX_NAMED = 4
_MAY_OBJECT = ("check", "offer", "trait")


@dataclass
class Step:
    """`what` is one word, such as `offer` or `change`. A step belongs to the last one of less `depth`."""

    what: str
    text: str
    where: str | None = None
    depth: int = 0
    change: Change | None = None


class Entry(NamedTuple):
    what: str
    function: Callable[..., Any]


def entries_of(rulebook: Rulebook) -> dict[CodeType, Entry]:
    """Each function that the engine calls to do or to judge a deed."""
    offers, handlers = rulebook.reactions()
    rules: dict[str, list[Rule | None]] = {
        "trait": [
            getattr(type(trait), hook)
            for trait in rulebook.traits.values()
            for hook in _HOOKS
            if getattr(type(trait), hook) is not getattr(Trait, hook)
        ],
        "check": [verb.check for verb in rulebook.verbs.values()],
        "offer": [offer.apply for offer in offers],
        "handler": [handler.apply for handler in handlers],
        "when": [part.apply for parts in rulebook.parts.values() for part in parts],
        "timer": [timer.apply for timer in rulebook.timers.values()],
        "rule": [verb.apply for verb in rulebook.verbs.values()],
    }
    functions = [(what, inspect.unwrap(rule)) for what, each in rules.items() for rule in each if rule]
    return {each.__code__: Entry(what, each) for what, each in functions if inspect.isfunction(each)}


class Trace:
    def __init__(self, act: Act, entries: dict[CodeType, Entry]) -> None:
        self.steps: list[Step] = []
        self.entered: list[Entry] = []
        self.left_out = 0
        # What gave each annotation, by the barrier's number and the reason that a player is told.
        self.barriers: dict[tuple[int, str], Step] = {}
        self._act, self._entries = act, entries
        self._notifications = act._notifications
        self._frames: list[tuple[FrameType, Step | None]] = []
        self._where: str | None = None
        self._depth = self._told = self._queued = 0
        self._is_raising = False
        self._changes = len(act._scope.journal.changes)

    @contextmanager
    def running(self) -> Iterator[None]:
        before = sys.gettrace()
        sys.settrace(self._call)
        try:
            yield
        finally:
            sys.settrace(before)
            self._depth = 0
            self._take_effects()

    def add(self, what: str, text: str, where: str | None, change: Change | None = None) -> Step:
        step = Step(what, text, where, self._depth, change)
        if len(self.steps) < MAX_STEPS_EXPLAINED:
            self.steps.append(step)
        else:
            self.left_out += 1
        return step

    @property
    def _is_supposing(self) -> bool:
        return self._act._notifications is not self._notifications

    def _call(self, frame: FrameType, _: str, __: object) -> Any:
        code = frame.f_code
        entry = self._entries.get(code)
        if self._is_supposing or not (entry or holds_rules(code.co_filename)):
            return None
        self._take_effects()
        step = None
        if entry is not None:
            self.entered.append(entry)
            step = self.add(
                entry.what,
                _call_text(frame, entry, self._act),
                place_of(code.co_filename, code.co_firstlineno),
            )
            self._depth += 1
        self._frames.append((frame, step))
        return self._line

    def _line(self, frame: FrameType, event: str, value: object) -> Any:
        self._take_effects()
        self._where = _place(frame)
        if event != "return":
            self._is_raising = event == "exception"
            return self._line
        _, step = self._frames.pop()
        if isinstance(value, Annotation):
            given = Step("barrier", f"{frame.f_code.co_qualname} gave {type(value).__name__}", self._where)
            self.barriers.setdefault((value.barrier.number, value.reason), given)
        if step is not None:
            self._depth -= 1
            if step.what in _MAY_OBJECT and self.steps[-1] is step and not self._is_raising:
                step.text += ": no objection"
        self._where = _place(self._frames[-1][0]) if self._frames else None
        return None

    def _take_effects(self) -> None:
        """All that has been done since the last line began."""
        act = self._act
        if self._is_supposing:
            return
        changes = act._scope.journal.changes
        for change in changes[self._changes :]:
            if change.key != TOUCH:
                self.add("change", "", self._where, change)
        for sight, sound in act._notifications[self._told :]:
            self.add(
                "notify", "; ".join(filter(None, [sight, sound and f"the sound of {sound}"])), self._where
            )
        alike: dict[tuple[str, bool], list[str]] = {}
        for each in act._follow_ups[self._queued :]:
            alike.setdefault((each.verb, isinstance(each, Handling)), []).append(
                name_of(Entity(act._scope, each.actor))
            )
        for (verb, is_handler), names in alike.items():
            how = f"{'perceive' if names[1:] else 'perceives'} it, with the handler" if is_handler else "will"
            self.add("queue", f"{some_of(names)} {how} {verb}", self._where)
        self._changes, self._told, self._queued = len(changes), len(act._notifications), len(act._follow_ups)


def _place(frame: FrameType) -> str:
    return place_of(frame.f_code.co_filename, frame.f_lineno)


def _call_text(frame: FrameType, entry: Entry, act: Act) -> str:
    code, values = frame.f_code, frame.f_locals
    name = (
        act.verb
        if entry.what == "rule" and "<" in code.co_qualname
        else code.co_qualname.rpartition("<locals>.")[2]
    )
    things = [values.get(each) for each in code.co_varnames[: code.co_argcount]]
    subject = next((thing for thing in things if isinstance(thing, Entity)), None)
    return name if subject is None or entry.what in ("rule", "check") else f"{name}, for {name_of(subject)}"


def some_of(names: list[str]) -> str:
    rest = len(names) - _MAX_NAMED
    return listed([*names[:_MAX_NAMED], f"{rest:,} others"] if rest > 1 else names)


def name_of(value: object) -> str:
    if isinstance(value, Portion):
        return f"{value.quantity:,} of {value.stack.name}"
    if isinstance(value, Entity):
        return value.name if value.exists else f"#{value.number}"
    return getattr(value, "label", None) or repr(value)
