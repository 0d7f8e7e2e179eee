"""The half of an act that speaks: messages for the actor and others, and notifications."""

import logging
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from oldgrowth.engine.delivery import messages_of, note_dealings, one_of_many
from oldgrowth.engine.intentions import Handling, Intention
from oldgrowth.engine.output import ChannelLine, Message
from oldgrowth.entities import notifications
from oldgrowth.entities.entity import Entity
from oldgrowth.entities.scope import Scope
from oldgrowth.errors import StateError
from oldgrowth.graph.senses import Notification, Sound
from oldgrowth.language.english import capitalise
from oldgrowth.language.templates import render
from oldgrowth.limits import MAX_DECIBELS, MAX_FOLLOW_UPS, MAX_NOTIFICATION_DEPTH, MAX_ROWS_SHOWN
from oldgrowth.log.events import COMMAND, INPUT
from oldgrowth.rules.tables import Projection, showing_of
from oldgrowth.state.journal import NOTHING
from oldgrowth.state.positions import ADMIN
from oldgrowth.state.state import ADMIN_NUMBER

log = logging.getLogger("oldgrowth")


class Telling:
    """`roles` fills the slots of its templates: the actor, the verb's arguments, and whatever is added."""

    def __init__(self, scope: Scope, intention: Intention) -> None:
        self._scope = scope
        self.verb = intention.verb
        self.actor = actor = Entity(scope, intention.actor)
        self.roles: dict[str, Any] = {"actor": actor}
        self._actor_name = ADMIN if intention.actor == ADMIN_NUMBER else actor.name
        self._is_answered = intention.origin in (COMMAND, INPUT)
        self._depth = intention.depth
        self._discard_output()

    def _discard_output(self) -> None:
        self._messages: list[Message] = []
        self._channel_lines: tuple[ChannelLine, ...] = ()
        self._notifications: list[tuple[str | None, str | None]] = []
        self._follow_ups: list[Intention] = []
        self._seen: list[str] | None = None
        self._request: object = None  # for the service; see `Output.request`

    def tell(self, template: str, /, *, to: Entity | None = None, **values: object) -> None:
        """Text for one reader, wherever it is. Told to the actor, it does not make the intention an event."""
        if to is None or to == self.actor:
            self._write(self.actor, self._actor_name, template, {**self.roles, **values})
        else:
            self._notifications.append((template, None))
            note_dealings(self.actor, [to])
            self._write(to, to.name, template, {**self.roles, **values})

    def broadcast(
        self,
        template: str,
        to: Callable[[Entity], object],
        /,
        *,
        channel: str | None = None,
        **values: object,
    ) -> None:
        """Tells the actor, and each who is playing that `to` approves, wherever they are.

        Clients that keep channels apart file it under `channel`, which the template can use too.
        """
        scope, roles = self._scope, {**self.roles, **values, **({"channel": channel} if channel else {})}
        self._notifications.append((template, None))
        self._write(self.actor, self._actor_name, template, roles)
        try:
            others = (self.actor.find(name) for name in scope.state.readers if name != self._actor_name)
            names = [reader.name for reader in others if reader is not None and to(reader)]
            text = render(template, roles, None)
            if names:
                self._messages.append((names, text))
            if channel:
                talker = capitalise(self.actor.label)
                self._channel_lines += (ChannelLine([self._actor_name, *names], channel, talker, text),)
        except Exception:  # who is reading must not decide the intention
            log.exception("a broadcast of %r could not be delivered", self.verb)

    def saw(self, entities: Sequence[Entity]) -> None:
        """Reports what a look perceived, for scripts and clients."""
        self._seen = [*(self._seen or ()), *[entity.name for entity in entities]]

    def show_rows(
        self,
        projection: Projection,
        line: str,
        /,
        *,
        order_by: str | Sequence[str] = (),
        limit: int = 10,
        where: Mapping[str, object] = {},
        empty: str = "There is nothing yet.",
    ) -> None:
        """Ends the reply to a typed line with rows of a projection. No rule sees them, so no event depends on them."""
        if self._request is not None:
            raise StateError("a verb can show rows only once")
        if self._scope.rulebook.projections.get(getattr(projection, "name", "")) is not projection:
            raise StateError(
                f"{projection!r} is not a projection of this world; declare it with @world.projection"
            )
        if type(limit) is not int or not 0 < limit <= MAX_ROWS_SHOWN:
            raise StateError(f"a verb may show from 1 to {MAX_ROWS_SHOWN} rows")
        self._request = showing_of(projection, line, order_by, limit, empty, where)

    def notify(
        self,
        sight: str | None = None,
        sound: Sound | None = None,
        *,
        source: Entity | None = None,
        unless: Sequence[Entity] = (),
        **values: object,
    ) -> None:
        """Tells the actor and all who can see or hear the source (the actor, by default), as things stand now.

        Those in `unless` are left out.
        """
        if self._depth >= MAX_NOTIFICATION_DEPTH:
            raise StateError(f"notifications may answer one another {MAX_NOTIFICATION_DEPTH} deep at most")
        if not (sight or sound) or (sound and sound.decibels > MAX_DECIBELS):
            raise StateError(f"a notification needs a sight, or a sound of {MAX_DECIBELS} decibels at most")
        scope, actor, source = self._scope, self.actor, source or self.actor
        sent = Notification(self.verb, sight, sound, {**self.roles, **values})
        self._notifications.append((sight, sound.text if sound else None))
        writable, scope.journal.writable = scope.journal.writable, NOTHING
        try:
            if (own := (sound and sound.speech) or sight) and actor not in unless:
                self._write(actor, self._actor_name, own, sent.roles)
            if self.verb in scope.rulebook.handled_verbs:
                self._queue_handlers(source, sent, (actor, *unless))
            if scope.state.readers:
                self._write_to_readers(source, sent, (actor, *unless))
        finally:
            scope.journal.writable = writable

    def _queue_handlers(self, source: Entity, sent: Notification, unless: Sequence[Entity]) -> None:
        among = notifications.handlers_of(sent.verb)
        for receiver, arrived, _, _, _ in notifications.perceivers(source, sent, unless, among):
            for rule in self._scope.behaviour(receiver.number).handlers[sent.verb]:
                self._queue(Handling(receiver.number, rule, arrived, self._depth + 1))

    def _queue(self, intention: Intention) -> None:
        if len(self._follow_ups) >= MAX_FOLLOW_UPS:
            raise StateError(f"one intention may queue {MAX_FOLLOW_UPS:,} others at most")
        self._follow_ups.append(intention)

    # Who reads is not state, so a fault in writing for a reader must not decide the intention: a re-run could
    # not repeat it. Only the reply to an input is always written.

    def _write(self, reader: Entity, name: str, template: str, roles: Mapping[str, object]) -> None:
        if self._is_answered and reader is self.actor:
            word = render if self._scope.repeats is None else one_of_many
            self._messages.append((name, word(template, roles, reader)))
        elif name in self._scope.state.readers:
            try:
                self._messages.append((name, render(template, roles, reader)))
            except Exception:
                log.exception("a message of %r could not be written", self.verb)

    def _write_to_readers(self, source: Entity, sent: Notification, unless: Sequence[Entity]) -> None:
        try:
            self._messages += messages_of(sent, self.actor, source, unless, self._is_answered)
        except Exception:
            log.exception("a notification of %r could not be delivered", sent.verb)
