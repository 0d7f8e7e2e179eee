"""Events, entities and differences, as lines for people."""

from collections.abc import Mapping
from typing import Any

from oldgrowth.log.events import Event
from oldgrowth.state.values import same
from service.history.records import abridged, change_lines, headline
from service.history.when import time_of
from service.text import to_json

_MAX_CHANGES_SHOWN = 12

Json = Mapping[str, Any]


def audit_lines(event: Event, undone_by: int | None = None) -> str:
    time = time_of(event.time_us).isoformat(sep=" ", timespec="seconds")
    lines = [f"{event.position:>6}  {time}  tick {event.tick}  {headline(event)}"]
    if undone_by is not None:
        lines[0] += f"  [undone by {undone_by}]"
    return "\n".join(lines + [f"{'':8}{line}" for line in change_lines(event.changes, _MAX_CHANGES_SHOWN)])


def entity_line(record: Json, own: Json) -> str:
    """With only the values that differ from its kind's."""
    values = " ".join(f"{key}={abridged(value)}" for key, value in own.items())
    return f"{record['name']:<20} {record['kind']:<12} {record['position'] or '-':<20} {values}".rstrip()


def entity_page(record: Json) -> str:
    values = {
        "kind": record["kind"],
        "position": record["position"],
        **record["state"],
        **record.get("counters", {}),
    }
    return "\n".join([record["name"], *(f"  {key:<14} {to_json(value)}" for key, value in values.items())])


def difference_line(record: Json) -> str:
    before, after = record["before"], record["after"]
    if before is None or after is None:
        thing = before or after
        place = f" at {thing['position']}" if thing["position"] else ""
        return f"{'+' if after else '-'} {record['name']} ({thing['kind']}){place}"
    old, new = (
        {"kind": side["kind"], "position": side["position"], **side["state"]} for side in (before, after)
    )
    # A new kind brings a host of new defaults, which say nothing that its name does not.
    keys = ("kind", "position") if old["kind"] != new["kind"] else {**old, **new}
    edits = [
        f"{key}: {abridged(old.get(key))} -> {abridged(new.get(key))}"
        for key in keys
        if not same(old.get(key), new.get(key))
    ]
    return f"~ {record['name']} {'; '.join(edits)}"
