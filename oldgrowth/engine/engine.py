"""The engine itself: it takes ticks and inputs, puts their intentions in order, and makes an event of each."""

import traceback
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from copy import copy
from types import FrameType
from typing import TypeVar

from oldgrowth import limits
from oldgrowth.engine.act import Act
from oldgrowth.engine.adoption import Adopt
from oldgrowth.engine.commands import Shorthand, parse_command
from oldgrowth.engine.conversation import Conversation
from oldgrowth.engine.cycle import notify, perform
from oldgrowth.engine.delivery import sum_up
from oldgrowth.engine.inputs import Command, Input, Submitted
from oldgrowth.engine.intentions import Firing, Intention
from oldgrowth.engine.output import Output
from oldgrowth.engine.readings import NotUnderstood
from oldgrowth.engine.schedule import Schedule
from oldgrowth.entities.entity import Entity
from oldgrowth.entities.scope import Scope
from oldgrowth.entities.stacks import ledger_of
from oldgrowth.errors import Refusal, StateError, WorldError
from oldgrowth.language.plain import plain_text
from oldgrowth.log import events
from oldgrowth.log.events import COMMAND, DONE, ERROR, INPUT, REFUSED, TIMER, TURN, Event
from oldgrowth.log.fold import count, fold
from oldgrowth.log.kept import KEPT
from oldgrowth.rules.rulebook import Rulebook
from oldgrowth.state import changes
from oldgrowth.state.journal import NOTHING, Savepoint
from oldgrowth.state.piles import STACKS
from oldgrowth.state.positions import position_text
from oldgrowth.state.state import ADMIN_NUMBER, State, Timer

T = TypeVar("T")
_APOLOGY = "Something went wrong, and nothing was changed. The builders can see why (event {position})."


class Overrun(BaseException):
    """Raised into a rule that has run too long. It is no Exception, so that a rule does not catch it by mistake."""


class Engine:
    def __init__(self, state: State, rulebook: Rulebook) -> None:
        self.state = state
        self.scope = Scope(state, rulebook)
        # Called with a rule's exception before the rollback, while the state is as the rule left it.
        self.on_crash: Callable[[BaseException], None] | None = None
        # Called as each event is made or folded, with the state just after it.
        self.on_event: Callable[[Event], None] | None = None
        # A debugger's: it is entered while each intention is validated, offered and applied.
        self.around: Callable[[Act, Intention], AbstractContextManager[None]] | None = None
        self.running: Intention | None = None  # while its rules have control
        self._has_overrun = False
        self._turn = 0  # intentions since the last event, tick or input
        self._schedule = Schedule(state)
        self._conversations: defaultdict[int, Conversation] = defaultdict(Conversation)
        self._supposed: list[tuple[Event, dict[int, int]]] | None = None

    def find(self, name: str) -> Entity | None:
        number = self.state.find(name)
        return Entity(self.scope, number) if number else None

    def advance(self, ticks: int, enough_events: int | None = None) -> Output:
        """Passes time. Given `enough_events`, it stops early, at the end of a tick, once it has that many."""
        output, state = Output(), self.state
        end = state.tick + ticks
        while (tick := self._schedule.next_tick()) is not None and tick <= end:
            state.tick, self._turn = tick, 0
            self._run(self._propose(self._schedule.take_next(), output), output)
            if enough_events is not None and len(output.events) >= enough_events:
                return output
        state.tick = end
        return output

    def submit(self, input: Command | Input) -> Output:
        """Resolves an input and its follow-ups. Rules that cannot be adopted raise WorldError."""
        if isinstance(input, Command):
            actor = self.state.find(input.actor)
            if not actor:
                return Output(outcome=REFUSED, text="You are no longer in the world.")
            conversation = None if input.literal else self._conversations[actor]
            try:
                try:
                    # Spelling out `all` searches, and so runs rules.
                    self.running = Intention(actor, "")
                    intentions = parse_command(Entity(self.scope, actor), input, conversation)
                finally:
                    self.running = None
            except NotUnderstood as reason:
                return Output(outcome=REFUSED, text=str(reason))
            except Shorthand as shorthand:
                return Output(request=shorthand)
            except Overrun:
                return Output(
                    outcome=REFUSED, text="That took too long to understand; name the thing itself."
                )
            return self._answer(intentions, input.actor)

        intention = Submitted(input)
        if not isinstance(input, Adopt):
            return self._answer([intention], "admin")
        old = self.scope.rulebook
        self.scope.adopt(input.rulebook)
        try:
            return self._answer([intention], "admin")
        except WorldError:
            self.scope.adopt(old)
            raise

    def interrupt(self, frame: FrameType | None) -> None:
        """For a signal handler: aborts the running intention, unless the state is half-way through a change."""
        if self.running is None or frame is None or frame.f_globals is globals():
            return
        if self.scope.journal.is_changing:
            return
        self._has_overrun = True
        raise Overrun("the rule ran too long, and was stopped here")

    def interruptibly(self, actor: int, verb: str, work: Callable[[], T]) -> T:
        """For rules that run outside any intention, as those of a search do. It may raise Overrun."""
        self.running = Intention(actor, verb)
        try:
            return work()
        finally:
            self.running = None

    def fold(self, event: Event) -> None:
        """Takes a logged event as it stands, in place of re-running it."""
        fold(self.state, event)
        self._pass(event)

    @contextmanager
    def supposing(self) -> Iterator[None]:
        """Whatever is submitted, and whatever time passes, within this is taken back at its end."""
        state, journal, outer = self.state, self.scope.journal, self._supposed
        counters, chronicle, conversations = state.counters(), state.chronicle, self._conversations
        self._conversations = defaultdict(Conversation, {k: copy(v) for k, v in conversations.items()})
        supposed = self._supposed = []
        try:
            yield
        finally:
            for event, lost_acts in reversed(supposed):
                if event.origin != INPUT and event.outcome == DONE:
                    state.count_act(event.actor, -1)
                journal.changes, journal.lost_acts = list(event.changes), lost_acts
                journal.rollback(Savepoint(0, counters["next_number"], counters["next_timer"]))
            has_ticked = state.tick != counters["tick"]
            state.position, state.tick = counters["position"], counters["tick"]
            state.chronicle, self._supposed, self._conversations = chronicle, outer, conversations
            if has_ticked:
                self._schedule.rebuild()

    def _answer(self, intentions: list[Intention], actor: str) -> Output:
        """A line that stands for several commands is done if any of them is."""
        output = Output(outcome=REFUSED)
        if len(intentions) > 1:
            self.scope.repeats = {}
        try:
            for intention in intentions:
                if intention.origin == INPUT or self.state.table.kind(intention.actor):
                    self._resolve_answered(intention, output)
        finally:
            if self.scope.repeats is not None:
                self.scope.repeats, output.messages = None, sum_up(output.messages)
        messages = output.messages
        if len(messages) == 1 and messages[0][0] == actor:
            output.text = messages.pop()[1]
        else:
            output.take_reply(actor)
        return output

    def _resolve_answered(self, intention: Intention, output: Output) -> None:
        self._turn = 0
        act = self._resolve(intention, output)
        if output.outcome == REFUSED or act._outcome == ERROR:
            output.outcome = act._outcome
        output.seen, output.request = act._seen, act._request
        if act._follow_ups:
            self._run(act._follow_ups, output)

    def _propose(self, due: list[Timer], output: Output) -> list[Intention]:
        """The first half of a tick. No rule here can write, so all of them see the same state."""
        rule_of = self.scope.rulebook.timer
        due.sort(key=lambda timer: (-rule_of(timer.name).priority, timer.owner, timer.id))
        intentions = []
        for timer in due:
            if timer.every:
                self._schedule.add(timer)
            intention = Firing(timer, rule := rule_of(timer.name))
            if rule.decides:
                intentions += self._resolve(intention, output)._follow_ups
            else:
                intentions.append(intention)
        return intentions

    def _run(self, generation: list[Intention], output: Output) -> None:
        """Resolves intentions and then their follow-ups, until a chain runs too long or spreads too wide."""
        room = limits.MAX_FOLLOW_UPS * max(1, len(generation))
        for remaining in range(limits.MAX_FOLLOW_UP_GENERATIONS, -1, -1):
            following: list[Intention] = []
            for intention in generation:
                if self._still_stands(intention):
                    act = self._resolve(intention, output, room - len(following) if remaining else 0)
                    following += act._follow_ups
            if not following:
                return
            generation, room = following, room - len(following)

    def _still_stands(self, intention: Intention) -> bool:
        timer, state = intention.timer, self.state
        return bool(state.table.kind(intention.actor)) and (timer is None or timer.id in state.timers)

    def _resolve(self, intention: Intention, output: Output, room: int = limits.MAX_FOLLOW_UPS) -> Act:
        """One intention, all or nothing. It may queue `room` follow-ups."""
        self._turn += 1
        act, event = self._attempt(intention, room)
        if event is not None:
            self._count(event)
            output.events.append(event)
        notify(act, intention, intention.cause if event is None else event.position, output)
        return act

    def _attempt(self, intention: Intention, room: int) -> tuple[Act, Event | None]:
        """Leaves its changes in place, and still in the journal. A refusal or a crash leaves none of its rule's."""
        journal, timer = self.scope.journal, intention.timer
        act = Act(self.scope, intention)
        reason = trace = None
        self._has_overrun = False
        journal.begin()
        try:
            try:
                self.running = intention
                if intention.series is None or not intention.series.has_failed:
                    self._perform(act, intention)
                if len(act._follow_ups) > room:
                    raise StateError("intentions keep queueing more intentions; break the loop")
            except Refusal as refusal:
                act._outcome, reason = REFUSED, refusal.template
                self._abort(act, intention)
                self._show(act, refusal)
            finally:
                self.running = None
            if self._has_overrun:
                raise Overrun("the rule ran too long, and caught the exception that was to stop it")
        except (Exception, SystemExit, Overrun) as error:
            reason, trace = self._crashed(act, intention, error)
        finally:
            journal.writable = NOTHING
        if timer is not None and act._outcome != DONE and (act._outcome == ERROR or not timer.every):
            journal.drop_timer(timer)
        if journal.changes or act._notifications or KEPT in act._args or _must_be_logged(intention, act):
            return act, self._event(act, intention, reason, trace)
        return act, None

    def _perform(self, act: Act, intention: Intention) -> None:
        if self.around is None:
            perform(act, intention)
        else:
            with self.around(act, intention):
                perform(act, intention)

    def _crashed(self, act: Act, intention: Intention, error: BaseException) -> tuple[str, str]:
        """Returns the event's reason and traceback. Rules that crash as they are adopted are no event."""
        act._outcome, reason, trace = ERROR, type(error).__name__, _traceback_of(error)
        if self._has_overrun:
            reason, act._args[TURN] = Overrun.__name__, self._turn
        if self.on_crash is not None:
            self.on_crash(error)
        self._abort(act, intention)
        if intention.origin == INPUT and intention.verb == events.RULES:
            if self._has_overrun:
                trace = "applying the rules ran too long; look for an endless loop in a @world.once"
            raise error if isinstance(error, WorldError) else WorldError(trace) from None
        act.tell(_APOLOGY, position=self.state.position + 1)
        return reason, trace

    def _event(self, act: Act, intention: Intention, reason: str | None, trace: str | None) -> Event:
        if self.scope.journal.changes and (stacks := self.scope.stacks_in(self.scope.journal.changes)):
            act._args[STACKS] = ledger_of(self.scope, stacks)
        place = act._place or (act.actor.place if act.actor.exists else None)
        fields = (
            events.FORMAT,
            self.state.position + 1,
            self.state.tick,
            0,
            intention.origin,
            act._actor_name,
            act.verb,
            act._outcome,
            intention.cause,
            None if place is None else position_text(*place),
            act._args,
            self.scope.journal.changes,
            act._notifications,
            reason,
            intention.line,
            trace,
            intention.meant,
        )
        return changes.new_tuple(Event, fields)

    def _count(self, event: Event) -> None:
        count(self.state, event)
        if self._supposed is not None:
            self._supposed.append((event, self.scope.journal.lost_acts))
        self._pass(event)

    def _abort(self, act: Act, intention: Intention) -> None:
        self.scope.journal.rollback()
        self.scope.journal.writable = NOTHING
        act._discard_output()
        if intention.origin == INPUT:
            act.actor, act._actor_name = Entity(self.scope, ADMIN_NUMBER), "admin"

    @staticmethod
    def _show(act: Act, refusal: Refusal) -> None:
        act.roles.update(refusal.values)
        act.tell(refusal.template)
        if refusal.seen is not None:
            act.notify(refusal.seen, unless=[act.actor])
            # Handlers of the verb answer to its being done, not to a failed try.
            act._follow_ups.clear()

    def _pass(self, event: Event) -> None:
        self._turn = 0
        for change in event.changes:
            if change.key == changes.TIMER and change.after and change.after["id"] in self.state.timers:
                self._schedule.add(self.state.timers[change.after["id"]])
        if self.on_event is not None:
            self.on_event(event)


def _must_be_logged(intention: Intention, act: Act) -> bool:
    """Whether an intention that changed nothing and notified nobody is an event all the same."""
    if intention.origin == TIMER:
        return False
    if intention.origin == INPUT:
        return act._outcome != REFUSED
    return act._outcome != DONE or (intention.origin == COMMAND and bool(act._follow_ups))


def _traceback_of(error: BaseException) -> str:
    return plain_text("".join(traceback.format_exception(error, limit=-20)))[-limits.MAX_VALUE_SIZE :]
