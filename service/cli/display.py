"""Events, entities and differences, as records and as lines for people."""

from collections.abc import Mapping, Sequence
from typing import Any

from oldgrowth.engine import events
from oldgrowth.engine.events import Event
from oldgrowth.state import changes
from oldgrowth.state.changes import Change
from oldgrowth.state.values import same
from service.cli.console import to_json
from service.history.when import time_of

_MAX_VALUE_CHARS = 120
_MAX_CHANGES_SHOWN = 12

Json = Mapping[str, Any]


def audit_record(event: Event) -> dict[str, Any]:
    return {
        "position": event.position,
        "tick": event.tick,
        "time": time_of(event.time_us).isoformat(timespec="microseconds"),
        "actor": event.actor,
        "verb": event.verb,
        "command": event.line,
        "outcome": event.outcome,
        "place": event.place,
        "changes": change_records(event.changes),
        "cause": event.cause,
        "args": event.args,
        "traceback": event.traceback,
    }


def audit_lines(event: Event) -> str:
    time = time_of(event.time_us).isoformat(sep=" ", timespec="seconds")
    lines = [f"{event.position:>6}  {time}  tick {event.tick}  {headline(event)}"]
    return "\n".join(lines + [f"{'':8}{line}" for line in change_lines(event.changes, _MAX_CHANGES_SHOWN)])


def headline(event: Event) -> str:
    if event.origin == events.COMMAND:
        deed = f"{event.actor}: {event.line or f'{event.verb} (words erased)'}"
    elif event.origin == events.INPUT and event.verb == events.UNDO:
        deed = f"{event.actor} (undo of {', '.join(map(str, event.args['events']))})"
    else:
        deed = f"{event.actor} ({event.verb}{f', because of {event.cause}' if event.cause else ''})"
    outcome = {events.DONE: "", events.REFUSED: "  [refused]"}.get(
        event.outcome, f"  [error: {event.reason}]"
    )
    return deed + outcome + (f"  at {event.place}" if event.place else "")


def change_records(made: Sequence[Change]) -> list[dict[str, Any]]:
    return [
        {"name": c.name, "key": c.key, "before": c.before, "after": c.after}
        for c in made
        if c.key != changes.TOUCH
    ]


def change_lines(made: Sequence[Change], most: int | None = None) -> list[str]:
    lines = [_change_line(change) for change in made if change.key != changes.TOUCH]
    return (
        lines
        if most is None or len(lines) <= most
        else [*lines[: most - 1], f"and {len(lines) - most + 1} more"]
    )


def _change_line(change: Change) -> str:
    _, name, key, before, after, _ = change
    if key == changes.ENTITY:
        if after is None:
            return f"- {name}"
        return f"+ {name}" + (f" at {after['position']}" if after["position"] else "")
    if key == changes.TIMER:
        return (
            f"{name} timer {after['name']} set for tick {after['due']}"
            if after
            else f"{name} timer {before['name']} ended"
        )
    if key == changes.DEFINITION:
        return f"kind {name} {'edited' if before else 'defined'}"
    if key == changes.SCATTER:
        made = after or before
        return f"{'+' if after else '-'} {made['count']:,} of {made['kind']}, scattered in {name}"
    if key == changes.PAINT:
        west, south, east, north = after["area"]
        return f"{name} {after['layer']} from {west},{south} to {east},{north}: {_coats(before)} -> {_coats(after)}"
    if key in (changes.KIND, changes.POSITION):
        return f"{name} {key}: {before} -> {after}"
    return f"{name} {key}: {_short(before)} -> {_short(after)}"


def _coats(stroke: Json) -> str:
    names = sorted({value if isinstance(value, str) else "cut" for *_, value in stroke["patches"]})
    return ", ".join(names) or {"ground": "grass", "ceiling": "sky"}.get(stroke["layer"], "uncut")


def entity_line(record: Json, own: Json) -> str:
    """With only the values that differ from its kind's."""
    values = " ".join(f"{key}={_short(value)}" for key, value in own.items())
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
        f"{key}: {_short(old.get(key))} -> {_short(new.get(key))}"
        for key in keys
        if not same(old.get(key), new.get(key))
    ]
    return f"~ {record['name']} {'; '.join(edits)}"


def _short(value: object) -> str:
    text = to_json(value)
    return text if len(text) <= _MAX_VALUE_CHARS else text[: _MAX_VALUE_CHARS - 3] + "..."
