"""The `eventsourcing` library appends events and restores an aggregate from them. It prints the best seconds.

It gets orjson in place of its standard transcoder, and tries both of its ways of inserting.
"""

import json
import sys
import time
from typing import Any

import orjson
from eventsourcing.application import Application
from eventsourcing.domain import Aggregate, datetime_now_with_tzinfo
from eventsourcing.persistence import Transcoder


class Orjson(Transcoder):
    encode = staticmethod(orjson.dumps)
    decode = staticmethod(orjson.loads)


class World(Aggregate):
    def __init__(self):
        self.things = {"crate": {}}

    class Happened(Aggregate.Event):
        actor: str
        verb: str
        place: str
        args: Any
        changes: Any
        notifications: Any

        def apply(self, world):
            for _, name, key, _, after, _ in self.changes:
                world.things[name][key] = after


def timed(settings, deed, count, per_commit):
    application = Application(settings)
    world = World()
    application.save(world)
    number, name, key = deed["changes"][0][:3]
    events = [
        World.Happened(
            originator_id=world.id,
            originator_version=index + 2,
            timestamp=datetime_now_with_tzinfo(),
            **deed | {"changes": [[number, name, key, index, index + 1, 0]]},
        )
        for index in range(count)
    ]
    began = time.perf_counter()
    for start in range(0, count, per_commit):
        application.events.put(events[start : start + per_commit])
    append_s = time.perf_counter() - began
    del events
    began = time.perf_counter()
    restored = application.repository.get(world.id)
    restore_s = time.perf_counter() - began
    assert restored.things[name][key] == count
    application.close()
    return append_s, restore_s


if __name__ == "__main__":
    given = json.loads(sys.argv[1])
    settings = {
        "PERSISTENCE_MODULE": "eventsourcing.postgres",
        "TRANSCODER_TOPIC": "__main__:Orjson",
        "POSTGRES_PASSWORD": "unused",
        **given.pop("settings"),
    }
    runs = [timed(settings | {"POSTGRES_ENABLE_DB_FUNCTIONS": way}, **given) for way in ("no", "yes")]
    print(json.dumps([min(column) for column in zip(*runs, strict=True)]))
