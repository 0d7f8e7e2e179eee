"""When a session's scene is gathered: before each reply, and soon after anything else may have changed it."""

import time
from collections.abc import Callable
from functools import partial
from math import inf
from typing import TYPE_CHECKING

from oldgrowth.entities.entity import Entity
from service.doors.belongings import belongings_of
from service.doors.hub import Hub
from service.doors.scenes import Detail, Scene, is_in_a_crowd, mark_of
from service.limits import CROWD_SCENE_S, STALE_SCENE_S

if TYPE_CHECKING:
    from service.doors.sessions import Session


class SceneFeed:
    """If it `leads_looks`, the scene at the end of a walk is sent before the look."""

    def __init__(
        self,
        hub: Hub,
        session: "Session",
        send: Callable[[Scene], None],
        detail: Detail,
        leads_looks: bool = False,
    ) -> None:
        self._hub, self._session, self._send, self._detail = hub, session, send, detail
        self.leads_looks = leads_looks
        self._scene: Scene | None = None
        self._mark: object = None
        self._moment: object = None
        self._gathered_at, self._was_in_a_crowd = -inf, False

    def refresh(self, regardless: bool = False) -> None:
        """If there is cause to. The scene is sent once this moment is durable.

        Unless the player has moved or been hurt, it waits a few seconds in a crowd, and for as long as we are busy.
        """
        hub, session, state = self._hub, self._session, self._hub.writer.state
        player = None if session.name is None else hub.writer.engine.find(session.name)
        if player is None:
            return
        mark, now, moment = mark_of(player), time.perf_counter(), (state.position, state.tick)
        is_unmoved = mark == self._mark
        if is_unmoved:
            # Nobody is told of each stride that others take, or that dusk is falling.
            is_stale = moment != self._moment and now > self._gathered_at + STALE_SCENE_S
            session.has_news |= regardless or (is_stale and self._detail is not Detail.OUTLINE)
            if not session.has_news:
                return
        must_wait = is_unmoved and self._was_in_a_crowd and now < self._gathered_at + CROWD_SCENE_S
        if not must_wait and hub.turns.is_busy and self._mark is not None and (is_unmoved or not regardless):
            hub.timings.scenes_shed.inc()
            must_wait = True
        if must_wait:
            if regardless:
                self._refresh_belongings(player)
            return
        self._mark, self._moment, session.has_news = mark, moment, False
        self._gathered_at, self._was_in_a_crowd = now, is_in_a_crowd(player)
        self._offer(
            hub.survey(player, partial(hub.scenes.of, detail=self._detail, is_crowded=self._was_in_a_crowd))
        )

    def _refresh_belongings(self, player: Entity) -> None:
        """They cost little, so they keep up with the player's own commands even when the rest must wait."""
        scene = self._scene
        if scene and scene.belongings and (belongings := self._hub.survey(player, belongings_of)):
            self._offer(scene._replace(belongings=belongings))

    def _offer(self, scene: Scene | None) -> None:
        if scene is not None and scene != self._scene:
            self._scene = scene
            self._hub.writer.when_settled(partial(self._send, scene))
