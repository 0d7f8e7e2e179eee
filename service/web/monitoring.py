"""`/healthz` and `/metrics`. They hold only counts, and so need no token."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST, PROCESS_COLLECTOR, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily

from projections.catalogue import PROJECTIONS
from projections.sql import lags
from service.doors.sessions import Hub
from service.errors import Paused
from service.web import shapes
from service.web.access import OurSite, Site

router = APIRouter(tags=["monitoring"])


@router.get("/healthz", responses={503: {"model": shapes.Health}})
async def health(site: OurSite, response: Response) -> shapes.Health:
    """It gives 503 while Postgres is away or stalled."""
    witness = site.witness
    response.status_code = 503 if witness.is_paused else 200
    return shapes.Health(ok=not witness.is_paused, position=witness.committed)


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
async def metrics(site: OurSite) -> Response:
    """For Prometheus."""
    behind = {}
    with suppress(Paused):
        site.check_going()
        behind = await site.porter.ask(lambda _: lags(site.store.log, PROJECTIONS))
    return Response(generate_latest(_Readings(site, behind)), media_type=CONTENT_TYPE_LATEST)


@dataclass(frozen=True)
class _Readings:
    site: Site
    lags: dict[str, int]

    def collect(self) -> Iterable[Metric]:
        witness = self.site.witness
        if self.site.hub is not None:
            yield from _of_the_writer(self.site.hub)
        yield GaugeMetricFamily("oldgrowth_paused", "1 while Postgres is away or stalled.", witness.is_paused)
        yield CounterMetricFamily("oldgrowth_events", "Events committed on this timeline.", witness.committed)
        lag = GaugeMetricFamily(
            "oldgrowth_projection_lag_events", "Events not yet projected.", labels=["projection"]
        )
        for name, events in self.lags.items():
            lag.add_metric([name], events)
        yield lag
        yield from PROCESS_COLLECTOR.collect()


def _of_the_writer(hub: Hub) -> Iterable[Metric]:
    writer, vitals = hub.writer, hub.writer.vitals
    for name, about, timing in (
        ("tick", "The work of the ticks that were due.", vitals.tick),
        ("tick_lag", "How late that work began.", vitals.tick_lag),
        ("commit", "From sending a batch to knowing that it is durable.", vitals.commit),
    ):
        yield HistogramMetricFamily(f"oldgrowth_{name}_seconds", about, timing.buckets(), timing.sum_s)
    for name, about, value in (
        ("queue_depth", "Events that are not yet committed.", writer.uncommitted),
        ("waiting_replies", "Outputs held back until their events commit.", writer.waiting),
        ("queued_lines", "Lines typed and not yet run.", sum(len(session.lines) for session in hub.sessions)),
        ("players", "Players connected.", len(hub.playing)),
        ("sessions", "Sessions, logged in or not.", len(hub.sessions)),
    ):
        yield GaugeMetricFamily(f"oldgrowth_{name}", about, float(value))
