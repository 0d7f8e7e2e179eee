"""A past event as a test that needs no database: the least of the world that it takes, the deed, and what must hold."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from oldgrowth.debugging.expressions import BadExpression, Expression
from oldgrowth.debugging.invariants import Breach, EngineMonitor, Monitor
from oldgrowth.debugging.moments import Moment, dumps, resumed, state_from
from oldgrowth.engine.act import Act
from oldgrowth.engine.engine import Engine, Overrun
from oldgrowth.engine.inputs import Command, Connect, Disconnect, Input, Join
from oldgrowth.engine.intentions import Intention
from oldgrowth.engine.readings import NotUnderstood, readings_of
from oldgrowth.entities.view import Reading
from oldgrowth.errors import WorldError
from oldgrowth.language.grammar import Text
from oldgrowth.log.events import COMMAND, ERROR, Event
from oldgrowth.rules.rulebook import Rulebook
from oldgrowth.rules.traits import Trait
from oldgrowth.state.state import ADMIN_NUMBER, State
from projections.world import folding
from service.errors import BadInput
from service.history.explanations import start_of
from service.history.fixtures import fixtures, saved_moment, without_speech
from service.history.inputs import input_of, is_adoption, is_submitted
from service.history.reading import events_between
from service.history.trail import Trail
from service.store import Store, Untrusted
from service.writing.rules import Rules
from service.writing.watchdog import watching

Deed = Command | Input | None  # None is a tick
_STAND_IN_WORDS = "hello"


@dataclass(frozen=True)
class Extract:
    event: Event
    deed: Deed
    moment: Moment
    expected: Expression | None
    invariants: dict[str, bool]  # those that it broke, and whether each was broken already
    traits: dict[str, type[Trait]]
    outcome: str | None = None  # that its command should have
    fails: bool = False
    has_words: bool = False  # somebody's words had to stay


@dataclass
class _Run:
    """What came of a test. Two fixtures are as good as each other if they give the same `result`."""

    result: tuple[object, ...]
    fails: bool
    read: set[int]


def extract(
    store: Store, event: Event, rules: Rules, expected: Expression | None, outcome: str | None
) -> Extract:
    start, _ = start_of(store, event)
    deed = input_of(start) if is_submitted(start) and not is_adoption(start) else None
    if is_submitted(start) and not isinstance(deed, Command | Join | Connect | Disconnect):
        raise BadInput(
            f"event {event.position} comes of `{start.verb}`, which no rule decides; there is nothing to test"
        )
    if outcome is not None and event.origin != COMMAND:
        raise BadInput(
            f"event {event.position} is no command, so --outcome cannot be asked of it; use --expect"
        )
    state = store.state_at(start.position - 1)
    state.tick = start.tick if is_submitted(start) else start.tick - 1
    trail, rulebook = Trail(store), rules.rulebook
    rulebooks = [rulebook, *_recorded_rules(store, state, rules)]
    traits = expected.traits_in(rulebook) if expected else {}
    broken = {} if expected else _broken_by(store, event, rulebook)
    whole = Extract(event, deed, saved_moment(trail, state), expected, broken, traits, outcome)
    chain = _chain(store, start, event)
    wanted = [_run(whole, each, chain) for each in rulebooks]

    def will_do(test: Extract) -> bool:
        try:
            return all(
                _run(test, each, chain).result == run.result
                for each, run in zip(rulebooks, wanted, strict=True)
            )
        except (WorldError, BadInput):
            return False

    def silenced(test: Extract, silent: Extract) -> Extract:
        return silent if silent == test or will_do(silent) else replace(test, has_words=True)

    needed = set().union(*(run.read for run in wanted), (change.number for change in event.changes))
    smaller = (replace(whole, moment=moment) for moment in fixtures(state, needed, start, event))
    test = next(filter(will_do, smaller), whole)
    test = silenced(test, replace(test, moment=without_speech(trail, test.moment, rules.source)))
    test = silenced(test, replace(test, deed=_without_words(test.deed, rulebook)))
    return replace(test, fails=wanted[0].fails)


def _recorded_rules(store: Store, state: State, rules: Rules) -> list[Rulebook]:
    """The fixture must show the fault under those too, in case the folder's have been mended already."""
    try:
        return [] if rules.are_those_of(state) else [Rules.stored(store, state).rulebook]
    except (Untrusted, WorldError):
        return []


def _broken_by(store: Store, event: Event, rulebook: Rulebook) -> dict[str, bool]:
    """One that was broken already counts if it now gives another reason."""
    state = store.state_at(event.position - 1)
    engine = Engine(state, rulebook)
    with watching(lambda: engine):
        monitor = EngineMonitor(engine, lambda breach: None)
        before = {name: breach.reason for name, breach in monitor.broken.items()}
        for each in folding(state, store.log, event.position, store.meter, "Restoring"):
            monitor.after(each)
    return {
        name: name in before for name, breach in monitor.broken.items() if breach.reason != before.get(name)
    }


def _chain(store: Store, start: Event, event: Event) -> set[str]:
    """The actors of the event and of its causes, as far back as the test goes."""
    earlier = {each.position: each for each in events_between(store.log, start.position - 1, event.position)}
    actors, link = set(), earlier.get(event.position)
    while link is not None:
        actors.add(link.actor)
        link = earlier.get(link.cause or 0)
    return actors


def _run(test: Extract, rulebook: Rulebook, chain: set[str]) -> _Run:
    engine = resumed(state_from(dumps(test.moment), "the fixture"), rulebook)
    state, event, read, breaches = engine.state, test.event, set[int | str](), list[Breach]()

    @contextmanager
    def noting_reads(act: Act, _: Intention) -> Iterator[None]:
        engine.scope.reads = read if test.deed is not None or act._actor_name in chain else None
        yield

    reasons: dict[str, str] = {}

    def holds() -> bool:
        if test.expected is None:
            monitor = Monitor(state, rulebook)
            readings = [monitor.readings[name] for name in test.invariants if name in monitor.readings]
            broken = {name: monitor.broken[name].reason for name in test.invariants if name in monitor.broken}
            if not has_run:
                reasons.update((name, reason) for name, reason in broken.items() if test.invariants[name])
            verdict = broken.items() <= reasons.items()
        else:
            readings = [Reading(state, rulebook)]
            try:
                verdict = bool(test.expected.value(readings[0].begin(), state.position, test.traits))
            except BadExpression as error:
                if has_run:
                    raise BadInput(str(error).partition("; test for it")[0]) from None
                verdict = False  # it is asked of the world after the event
        for reading in readings:
            read.update(
                reading.reads,
                (each.number for kind in list(reading.listed) for each in reading.listing(kind)),
            )
        return verdict

    def judged() -> bool:
        try:
            return engine.interruptibly(ADMIN_NUMBER, "(expected)", holds)
        except Overrun:
            raise BadInput(
                f"the expression ran too long at event {state.position}, and was stopped"
            ) from None

    with watching(lambda: engine):
        has_run = False
        held = judged()
        engine.around = noting_reads
        if test.expected is None:
            engine.on_event = EngineMonitor(engine, breaches.append).after
        output = engine.advance(1) if test.deed is None else engine.submit(test.deed)
        has_run = True
        has_held = judged() and not breaches and test.outcome in (None, output.outcome)
    alike = [
        (each.outcome, [(change.key, change.key[0] == "$" or change.name) for change in each.changes])
        for each in output.events
        if (each.actor, each.verb) == (event.actor, event.verb)
    ]
    has_crashed = any(each.outcome == ERROR for each in output.events)
    numbers = {each for each in read if isinstance(each, int)}
    return _Run((held, has_held, has_crashed, alike), has_crashed or not has_held, numbers)


def _without_words(deed: Deed, rulebook: Rulebook) -> Deed:
    if not isinstance(deed, Command):
        return deed
    try:
        verb, _, line, spans = readings_of(rulebook, deed.line)[0]
    except NotUnderstood:
        return deed
    spoken = [span for name, span in spans.items() if type(verb.slots[name]) is Text and not verb.role]
    if not spoken:
        return deed
    for start, end in sorted(spoken, reverse=True):
        line = line[:start] + _STAND_IN_WORDS + line[end:]
    return replace(deed, line=line)
