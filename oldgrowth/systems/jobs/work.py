"""A job that is under way, as its steps see it."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from oldgrowth import Act, Entity, Living, Refusal
from oldgrowth.engine.commands import parse_command
from oldgrowth.engine.inputs import Command
from oldgrowth.engine.intentions import Intention, Queued
from oldgrowth.engine.operations import rules_of
from oldgrowth.engine.readings import NotUnderstood
from oldgrowth.engine.series import Borrowed
from oldgrowth.rules.records import Verb
from oldgrowth.space.walking import NoWay, stride
from oldgrowth.systems.jobs.catalogue import Job
from oldgrowth.systems.jobs.reporting import filled


class Work:
    """It lasts for one tick, through several intentions. Before the tick ends it is written back to the state."""

    act: Act

    def __init__(self, citizen: Entity, job: Job) -> None:
        self.citizen = citizen
        self.phase = 0
        self._job, self._step = job, 0
        self._tags: Mapping[str, Sequence[str]] = {}
        self._plan: Mapping[str, Any] = {}
        self._actions: tuple[Intention, ...] = ()  # the verbs that a step has asked for
        self._verb_steps = 0
        self._blame = job.name  # what to avoid for a while if it fails now
        self._unreached: Entity | None = None

    def things(self, tag: str) -> list[Entity]:
        """Raises Refusal, which ends the job, if any has gone, or somebody else has it."""
        citizen, things = self.citizen, []
        for name in self._tags.get(tag, ()):
            thing = citizen.find(name)
            if thing is None or ((holder := thing.holder) and holder != citizen and holder.has(Living)):
                self._blame = name
                raise Refusal("It is no longer there.")
            things.append(thing)
        if not things:
            raise Refusal("The step before made nothing.")
        return things

    def thing(self, tag: str) -> Entity:
        return self.things(tag)[0]

    def walk(self, goal: Entity) -> int:
        """Takes one leg, and returns its ticks: 0 if the citizen is there already."""
        self._blame = goal.name
        try:
            ticks = stride(self.act, goal)
        except NoWay:
            self._unreached = goal
            raise
        self._blame = self._job.name
        return ticks

    def do(self, verb: Verb | str, /, makes: str = "", **args: Any) -> None:
        """Has the citizen do a verb, as an event of its own, before the job goes on. If it is refused, the job ends."""
        if isinstance(verb, str):
            verb = rules_of(self.citizen).verbs[verb]
        self._ask_for(Queued(self.citizen.number, verb, args), makes)

    def type(self, line: str, makes: str = "") -> None:
        """As `do`, for a line as a player would type it."""
        try:
            for intention in parse_command(self.citizen, Command(self.citizen.name, line), None):
                self._ask_for(intention, makes)
        except NotUnderstood:
            raise Refusal("That line fits no verb.") from None

    def filled(self, text: str) -> str:
        """With [CITIZEN] and each #TAG x# filled in."""
        return filled(text, self.citizen.label, self._labels)

    @property
    def _labels(self) -> Mapping[str, str]:
        labels: Mapping[str, str] = self._plan.get("labels", {})
        return labels

    def _ask_for(self, intention: Intention, makes: str) -> None:
        """`makes` is a tag for what it creates."""
        self._actions += (Borrowed(intention, partial(self._bind, makes) if makes else None),)

    def _bind(self, tag: str, things: Sequence[Entity]) -> None:
        """What prose will call it is noted now, since by then it may have been eaten."""
        self._tags = {**self._tags, tag: [thing.name for thing in things]}
        if things and tag in self._job.quoted:
            self._plan = {**self._plan, "labels": {**self._labels, tag: things[0].label}}

    def _save(self) -> None:
        citizen = self.citizen
        if self._tags is not citizen.tags or self._plan is not citizen.plan:
            citizen.tags, citizen.plan = self._tags, self._plan
            self._tags, self._plan = citizen.tags, citizen.plan
