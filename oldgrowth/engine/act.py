"""The act: one intention while it resolves, and all that its rule can do."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from typing import Any

from oldgrowth.engine.cycle import answer, perform
from oldgrowth.engine.intentions import Intention, Queued
from oldgrowth.engine.questions import put_question
from oldgrowth.engine.randomness import Dice
from oldgrowth.engine.telling import Telling
from oldgrowth.entities.entity import Entity
from oldgrowth.entities.moving import Where, admitted, middle_of, rectangle
from oldgrowth.entities.scope import Scope
from oldgrowth.entities.upkeep import check_types, rebase_traits, supply_defaults, sync_repeats
from oldgrowth.errors import Misplaced, Refusal, StateError
from oldgrowth.graph.ideas import Idea, Path
from oldgrowth.graph.retrievers import Retriever
from oldgrowth.graph.search import search
from oldgrowth.graph.senses import Harm
from oldgrowth.language.english import listed, suggestion
from oldgrowth.language.naming import checked_prose
from oldgrowth.limits import MAX_CHANGES_PER_INTENTION
from oldgrowth.log.events import DONE
from oldgrowth.log.kept import KEPT, reference_to
from oldgrowth.rules.behaviour import Behaviour
from oldgrowth.rules.records import TimerRule, Verb
from oldgrowth.rules.traits import Move, Trait
from oldgrowth.state.changes import TRAITS
from oldgrowth.state.journal import ANYTHING
from oldgrowth.state.painting import CEILING, CEILINGS, GROUND, SURFACES
from oldgrowth.state.positions import Position
from oldgrowth.state.state import ADMIN_NUMBER

DESTRUCTION = "destruction"  # a happening, just before its `thing` is destroyed
DISPLACEMENT = "displacement"  # and one just after its `thing` has been moved, whatever it was about


class Act(Telling):
    _outcome = DONE
    _place: Position | None = None
    _dice: Dice | None = None

    def __init__(self, scope: Scope, intention: Intention) -> None:
        Telling.__init__(self, scope, intention)
        self._args: dict[str, Any] = {}
        self._line = intention.meant or intention.line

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
        return self.actor.find(name)

    def all(self, kind: str) -> list[Entity]:
        """Every entity of a kind. It goes through the whole world, so it is for migrations and not for verbs."""
        state = self._scope.state
        return [Entity(self._scope, number) for number in state.all_numbers(state.kind_mask(kind))]

    def players(self) -> list[Entity]:
        """Every player's character, whether or not they are playing."""
        return [Entity(self._scope, number) for number in sorted(self._scope.state.players)]

    def playing(self) -> list[Entity]:
        """Those who are connected. It costs nothing for those who are not."""
        return [Entity(self._scope, number) for number in sorted(self._scope.state.playing)]

    def search(self, retriever: Retriever, start: Idea | None = None) -> Iterator[Path]:
        """Searches the graph, from the actor unless told otherwise."""
        return search(start or self.actor, retriever)

    def arrival(self) -> Where:
        """Where a new player would appear now."""
        if self._scope.rulebook.arrival is None:
            raise Refusal("This world does not say where players arrive; it needs a world.arrival(...).")
        try:
            return admitted(self._scope, self._scope.rulebook.arrival.at(self))[0]
        except StateError as error:
            raise Refusal("The place where players arrive is gone: {reason}.", reason=error) from None

    # Supposing

    @contextmanager
    def supposing(self) -> Iterator[None]:
        """Within this, change what you like and see what follows. At its end, none of it has happened."""
        journal, kept = self._scope.journal, vars(self).copy()
        savepoint, writable = journal.savepoint(), journal.writable
        self.roles, self._args, self._dice = dict(self.roles), dict(self._args), copy(self._dice)
        self._discard_output()
        journal.writable = ANYTHING
        try:
            yield
        finally:
            journal.rollback(savepoint)
            journal.writable = writable
            self.__dict__ = kept

    def would(self, verb: Verb | str, /, actor: Entity | None = None, **args: Any) -> bool:
        """Whether a verb would be done and not refused. Within `supposing`, ask it of a different state."""
        intention = self._intention(verb, actor, args)
        with self.supposing():
            try:
                perform(Act(self._scope, intention), intention)
            except Refusal:
                return False
        return True

    # Changing

    def involve(self, **ideas: Idea) -> None:
        """Gives things roles, and names them in the event, which takes place where the first one is."""
        self.roles.update(ideas)
        for role, idea in ideas.items():
            if type(idea) is Entity:
                self._args[role] = idea.name
                self._place = self._place or idea.place

    def spawn(self, kind: str, /, at: Where | None = None, name: str | None = None, **state: Any) -> Entity:
        scope = self._scope
        scope.rulebook.definition(kind)
        if TRAITS in state:
            raise StateError("traits come from the kind; add more once it exists")
        position = None if at is None else admitted(scope, at)[0]
        entity = Entity(scope, scope.journal.create(kind, name, position, checked_prose(state)))
        self._traits_changed(entity, scope.rulebook.behaviour(()))
        return entity

    def scatter(self, kind: str, count: int, corner: Where, opposite: Where, seed: int | None = None) -> None:
        """Strews untouched things over a rectangle, as one small change. They start no timers."""
        zone, area = rectangle(self._scope, corner, opposite)
        self._scope.rulebook.definition(kind)
        seed = self.random.below(1 << 63) if seed is None else seed
        self._scope.journal.scatter(kind, count, zone.number, area, seed)
        self._place = self._place or middle_of(zone, area)

    def paint(self, paint: str, corner: Where, opposite: Where) -> None:
        """Gives a rectangle a ground (`grass`, `road`, `sea`, ...) or a ceiling (`sky`, `roof`, `cave`)."""
        if paint not in SURFACES and paint not in CEILINGS:
            choices = listed([*SURFACES, *CEILINGS], "or")
            raise StateError(f"there is no ground or ceiling {paint[:40]!r}; choose {choices}")
        scope, (zone, area) = self._scope, rectangle(self._scope, corner, opposite)
        scope.journal.paint(zone.number, GROUND if paint in SURFACES else CEILING, area, [(*area, paint)])
        self._place = self._place or middle_of(zone, area)
        for number in scope.table.within(zone.number, *area, MAX_CHANGES_PER_INTENTION, True) or ():
            self._arrived(Entity(scope, number))

    def move(self, entity: Entity, to: Where, *, force: bool = False) -> None:
        """Unless forced, the thing, what it holds, and all that it leaves or enters may each refuse."""
        try:
            position, holder = admitted(self._scope, to)
            if not force:
                entering = holder._around()
                if entity in entering:
                    raise Refusal("{Moved} cannot go inside {them}self.", moved=entity)
                for each, consider in entity._considerers(entering):
                    consider(self, each, Move(entity, entity.holder, holder))
            self._scope.journal.move(entity.number, position)
        except Misplaced as error:
            if force:
                raise
            raise Refusal("{Moved} cannot go there: {reason}.", moved=entity, reason=error) from None
        if position.point is not None:
            self._arrived(entity)

    def _arrived(self, entity: Entity) -> None:
        for arrived in self._scope.behaviour(entity.number).arrivers:
            arrived(self, entity)

    def become(self, entity: Entity, kind: str) -> None:
        """Changes its kind. It keeps its name, and the state that it has of its own."""
        self._scope.rulebook.definition(kind)
        before, old = self._scope.behaviour(entity.number), self._scope.state.kind_of(entity.number)
        self._scope.journal.become(entity.number, kind)
        rebase_traits(self._scope, entity.number, old)
        self._traits_changed(entity, before)

    def destroy(self, entity: Entity) -> None:
        """What it held is left where it was; a place must be emptied first. Its timers die with it."""
        self.happen(DESTRUCTION, thing=entity)
        position = entity.position
        if position is not None and not self._scope.behaviour(entity.number).encloses:
            for held in entity.contents:
                self._scope.journal.move(
                    held.number, position if position.point else Position(position.holder)
                )
        self._scope.journal.destroy(entity.number)

    def inflict(self, harm: Harm, target: Entity) -> None:
        """Each of the target's traits makes of the harm what it will. A negative amount is relief."""
        for withstand in self._scope.behaviour(target.number).withstanders:
            harm = withstand(self, target, harm)
        for trait in self._scope.behaviour(target.number).traits:
            if target.exists and harm.amount:
                trait.suffer(self, target, harm)

    def add_trait(self, entity: Entity, trait: type[Trait] | str) -> None:
        self._set_traits(entity, dict.fromkeys([*entity.get(TRAITS, ()), self._trait(trait).name]))

    def remove_trait(self, entity: Entity, trait: type[Trait] | str) -> None:
        gone = self._trait(trait).name
        self._set_traits(entity, [name for name in entity.get(TRAITS, ()) if name != gone])

    def check(self, entity: Entity) -> None:
        """Raises Refusal unless each of its traits is content with its state."""
        for trait in self._scope.behaviour(entity.number).traits:
            trait.check(entity)

    def happen(self, name: str, /, **roles: object) -> None:
        """Runs, now, the `when` rules that wait for this. They see these roles too."""
        if name in self._scope.rulebook.parts:
            own, self.roles = self.roles, {**self.roles, **roles}
            try:
                answer(self, name)
            finally:
                self.roles = own

    def was_typed(self, words: str) -> bool:
        """Whether they can be kept. Those that a rule put in a player's mouth cannot."""
        return bool(words) and words in (self._line or "")

    def keep(self, words: str) -> str:
        """A reference to words of the typed line, to put in state. It reads as those words, until they are erased."""
        if not self.was_typed(words):
            raise StateError("only words that were just typed can be kept, exactly as they were typed")
        if self.actor.get("muted"):
            raise Refusal("You have been muted, so you can leave no words.")
        start = (self._line or "").rindex(words)
        spans = self._args[KEPT] = [*self._args.get(KEPT, ()), (start, start + len(words))]
        return reference_to(self._scope.state.position + 1, len(spans))

    # Later

    def ask(
        self,
        question: str,
        then: Verb | str,
        choices: Sequence[str] | Mapping[str, object] | None = None,
        /,
        *,
        of: Entity | None = None,
        by: Entity | None = None,
        **values: object,
    ) -> None:
        """Asks the actor, or `of`. An answer, while `by` is in sight, runs the verb `then` with it and `values`."""
        put_question(self, of or self.actor, question, self._scope.rulebook.verb(then), choices, by, values)

    def after(self, ticks: int, timer: TimerRule, owner: Entity, *args: object) -> None:
        """Sets a timer. Its arguments are JSON: for an entity, pass its name."""
        if self._scope.rulebook.timers.get(getattr(timer, "name", "")) is not timer:
            raise StateError(f"{timer!r} is not a timer of this world; declare it with @world.timer()")
        self._scope.journal.set_timer(owner.number, timer.name, self.tick + ticks, 0, args)

    def cancel(self, timer: TimerRule | str, owner: Entity) -> None:
        """A migration can give the name of a timer that the rules no longer have."""
        for found in self._scope.state.timers_of(owner.number):
            if found.name == (timer if isinstance(timer, str) else timer.name):
                self._scope.journal.cancel_timer(found)

    def intend(self, verb: Verb | str, /, actor: Entity | None = None, **args: Any) -> None:
        """Queues a verb, to resolve after this intention commits, as an event of its own."""
        self._queue(self._intention(verb, actor, args))

    def _intention(self, verb: Verb | str, actor: Entity | None, args: dict[str, Any]) -> Intention:
        return Queued((actor or self.actor).number, self._scope.rulebook.verb(verb), args)

    def _trait(self, trait: type[Trait] | str) -> Trait:
        name, known = trait if isinstance(trait, str) else trait.name, self._scope.rulebook.traits
        if name not in known:
            raise StateError(f"there is no trait {name!r}.{suggestion(name, known)}")
        return known[name]

    def _set_traits(self, entity: Entity, names: Iterable[str]) -> None:
        before = self._scope.behaviour(entity.number)
        self._scope.journal.set(entity.number, TRAITS, tuple(names))
        supply_defaults(self._scope, entity.number)
        for trait in self._scope.behaviour(entity.number).traits:
            if trait not in before.traits:  # its keys may have been set while they meant nothing
                check_types(trait.defaults, self._scope.state.values_of(entity.number))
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
