"""A state as named parts of bytes, and back: what a checkpoint holds.

`head` has the counters and kinds. Each page of the table has `records/N`, and `extras/N` if any of its
entities is touched. A painted zone has `ground/N`, `ceiling/N` and `cut/N`, by its number. A part that
has not changed gives the same bytes, so a checkpoint stores it once.
"""

from collections.abc import Iterable

import orjson

from oldgrowth.state.painting import BLANK, LAYERS, Painting
from oldgrowth.state.state import State

FORMAT = 1


def changed_parts(state: State, tick: int, everything: bool) -> dict[str, bytes | None]:
    """The parts that changed since the last call, or all of them. None: the part no longer exists.

    `tick` is that of the last event, which a live state may be ahead of.
    """
    pages = state.take_dirty_pages()
    if everything:
        pages.update(state.table.used_pages())
    parts = unpaged_parts(state, tick, everything)
    for page in pages:
        parts |= page_parts(state, page)
    return parts


def page_parts(state: State, page: int) -> dict[str, bytes | None]:
    return {
        f"records/{page}": state.table.dump_page(page) or None,
        f"extras/{page}": _dump_extras(state, page),
    }


def unpaged_parts(state: State, tick: int, everything: bool) -> dict[str, bytes | None]:
    """The head, and the zones painted since the last call, or all of them."""
    head = {
        "counters": {**state.counters(), "tick": tick},
        "fingerprint": state.fingerprint,
        "chronicle": state.chronicle,
        "kinds": [(kind.name, kind.extends, kind.defaults) for kind in state.kinds.values()],
    }
    parts: dict[str, bytes | None] = {"head": orjson.dumps(head, option=orjson.OPT_SORT_KEYS)}
    for zone in state.repainted.union(state.paintings if everything else ()):
        for layer in LAYERS:
            regions = state.paintings.get(zone, BLANK).layer(layer)
            parts[f"{layer}/{zone}"] = regions.dump() if regions else None
    state.repainted.clear()
    return parts


def _dump_extras(state: State, page: int) -> bytes | None:
    rows = []
    for number in state.table.numbers(page, None, True):
        extra = state.extras[number]
        timers = [state.timers[id].as_json() for id in extra.timers]
        rows.append((number, extra.name, extra.spot, extra.own, extra.acts, timers))
    return orjson.dumps(rows, option=orjson.OPT_SORT_KEYS) if rows else None


def part_order(name: str) -> tuple[int, int]:
    """The key that sorts parts as `assemble` needs them."""
    section, _, page = name.partition("/")
    return ("head", "records", "extras", *LAYERS).index(section), int(page or 0)


def assemble(parts: Iterable[tuple[str, bytes]]) -> State:
    state = State()
    for name, data in parts:
        section, _, page = name.partition("/")
        if section == "head":
            head = orjson.loads(data)
            counters = head["counters"]
            state.position, state.tick = counters["position"], counters["tick"]
            state.next_number, state.next_timer = counters["next_number"], counters["next_timer"]
            state.fingerprint, state.chronicle = head["fingerprint"], head["chronicle"]
            for kind, extends, defaults in head["kinds"]:
                state.define(kind, {"extends": extends, "state": defaults})
        elif section == "records":
            state.table.load_page(int(page), data)
        elif section in LAYERS:
            state.paintings.setdefault(int(page), Painting()).layer(section).load(data)
        else:
            for number, entity, spot, own, acts, timers in orjson.loads(data):
                extra = state.attach(number, entity, own)
                extra.spot, extra.acts = spot, acts
                for timer in timers:
                    state.add_timer(number, timer)
    state.take_dirty_pages()
    return state
