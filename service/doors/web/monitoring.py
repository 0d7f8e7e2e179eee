"""`/healthz` and `/metrics`. They hold only counts, and so need no token."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST, PROCESS_COLLECTOR, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

from projections.catalogue import PROJECTIONS
from projections.sql import lags
from service.doors.hub import Hub
from service.doors.web import shapes
from service.doors.web.access import OurSite, Site
from service.errors import Paused

router = APIRouter(tags=["monitoring"])


@router.get("/healthz", responses={503: {"model": shapes.Health}})
async def health(site: OurSite, response: Response) -> shapes.Health:
    """It gives 503 while Postgres is away or stalled."""
    world = site.world
    response.status_code = 503 if world.is_paused else 200
    return shapes.Health(ok=not world.is_paused, position=world.committed)


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
async def metrics(site: OurSite) -> Response:
    """For Prometheus."""
    behind = {}
    with suppress(Paused):
        site.check_going()
        behind = await site.admission.ask(lambda _: lags(site.store.log, PROJECTIONS))
    return Response(generate_latest(_Readings(site, behind)), media_type=CONTENT_TYPE_LATEST)


@dataclass(frozen=True)
class _Readings:
    site: Site
    lags: dict[str, int]

    def collect(self) -> Iterable[Metric]:
        world = self.site.world
        if self.site.hub is not None:
            yield from _of_the_writer(self.site.hub)
        yield GaugeMetricFamily("oldgrowth_paused", "1 while Postgres is away or stalled.", world.is_paused)
        yield CounterMetricFamily("oldgrowth_events", "Events committed on this timeline.", world.committed)
        lag = GaugeMetricFamily(
            "oldgrowth_projection_lag_events", "Events not yet projected.", labels=["projection"]
        )
        for name, events in self.lags.items():
            lag.add_metric([name], events)
        yield lag
        yield from PROCESS_COLLECTOR.collect()


def _of_the_writer(hub: Hub) -> Iterable[Metric]:
    writer, timings = hub.writer, hub.timings
    for measure in vars(timings).values():
        yield from measure.collect()
    for name, about, value in (
        ("queue_depth", "Events that are not yet committed.", writer.uncommitted),
        ("waiting_replies", "Outputs held back until their events commit.", writer.waiting),
        ("queued_lines", "Lines typed and not yet run.", sum(len(session.lines) for session in hub.sessions)),
        ("waiting_turns", "Players whose next line is waiting for its turn.", hub.turns.waiting),
        ("busy", "1 while lines are waiting long for their turns.", hub.turns.is_busy),
        ("players", "Players connected.", len(hub.playing)),
        ("sessions", "Sessions, logged in or not.", len(hub.sessions)),
    ):
        yield GaugeMetricFamily(f"oldgrowth_{name}", about, float(value))
