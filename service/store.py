"""One timeline of one database, opened for a command."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import migrations
from eventstore.checkpoints import CheckpointStore
from eventstore.database import Address, Database
from eventstore.embedded import has_cluster
from eventstore.log import Log
from eventstore.sources import load_source
from eventstore.succession import live_tick
from eventstore.timelines import MAIN, Timeline, all_timelines
from oldgrowth.language.english import listed, suggestion
from oldgrowth.state.state import State
from oldgrowth.worldfiles.source import Source
from projections.progress import Meter, unmetered
from projections.world import restore
from service.errors import BadInput


class Untrusted(BadInput):
    pass


@dataclass(frozen=True)
class Target:
    """What the operator pointed a command at. It can be sent to another process."""

    address: Address
    timeline: str = MAIN
    trust_rules: bool = False


class Store:
    def __init__(
        self, target: Target, database: Database, timeline: Timeline, meter: Meter = unmetered
    ) -> None:
        self.target = target
        self.database = database
        self.timeline = timeline
        self.meter = meter
        self.log = Log(database, timeline)
        self.checkpoints = CheckpointStore(database, timeline)

    def state_at(self, position: int) -> State:
        return restore(self.log, position, self.meter).state

    def idle_tick(self, head: int) -> int:
        """The tick that has been reached since the event `head` with no other, if that is known, or else 0."""
        return max(self.timeline.branch_tick, live_tick(self.database, self.timeline, head))

    def source(self, hash: str) -> Source:
        """Stored rules, which the caller is about to run."""
        stored = load_source(self.database, hash)
        if not (stored.trusted or self.target.trust_rules):
            raise Untrusted(
                "this history was imported, and its rules are code from that file; "
                "add --trust-rules to run them, or name a world folder of your own"
            )
        return Source.from_bytes(stored.data)


@contextmanager
def open_store(target: Target, meter: Meter = unmetered, *, create: bool = False) -> Iterator[Store]:
    """Unless it may `create` one, a store with no world is refused and left untouched."""
    no_world = "holds no world; start one with `oldgrowth serve` or `oldgrowth run WORLD`"
    create = create and target.timeline == MAIN
    if not create and target.address.url is None and not has_cluster(target.address.data):
        raise BadInput(f"the folder {target.address.data} {no_world}")
    with Database(target.address) as database:
        if not create and not migrations.is_set_up(database):
            raise BadInput(f"{database} {no_world}")
        migrations.upgrade(database)
        timelines = all_timelines(database)
        if target.timeline not in timelines:
            raise BadInput(
                f"there is no timeline {target.timeline!r}, only {listed(list(timelines))}; "
                f"`oldgrowth fork NAME` makes one.{suggestion(target.timeline, timelines)}"
            )
        store = Store(target, database, timelines[target.timeline], meter)
        if not create and store.log.head().position == 0:
            raise BadInput(f"{database} {no_world}")
        yield store
