"""`/healthz` and `/metrics`. They hold only counts, and so need no token."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST, PROCESS_COLLECTOR, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily

from projections.catalogue import PROJECTIONS
from projections.sql import lags
from service.doors.porter import Paused
from service.doors.sessions import Hub
from service.web import shapes
from service.web.access import OurSite

router = APIRouter(tags=["monitoring"])


@router.get("/healthz", responses={503: {"model": shapes.Health}})
async def health(site: OurSite, response: Response) -> shapes.Health:
    """It gives 503 while Postgres is away or stalled."""
    writer = site.hub.writer
    response.status_code = 503 if writer.is_paused else 200
    return shapes.Health(ok=not writer.is_paused, position=writer.committed)


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
async def metrics(site: OurSite) -> Response:
    """For Prometheus."""
    hub, behind = site.hub, {}
    if not hub.writer.is_paused:
        with suppress(Paused):
            behind = await hub.porter.ask(lambda _: lags(hub.live.store.log, PROJECTIONS))
    return Response(generate_latest(_Readings(hub, behind)), media_type=CONTENT_TYPE_LATEST)


@dataclass(frozen=True)
class _Readings:
    hub: Hub
    lags: dict[str, int]

    def collect(self) -> Iterable[Metric]:
        hub, writer, vitals = self.hub, self.hub.writer, self.hub.writer.vitals
        for name, about, timing in (
            ("tick", "The work of the ticks that were due.", vitals.tick),
            ("tick_lag", "How late that work began.", vitals.tick_lag),
            ("commit", "From sending a batch to knowing that it is durable.", vitals.commit),
        ):
            yield HistogramMetricFamily(f"oldgrowth_{name}_seconds", about, timing.buckets(), timing.sum_s)
        for name, about, value in (
            ("queue_depth", "Events that are not yet committed.", writer.uncommitted),
            ("waiting_replies", "Outputs held back until their events commit.", writer.waiting),
            (
                "queued_lines",
                "Lines typed and not yet run.",
                sum(len(session.lines) for session in hub.sessions),
            ),
            ("players", "Players connected.", len(hub.playing)),
            ("sessions", "Sessions, logged in or not.", len(hub.sessions)),
            ("paused", "1 while Postgres is away or stalled.", writer.is_paused),
        ):
            yield GaugeMetricFamily(f"oldgrowth_{name}", about, float(value))
        yield CounterMetricFamily("oldgrowth_events", "Events committed on this timeline.", writer.committed)
        lag = GaugeMetricFamily(
            "oldgrowth_projection_lag_events", "Events not yet projected.", labels=["projection"]
        )
        for name, events in self.lags.items():
            lag.add_metric([name], events)
        yield lag
        yield from PROCESS_COLLECTOR.collect()
