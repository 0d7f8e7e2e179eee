"""The act: one intention while it resolves, and all that its rule can do."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from oldgrowth.engine import notifications
from oldgrowth.engine.entity import Entity
from oldgrowth.engine.events import COMMAND, FOLLOW_UP, INPUT
from oldgrowth.engine.intentions import Intention, queued
from oldgrowth.engine.randomness import Dice
from oldgrowth.engine.rulebook import Behaviour
from oldgrowth.engine.rules import Rule, TimerRule, Verb
from oldgrowth.engine.scope import Scope
from oldgrowth.engine.traits import Trait
from oldgrowth.errors import StateError
from oldgrowth.graph.ideas import Idea, Path
from oldgrowth.graph.retrievers import Retriever
from oldgrowth.graph.search import search
from oldgrowth.graph.senses import Notification, Sound
from oldgrowth.language.english import suggestion
from oldgrowth.language.templates import render
from oldgrowth.limits import MAX_DECIBELS, MAX_FOLLOW_UPS, MAX_NOTIFICATION_DEPTH
from oldgrowth.state.changes import TRAITS
from oldgrowth.state.journal import NOTHING
from oldgrowth.state.positions import ADMIN, Position, parse_position
from oldgrowth.state.state import ADMIN_NUMBER

log = logging.getLogger("oldgrowth")

Where = Position | Entity | str


class Act:
    """`roles` fills the slots of its templates: the actor, the verb's arguments, and whatever is added."""

    __slots__ = (
        "_actor_name",
        "_args",
        "_depth",
        "_dice",
        "_follow_ups",
        "_is_answered",
        "_leaving",
        "_messages",
        "_notifications",
        "_place",
        "_scope",
        "_seen",
        "actor",
        "roles",
        "verb",
    )

    def __init__(self, scope: Scope, intention: Intention) -> None:
        self._scope = scope
        self.verb = intention.verb
        self.actor = actor = Entity(scope, intention.actor)
        self.roles: dict[str, Any] = {"actor": actor}
        self._actor_name = ADMIN if intention.actor == ADMIN_NUMBER else actor.name
        self._is_answered = intention.origin in (COMMAND, INPUT)
        self._depth = intention.depth
        self._args: dict[str, Any] = {}
        self._place: Position | None = None
        self._dice: Dice | None = None
        self._leaving = False
        self._discard_output()

    def _discard_output(self) -> None:
        self._messages: list[tuple[str, str]] = []
        self._notifications: list[tuple[str | None, str | None]] = []
        self._follow_ups: list[Intention] = []
        self._seen: list[str] | None = None

    # Reading

    @property
    def tick(self) -> int:
        return self._scope.state.tick

    @property
    def random(self) -> Dice:
        """Luck that depends on the world's seed, the tick, the actor and how much it has done."""
        if self._dice is None:
            state = self._scope.state
            extra = state.extras.get(self.actor.number)
            seed = state.extras[ADMIN_NUMBER].own["seed"]
            self._dice = Dice(seed, state.tick, self._actor_name, extra.acts if extra else 0)
        return self._dice

    def find(self, name: str) -> Entity | None:
        """The entity with this name, wherever it is."""
        number = self._scope.state.find(name)
        return Entity(self._scope, number) if number else None

    def search(self, retriever: Retriever, start: Idea | None = None) -> Iterator[Path]:
        """Searches the graph, from the actor unless told otherwise."""
        return search(start or self.actor, retriever)

    # Changing

    def involve(self, **ideas: Idea) -> None:
        """Gives things roles, and names them in the event, which takes place where the first one is."""
        self.roles.update(ideas)
        for role, idea in ideas.items():
            if isinstance(idea, Entity):
                self._args[role] = idea.name
                self._place = self._place or idea.place

    def spawn(self, kind: str, /, at: Where | None = None, name: str | None = None, **state: Any) -> Entity:
        scope = self._scope
        scope.rulebook.definition(kind)
        if TRAITS in state:
            raise StateError("traits come from the kind; add more once it exists")
        entity = Entity(scope, scope.journal.create(kind, name, self._admitted(at), state))
        self._traits_changed(entity, scope.rulebook.behaviour(()))
        return entity

    def scatter(self, kind: str, count: int, corner: Where, opposite: Where, seed: int | None = None) -> None:
        """Strews untouched things over a rectangle, as one small change. They start no timers."""
        a, b = self._admitted(corner), self._admitted(opposite)
        if not (a and b and a.holder == b.holder and a.point and b.point):
            raise StateError("an area is two corners in one zone, each written ZONE#X,Y")
        self._scope.rulebook.definition(kind)
        (west, east), (south, north) = sorted((a.point[0], b.point[0])), sorted((a.point[1], b.point[1]))
        seed = self.random.below(1 << 63) if seed is None else seed
        holder = self._scope.state.find(a.holder)
        self._scope.journal.scatter(kind, count, holder, (west, south, east, north), seed)
        self._place = self._place or Position(a.holder, ((west + east) // 2, (south + north) // 2, 0))

    def move(self, entity: Entity, to: Where) -> None:
        self._scope.journal.move(entity.number, self._admitted(to))

    def become(self, entity: Entity, kind: str) -> None:
        """Changes its kind. It keeps its name, and the state that it has of its own."""
        self._scope.rulebook.definition(kind)
        before = self._scope.behaviour(entity.number)
        self._scope.journal.become(entity.number, kind)
        self._traits_changed(entity, before)

    def destroy(self, entity: Entity) -> None:
        """What it held is left where it was; a place must be emptied first. Its timers die with it."""
        position = entity.position
        if position is not None and not self._scope.behaviour(entity.number).encloses:
            for held in entity.contents:
                self.move(held, position)
        self._scope.journal.destroy(entity.number)

    def add_trait(self, entity: Entity, trait: type[Trait] | str) -> None:
        known = self._trait(trait)
        for key, default in known.defaults.items():
            if not hasattr(entity, key):
                setattr(entity, key, default)
        self._set_traits(entity, dict.fromkeys([*entity.get(TRAITS, ()), known.name]))

    def remove_trait(self, entity: Entity, trait: type[Trait] | str) -> None:
        gone = self._trait(trait).name
        self._set_traits(entity, [name for name in entity.get(TRAITS, ()) if name != gone])

    def check(self, entity: Entity) -> None:
        """Raises Refusal unless each of its traits is content with its state."""
        for trait in self._scope.behaviour(entity.number).traits:
            trait.check(entity)

    # Later

    def after(self, ticks: int, timer: TimerRule, owner: Entity, *args: object) -> None:
        """Sets a timer. Its arguments are JSON: for an entity, pass its name."""
        if self._scope.rulebook.timers.get(getattr(timer, "name", "")) is not timer:
            raise StateError(f"{timer!r} is not a timer of this world; declare it with @world.timer()")
        self._scope.journal.set_timer(owner.number, timer.name, self.tick + ticks, 0, args)

    def cancel(self, timer: TimerRule, owner: Entity) -> None:
        for found in self._scope.state.timers_of(owner.number):
            if found.name == timer.name:
                self._scope.journal.cancel_timer(found)

    def intend(self, verb: Verb, /, actor: Entity | None = None, **args: Any) -> None:
        """Queues a verb, to resolve after this intention commits, as an event of its own."""
        self._queue(Intention(FOLLOW_UP, (actor or self.actor).number, verb.name, queued(verb, args)))

    # Telling

    def tell(self, template: str, /, **values: object) -> None:
        """Text for the actor alone. It does not make the intention an event."""
        self._write_to_actor(template, {**self.roles, **values})

    def saw(self, entities: Sequence[Entity]) -> None:
        """Reports what a look perceived, for scripts and clients."""
        self._seen = [*(self._seen or ()), *(entity.name for entity in entities)]

    def notify(
        self,
        sight: str | None = None,
        sound: Sound | None = None,
        *,
        source: Entity | None = None,
        tell_actor: bool = True,
        **values: object,
    ) -> None:
        """Tells all who can see or hear the source (the actor, by default), as things stand just now."""
        if self._depth >= MAX_NOTIFICATION_DEPTH:
            raise StateError(f"notifications may answer one another {MAX_NOTIFICATION_DEPTH} deep at most")
        if not (sight or sound) or (sound and sound.decibels > MAX_DECIBELS):
            raise StateError(f"a notification needs a sight, or a sound of {MAX_DECIBELS} decibels at most")
        scope, source = self._scope, source or self.actor
        sent = Notification(self.verb, sight, sound, {**self.roles, **values})
        self._notifications.append((sight, sound.text if sound else None))
        writable, scope.journal.writable = scope.journal.writable, NOTHING
        try:
            own = sight or (sound.speech if sound else None)
            if tell_actor and own:
                self._write_to_actor(own, sent.roles)
            if self.verb in scope.rulebook.handled_verbs:
                self._queue_handlers(source, sent)
            if scope.state.readers:
                self._write_to_readers(source, sent)
        finally:
            scope.journal.writable = writable

    def _queue_handlers(self, source: Entity, sent: Notification) -> None:
        among = notifications.handlers_of(sent.verb)
        for receiver, arrived, _, _ in notifications.perceivers(source, sent, self.actor, among):
            for rule in self._scope.behaviour(receiver.number).handlers[sent.verb]:
                run = _Handling(rule, arrived)
                self._queue(Intention(FOLLOW_UP, receiver.number, rule.__name__, run, depth=self._depth + 1))

    # Who reads is not state, so a fault in writing for a reader must not decide the intention: a re-run could
    # not repeat it. Only the reply to an input is always written.

    def _write_to_actor(self, template: str, roles: Mapping[str, object]) -> None:
        if self._is_answered:
            self._messages.append((self._actor_name, render(template, roles, self.actor)))
        elif self._actor_name in self._scope.state.readers:
            try:
                self._messages.append((self._actor_name, render(template, roles, self.actor)))
            except Exception:
                log.exception("a message of %r could not be written", self.verb)

    def _write_to_readers(self, source: Entity, sent: Notification) -> None:
        try:
            for found in notifications.perceivers(source, sent, self.actor, notifications.READERS):
                self._messages.append((found.receiver.name, notifications.text_for(found, source)))
        except Exception:
            log.exception("a notification of %r could not be delivered", sent.verb)

    def _queue(self, intention: Intention) -> None:
        if len(self._follow_ups) >= MAX_FOLLOW_UPS:
            raise StateError(f"one intention may queue {MAX_FOLLOW_UPS:,} others at most")
        self._follow_ups.append(intention)

    def _admitted(self, where: Where | None) -> Position | None:
        if where is None:
            return None
        if isinstance(where, Entity):
            position, holder = Position(where.name), where.number
        else:
            position = parse_position(where) if isinstance(where, str) else where
            holder = self._scope.state.find(position.holder)
        if not holder:
            raise StateError(f"there is nothing named {position.holder!r}")
        behaviour = self._scope.behaviour(holder)
        for admit in behaviour.admitters:
            position = admit(Entity(self._scope, holder), position)
        if position.point is not None and not behaviour.encloses:
            raise StateError(f"{position.holder} is not a place, so it has no coordinates")
        return position

    def _trait(self, trait: type[Trait] | str) -> Trait:
        name, known = trait if isinstance(trait, str) else trait.name, self._scope.rulebook.traits
        if name not in known:
            raise StateError(f"there is no trait {name!r}.{suggestion(name, known)}")
        return known[name]

    def _set_traits(self, entity: Entity, names: Sequence[str] | dict[str, None]) -> None:
        before = self._scope.behaviour(entity.number)
        self._scope.journal.set(entity.number, TRAITS, tuple(names))
        self._traits_changed(entity, before)

    def _traits_changed(self, entity: Entity, before: Behaviour) -> None:
        after = self._scope.behaviour(entity.number)
        if before.repeats or after.repeats:
            sync_repeats(self._scope, entity.number)
        for trait in before.traits:
            if trait not in after.traits:
                trait.lost(self, entity)
        for trait in after.traits:
            if trait not in before.traits:
                trait.gained(self, entity)


class _Handling:
    def __init__(self, rule: Rule, notification: Notification) -> None:
        self.rule, self.notification = rule, notification

    def __call__(self, act: Act) -> None:
        act._scope.journal.writable = act.actor.number
        self.rule(act, act.actor, self.notification)


def sync_repeats(scope: Scope, number: int) -> None:
    """Makes an entity's repeating timers the ones that its traits call for."""
    missing = {(rule.name, rule.every): rule for rule in scope.behaviour(number).repeats}
    for timer in scope.state.timers_of(number):
        if timer.every and missing.pop((timer.name, timer.every), None) is None:
            scope.journal.cancel_timer(timer)
    for name, every in missing:
        scope.journal.set_timer(number, name, scope.state.tick + every, every, ())
