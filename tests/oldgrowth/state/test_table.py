"""The packed table and its quadtrees, against a dictionary searched by brute force."""

import hashlib
import math
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oldgrowth.state.table import PAGE_ENTITIES, Table

EDGE = (1 << 20) - 1
KINDS = (1, 2, 3, 114)  # 3 is people, who have a tree of their own; 114 has the same tag as 2
MARK = 8
ZONES = (4_000_000_001, 4_000_000_002)

coordinates = st.one_of(
    st.integers(0, 3), st.integers(524_280, 524_295), st.integers(EDGE - 2, EDGE), st.integers(0, EDGE)
)
points = st.tuples(coordinates, coordinates, st.sampled_from([0, 0, 0, 7, 65_535]))
radii = st.one_of(st.integers(0, 12), st.floats(0, 2e6), st.just(math.inf))
steps = st.tuples(
    st.sampled_from(["add", "crowd", "move", "remove", "thin", "rekind", "touch", "mark", "pocket"]),
    st.integers(0, 10**6),
    points,
)


def new_table():
    table = Table()
    for kind in KINDS:
        table.define_kind(kind, kind * 0x9E3779B97F4A7C15 % 2**64, kind == 3)
    return table


class Oracle:
    """Does each step to a table and to a plain dictionary."""

    def __init__(self):
        self.table, self.things, self.next = new_table(), {}, PAGE_ENTITIES - 40

    def add(self, holder, point, kind):
        self.next += 1
        self.table.add(self.next, kind, kind, holder, point)
        self.things[self.next] = {
            "kind": kind,
            "born": kind,
            "holder": holder,
            "point": point,
            "touched": True,
            "marked": False,
        }

    def step(self, what, seed, point):
        dice, table, zone = random.Random(seed), self.table, ZONES[seed % 5 == 0]
        if what in ("add", "crowd") or not self.things:
            spread = dice.choice([0, 2, 50, 5000])
            for _ in range(dice.randint(30, 90) if what == "crowd" else 1):
                x, y = (min(EDGE, max(0, c + dice.randint(-spread, spread))) for c in point[:2])
                self.add(zone, (x, y, point[2]), dice.choice(KINDS))
            return
        for number in dice.sample(sorted(self.things), (len(self.things) * 4 // 5 if what == "thin" else 1)):
            thing = self.things[number]
            if what in ("remove", "thin"):
                table.remove(number)
                del self.things[number]
            elif what in ("move", "pocket"):
                thing.update(holder=zone, point=point if what == "move" else None)
                table.move(number, zone, thing["point"])
            elif what == "rekind":
                thing["kind"] = dice.choice(KINDS)
                table.set_kind(number, thing["kind"])
            elif what == "touch":
                thing["touched"] = not thing["touched"]
                table.set_touched(number, thing["touched"])
            else:
                thing["marked"] = not thing["marked"]
                table.set_marks(number, MARK, MARK if thing["marked"] else 0)

    def near(self, centre, radius, limit, touched, kind):
        found = []
        for number, t in self.things.items():
            wanted = kind is None or t["kind"] == kind or (t["marked"] and touched)
            if t["holder"] == ZONES[0] and t["point"] and t["touched"] == touched and wanted:
                distance2 = sum((a - b) ** 2 for a, b in zip(centre, t["point"], strict=True))
                if distance2 <= radius * radius:
                    found.append((distance2, number))
        return [(math.sqrt(distance2), number) for distance2, number in sorted(found)[:limit]]


def played(history):
    oracle = Oracle()
    for step in history:
        oracle.step(*step)
        oracle.table.near(ZONES[0], step[2], 60, 3, True, bytes([0, 1, 0, 0]), MARK)  # which drops stale tags
    return oracle


def reloaded(table):
    copy = new_table()
    for page in table.used_pages():
        copy.load_page(page, table.dump_page(page))
    return copy


@settings(max_examples=250)
@given(
    st.lists(steps, max_size=25),
    st.lists(st.tuples(points, radii, st.sampled_from([0, 1, 5, 10**6])), min_size=3, max_size=6),
)
def test_the_table_answers_as_brute_force_does(history, queries):
    oracle = played(history)
    table, things = oracle.table, oracle.things
    assert len(table) == len(things)
    assert [n for page in table.used_pages() for n in table.numbers(page)] == sorted(things)
    for number, t in things.items():
        found = table.kind(number), table.born(number), table.holder(number), table.point(number)
        assert found == (t["kind"], t["born"], t["holder"], t["point"])
    for kind in KINDS:
        assert table.count(kind) == sum(t["kind"] == kind for t in things.values())
    for zone in ZONES:
        assert table.inside(zone) == sorted(
            n for n, t in things.items() if t["holder"] == zone and not t["point"]
        )
        assert table.load(zone) == sum(t["holder"] == zone for t in things.values())
    copy = reloaded(table)
    for centre, radius, limit in queries:
        people = [n for _, n in oracle.near(centre, 60, 10**6, True, None) if things[n]["kind"] == 3]
        assert table.count_people(ZONES[0], centre, 60, 10**6, 0) == len(people)
        assert table.count_people(ZONES[0], centre, 60, 10**6, MARK) == sum(
            things[n]["marked"] for n in people
        )
        for touched in (True, False):
            expected = oracle.near(centre, radius, limit, touched, None)
            assert table.near(ZONES[0], centre, radius, limit, touched) == expected
            assert copy.near(ZONES[0], centre, radius, limit, touched) == expected
            sieved = table.near(
                ZONES[0],
                centre,
                radius,
                limit,
                touched,
                bytes(kind == 2 for kind in range(115)),
                MARK * touched,
            )
            assert sieved == oracle.near(centre, radius, limit, touched, 2)


@given(st.lists(steps, max_size=20))
def test_the_digest_depends_on_what_is_there_and_not_on_how_it_got_there(history):
    oracle, fresh = played(history), new_table()
    for number, t in sorted(oracle.things.items(), reverse=True):
        fresh.add(number, t["kind"], t["born"], t["holder"], t["point"])
    assert oracle.table.digest() == fresh.digest() == reloaded(fresh).digest()
    fresh.add(1, 1, 1, ZONES[0], (0, 0, 0))
    assert fresh.digest() != oracle.table.digest()


def test_every_field_of_a_record_counts_in_the_digest():
    records = [
        (5, 1, 1, 9, (1, 2, 3)),
        (6, 1, 1, 9, (1, 2, 3)),
        (5, 2, 1, 9, (1, 2, 3)),
        (5, 1, 2, 9, (1, 2, 3)),
    ]
    records += [(5, 1, 1, 8, (1, 2, 3)), *((5, 1, 1, 9, p) for p in [(2, 1, 3), (1, 2, 4), (0, 0, 0), None])]
    digests = set()
    for record in records:
        table = new_table()
        table.add(*record)
        digests.add(table.digest())
    assert len(digests) == len(records)


@given(st.integers(1, 3000), points, points, st.integers(0, 2**63 - 1))
def test_a_scatter_lands_inside_its_area(count, corner, opposite, seed):
    (west, east), (south, north) = sorted((corner[0], opposite[0])), sorted((corner[1], opposite[1]))
    table, area = new_table(), (west, south, east, north)
    table.scatter(10, count, 1, 1, area, seed)
    assert len(table) == len(table.near(1, (0, 0, 0), math.inf, count + 1, False)) == count
    assert all(
        west <= x <= east and south <= y <= north for x, y, _ in map(table.point, range(10, 10 + count))
    )
    assert table.strays(10, count, 1, 1, area, seed) == 0
    table.remove(10)
    assert table.strays(10, count, 1, 1, area, seed) == 1


def scatter_as_documented(seed, count, area):
    """docs/formats.md, read literally."""
    state = seed

    def below(bound):
        nonlocal state
        value = state = (state + 0x9E3779B97F4A7C15) % 2**64
        value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        value = (value ^ value >> 27) * 0x94D049BB133111EB % 2**64
        return (value ^ value >> 31) % bound

    def fill(count, x, y, wide, deep):
        if count <= 16 or wide == deep == 1:
            return [(x + below(wide), y + below(deep), 0) for _ in range(count)]
        side = max(wide, deep)
        half, share = side // 2, (count * (side // 2) + below(side)) // side
        if wide >= deep:
            return fill(share, x, y, half, deep) + fill(count - share, x + half, y, wide - half, deep)
        return fill(share, x, y, wide, half) + fill(count - share, x, y + half, wide, deep - half)

    return fill(count, area[0], area[1], area[2] - area[0] + 1, area[3] - area[1] + 1)


def test_the_scatter_algorithm_and_the_page_layout_are_the_documented_ones():
    table, area = new_table(), (100, 200, 1099, 699)
    table.scatter(1, 5000, 2, 77, area, 42)
    expected = scatter_as_documented(42, 5000, area)
    assert [table.point(number) for number in range(1, 5001)] == expected
    columns = [[0, *(p[0] for p in expected)], [0, *(p[1] for p in expected)]]
    columns += [[0, *[word] * 5000] for word in (77, 2 | 2 << 16, 1 << 16)]
    page = b"".join(word.to_bytes(4, "little") for column in columns for word in column)
    assert hashlib.sha256(table.dump_page(0)).digest() == hashlib.sha256(page).digest()


def test_a_sieve_finds_what_is_deep_inside_something_else():
    table = new_table()
    for number, kind, holder in ((2, 1, 1), (3, 1, 1), (4, 1, 3), (5, 2, 4)):
        table.add(number, kind, kind, holder, None)
    assert table.inside(1, bytes([0, 0, 1, 0])) == [3]


def test_a_sieve_looks_inside_a_holder_that_is_loaded_after_what_it_holds():
    table = new_table()
    for number, kind, holder in ((PAGE_ENTITIES + 3, 1, 1), (2, 2, PAGE_ENTITIES + 3)):
        table.add(number, kind, kind, holder, None)
    assert reloaded(table).inside(1, bytes([0, 0, 1, 0])) == [PAGE_ENTITIES + 3]


def test_holders_whose_numbers_end_alike_keep_their_own_things():
    table, holders = new_table(), (7, 7 + 2**20)
    for number, holder in enumerate(holders, 100):
        table.add(number, 1, 1, holder, None)
    assert [table.inside(holder) for holder in holders] == [[100], [101]]
    table.move(101, holders[0], None)
    assert [table.inside(holder) for holder in holders[::-1]] == [[], [100, 101]]


def test_misuse_raises_and_leaves_the_table_whole():
    table = new_table()
    table.add(1, 1, 1, 0, None)
    digest = table.digest()
    for misuse, error in (
        (lambda: table.add(1, 1, 1, 0, None), ValueError),
        (lambda: table.move(1, 2, (EDGE + 1, 0, 0)), ValueError),
        (lambda: table.move(1, 2, (-1, 0, 0)), OverflowError),
        (lambda: table.remove(2), KeyError),
        (lambda: table.point(4_000_000_000), KeyError),
        (lambda: table.load_page(3, b"odd"), ValueError),
        (lambda: table.load_page(3, b"\xff" * 20), ValueError),
        (lambda: table.scatter(5, 5, 1, 1, (9, 9, 1, 1), 0), ValueError),
    ):
        with pytest.raises(error):
            misuse()
    assert (table.digest(), len(table), table.inside(0)) == (digest, 1, [1])
