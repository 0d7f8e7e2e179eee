"""Each parser of ours as a function of bytes, which raises if a promise is broken.

A target is a context manager. It gives that function, and some sound inputs for a fuzzer to start from.
"""

import asyncio
import json
import logging
import re
import tempfile
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from datetime import UTC, datetime
from pathlib import Path

from eventstore.chain import START_HASH, link
from eventstore.database import Address
from eventstore.timelines import all_timelines
from oldgrowth import World, stock
from oldgrowth.debugging import moments as saved
from oldgrowth.engine.adoption import Adopt
from oldgrowth.engine.engine import Engine
from oldgrowth.engine.inputs import Command, Role
from oldgrowth.errors import WorldError
from oldgrowth.language.durations import duration_text, split_term
from oldgrowth.language.plain import plain_line, plain_text
from oldgrowth.limits import MAX_LINE_CHARS
from oldgrowth.log import codec, events
from oldgrowth.rules.editions import LATEST
from oldgrowth.state.state import State
from oldgrowth.systems.jobs.elements import JOBS
from oldgrowth.systems.jobs.reading import _Reading
from oldgrowth.testing import Simulation
from oldgrowth.text import decode
from oldgrowth.worldfiles.gathering import gather
from oldgrowth.worldfiles.loader import load
from oldgrowth.worldfiles.source import Source, read_source
from projections.progress import unmetered
from service.accounts.admission import Wrong
from service.cli import main
from service.control.scripts import parse_script
from service.doors.inquiry_options import FILTERS, read_options
from service.doors.login import Login
from service.doors.telnet_codec import TelnetCodec
from service.errors import BadInput
from service.history import exports
from service.history.when import parse_when
from service.limits import MAX_WAIT_TICKS
from service.store import Store, Target, open_store
from tests.support import build

TARGETS = {}
_YARD = '<map width="20" height="20"></map>'


class _Complaints(logging.Handler):
    def __init__(self):
        super().__init__(logging.ERROR)
        self.texts = []

    def emit(self, record):
        self.texts.append(self.format(record))


def target(function):
    """It also fails on any error that is logged, since the product logs some crashes and carries on."""

    @contextmanager
    def watched():
        def run(data):
            complaints.texts.clear()
            unwatched(data)
            assert not complaints.texts, "\n".join(complaints.texts)

        complaints, log = _Complaints(), logging.getLogger("oldgrowth")
        with contextmanager(function)() as (unwatched, seeds):
            log.addHandler(complaints)
            try:
                yield run, seeds
            finally:
                log.removeHandler(complaints)

    TARGETS[function.__name__] = watched
    return function


def _field():
    world = World("field", edition=LATEST)
    world.use(stock.system)
    world.ground("field", hour=12)
    world.arrival("field#1000,1000")
    return world


@target
def commands():
    """A builder types each line. No rule may crash, and all of it can be stored, shown and taken back."""
    world = Simulation(_field())
    world.do("alice", "look")
    world.do("bubba", "look")
    kinds = "tree axe shovel box glass_box lamp torch sword armour mirror blindfold boulder log plank coin noticeboard signpost citizen stockpile"
    build(
        world, *(f"@spawn {kind} as my-{kind.replace('_', '-')} at field#1000,1001" for kind in kinds.split())
    )
    build(world, "@spawn room as den")
    engine = world._engine
    assert engine.submit(Role("bubba", "builder", True)).outcome == events.DONE
    digest = world.digest

    def run(data):
        with world.supposing():
            for line in decode(data).split("\n")[:8]:
                for output in (engine.submit(Command("bubba", line)), engine.advance(2)):
                    for event in output.events:
                        assert event.outcome != events.ERROR, event.traceback
                        assert (
                            codec.decode(codec.encode_body(event, 1), codec.encode_words(event)).effect()
                            == event.effect()
                        )
                    for text in (output.text, *output.heard().values()):
                        assert text == plain_text(text)
                        text.encode()
            for who in ("alice", "bubba"):
                assert engine.submit(Command(who, "look")).outcome != events.ERROR
        assert world.digest == digest

    things = ["axe", "box", "alice", "north", "it", "all", "2", "field#1000,1002"]
    usages = [pattern.usage for each in engine.scope.rulebook.grammar.values() for pattern, _ in each]
    seeds = [
        " ".join(things[(turn + n) % len(things)] if w.isupper() else w for n, w in enumerate(usage.split()))
        for usage in usages
        for turn in range(2)
    ]
    seeds += [
        "get all\nput axe in box\nclose it\nlook in box\nfell tree\n1",
        '@spawn ball as b at my-box colour=red weight=2.5 adjectives=["odd", "wee"]\nlook odd\nget second ball',
        "@set bubba sight_range=10 health=1\n@trait my-axe +Container -Portable\n@move bubba den\nlook",
        "@scatter tree 9 over field#990,990 field#1010,1010\n@exit den north den\n@destroy my-lamp",
        "mail alice hello\nchat hi\npin a note on board\nwrite x on signpost\nalias q say $*\nq 1\nread board",
        "@set my-plank quantity=40\nget 30 planks and coin\nbuild hut\nname hut Home\nenter Home\ndrop all but axe",
        '@set my-stockpile prices={"log": 4} treasury=my-box\nask citizen about work\nlist\nsell log\nbuy 2 logs',
        "@paint water over field#1001,990 field#1003,1010\neast 5\nsay {actor} café",
    ]
    yield run, [seed.encode() for seed in seeds]


@target
def maps():
    """A map, in XML or in JSON, is drawn over an older one; or else it is refused, by its file's name."""

    def rules(path, data):
        main = "from oldgrowth import World\nworld = World('w')\nworld.arrival('yard#1,1')"
        files = {"maps/yard.tmx": _YARD, path: data.decode("latin-1"), "world.py": main}
        return load(Source(files))

    def run(data):
        path, first = (
            f"maps/inn.{'tmj' if data[:1] == b'{' else 'tmx'}",
            rules("maps/inn.tmx", _YARD.encode()),
        )
        engine = Engine(State(), first)
        engine.submit(Adopt(first, {}))
        try:
            output = engine.submit(Adopt(rules(path, data), {}))
        except WorldError as error:
            assert all(m.startswith(f"{path}: ") and not re.search(r": \w+Error: ", m) for m in error.args)
        else:
            assert all(event.outcome == events.DONE for event in output.events)

    tile = {"id": 0, "type": "wall", "objectgroup": {"objects": [{"ellipse": True, "width": 9, "height": 4}]}}
    door = {"type": "warp", "properties": [{"name": "dest_x", "value": 1}, {"name": "dest_y", "value": 0}]}
    things = [door, {"gid": 1, "x": 9, "y": 20, "name": "a"}, {"polygon": [{"x": 1, "y": 2}], "rotation": 5}]
    layers = [{"type": "objectgroup", "objects": things, "offsetx": 2}, {"data": [0, 0, 1, 0]}]
    tmj = {"width": 2, "height": 2, "tilewidth": 16, "tileheight": 16, "layers": layers}
    tmj["tilesets"] = [{"firstgid": 1, "tileoffset": {"x": 1}, "objectalignment": "top", "tiles": [tile]}]
    woodland = read_source("woodland").data["maps/cellar.tmx"].replace(b'"inn"', b'"yard"')
    line = '<objectgroup name="Collision"><object><polyline points="0,0 3,2"/></object></objectgroup></map>'
    yield run, [json.dumps(tmj).encode(), woodland, _YARD.replace("</map>", line).encode()]


@target
def telnet():
    """The first byte says how the rest is cut into packets, which must make no difference."""

    def run(data):
        size, data = (data[0] or 1, data[1:]) if data else (1, b"")
        whole, cut = TelnetCodec(), TelnetCodec()
        lines = whole.receive(data)
        assert lines == [
            line for at in range(0, len(data), size) for line in cut.receive(data[at : at + size])
        ]
        assert whole.to_send == cut.to_send
        assert len(whole.to_send) <= 12 * len(data) + 64, "a client could make the server talk on and on"
        for line in lines:
            assert "\n" not in line and "\r" not in line and len(line) <= 4 * MAX_LINE_CHARS
            # Whatever was negotiated, no text can pass for a command.
            assert b"\xff" not in whole.encode(plain_line(line) + " ÿ").replace(b"\xff\xff", b"")

    seeds = [
        b"\1look\r\nsay caf\xe9\r\0n\n",
        b"\3\xff\xfb\x1f\xff\xfa\x1f\0P\0\x18\xff\xf0lop\x08ok\r",
        b"\2\xff\xfd\xc9\xff\xfa\xc9Core.Hello {}\xff\xf0\xff\xfd\x19\xff\xfd\x06\xff\xfd\x46i\n",
        b"\5\xff\xfb\x18\xff\xfa\x18\0XTERM\xff\xf0\xff\xfa\x18\0MTTS 69\xff\xf0say hello there\n",
        b"\4\xff\xfd\x56\xff\xf6lox\xff\xf7ok\r\xff\xfe\x56\xff\xfd\x03oops\xff\xf8i\r\xff\xfd\x56",
        b"\7\xff\xfb\x2a\xff\xfd\x2a\xff\xfa\x2a\1;LATIN1;UTF-8\xff\xf0\xff\xfa\x2a\2LATIN1\xff\xf0say \xff\xff\n",
    ]
    yield run, seeds


@target
def scripts():
    """It is refused with its line's number, or it means the same when written out again."""

    def run(data):
        try:
            steps = [line.step for line in parse_script(data, "script")]
        except BadInput as error:
            assert str(error).startswith(("script, line ", "script looks like UTF-16"))
            return
        assert all(0 <= step <= MAX_WAIT_TICKS for step in steps if isinstance(step, int))
        text = [f"wait {s}" if isinstance(s, int) else f"{s.actor}: {s.line}" for s in steps]
        assert [line.step for line in parse_script("\n".join(text).encode(), "script")] == steps

    script = "# a comment\r\nadmin: @spawn tree at field#1,1\nZoë : say a: b\n\nwait 1,440\nWAIT 1_000\n"
    yield run, [script.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")]


@target
def when():
    """It is refused, or if it is a time, it is the same one when written out as ISO text and read again."""
    now = datetime(2026, 12, 24, 21, tzinfo=UTC)

    def run(data):
        try:
            moment = parse_when(data.decode(errors="surrogateescape"), now)
        except BadInput:
            return
        if isinstance(moment, datetime):
            assert parse_when(moment.isoformat(), now) == moment

    seeds = [
        "12",
        "tick:5",
        "checkpoint:a",
        "1d12.5h ago",
        "yesterday at 21:00:05",
        "03/04/2026",
        "2026-W52-4",
    ]
    yield run, [seed.encode() for seed in (*seeds, "2026-12-24T23:00:00.5+02:00", "0001-01-02", "9999-12-30")]


@target
def terms():
    """A term is cut from a reason with no word lost, and means the same when it is written out again."""

    def run(data):
        text = decode(data)
        seconds, rest = split_term(text)
        assert " ".join(text.split()).endswith(" ".join(rest.split()))
        if seconds is not None and seconds < 10**12:
            assert split_term(f"for {duration_text(seconds).replace(',', '')}") == (seconds, "")

    yield run, [b"for 3 days arson", b"1h 30m", b"for a week, spam", b"1d12.5h: x", b"3 days of spam"]


@target
def inquiries():
    """The options of `@audit` are refused, or each has a value of its sort."""
    allowed = (*FILTERS, "count-by", "key", "event", "apply", "refused")

    def run(data):
        with suppress(BadInput):
            for key, value in read_options(plain_line(decode(data)), "@audit", allowed).items():
                assert key.replace("_", "-") in allowed and value
                assert key not in ("event", "operation") or all(0 < number < 2**63 for number in value)

    seeds = ['--since 2h ago --verb fell --near "the Commons" --radius 30', "actor=mal --event #12 --apply"]
    yield run, [seed.encode() for seed in (*seeds, "--count-by=actor --text 'burn*' --operation 7 --speech")]


class _Registry:
    """Stands in for the accounts and the writer: Ann has the password `open sesame`."""

    refusing = staticmethod(nullcontext)

    def __init__(self):
        self.entered = []

    async def read(self, _):
        pass

    async def ask(self, _, name):
        return "hash" if name == "ann" else None

    async def create(self, _, name, password):
        return name, password

    async def connect(self, _, name, password):
        if (name, password) != ("ann", "open sesame"):
            raise Wrong("wrong")
        return name, password

    async def enter(self, proof, _):
        self.entered.append(proof)


@target
def logins():
    """Whoever gets in has a name of one word and a password that they typed, and no answer has a control code."""

    async def talk(lines):
        registry = _Registry()
        login = Login(registry, registry, "", registry.enter)
        for line in lines:
            if (answer := await login.answer(line)) is None:
                ((name, password),) = registry.entered
                assert name.split() == [name] and password and plain_line(line).strip().endswith(password)
                return
            assert not registry.entered and answer.text == plain_text(answer.text)

    seeds = ["hello\ncreate Mary Jane\ncreate Mary Jane", "ann\nwrong\nconnect ann\nopen sesame"]
    seeds += ["create bea\n\ncreate bea\nquit", "connect ann\nconnect ann open sesame", "create cy x-1 y"]
    with asyncio.Runner() as runner:
        yield lambda data: runner.run(talk(decode(data).split("\n"))), [seed.encode() for seed in seeds]


@target
def jobs():
    """A job file is read, or else each mistake has its file's name."""
    rulebook = gather(_field())
    elements = [(cls, where) for cls, where in rulebook.contributions(JOBS) if isinstance(cls, type)]
    taught = _Reading(rulebook)
    for element in elements:
        taught.learn(*element)

    def run(data):
        rulebook.mistakes.clear()
        rulebook.warnings.clear()
        reading = _Reading(rulebook)
        reading._classes = taught._classes
        reading.read("jobs/work.xml", data)
        for mistake in rulebook.mistakes:
            assert mistake.startswith("jobs/work.xml:") and not re.search(r": \w+Error: ", mistake)

    files = read_source("woodland").data
    found = [
        job
        for name in files
        for job in re.findall(rb"<(?:job|deed) .*?</(?:job|deed)>", files[name], re.DOTALL)
    ]
    yield run, found[::3]


@target
def moments():
    """A saved moment that has been edited is refused, or it has a digest."""
    world = Simulation(_field())
    build(
        world, "@spawn box as box at field#1,1", "@spawn log at box", "@paint road over field#0,0 field#9,9"
    )
    state = world._engine.scope.state
    moment = saved.whole_moment(state, [])
    moment["kinds"] = [
        kind for kind in moment["kinds"] if kind["name"] in {thing["kind"] for thing in moment["things"]}
    ]
    strewn = {
        "in": "field",
        "kind": "log",
        "count": 9,
        "first": 90,
        "area": [0, 0, 9, 9],
        "seed": 1,
        "but": [92],
    }

    def run(data):
        with suppress(WorldError):
            saved.state_from(data, "moment").digest()

    seeds = [saved.dumps(moment), saved.dumps(moment | {"scatters": [strewn]})]
    assert all(saved.state_from(seed, "moment").digest() for seed in seeds)
    yield run, seeds


_TINY_WORLD = """
from oldgrowth import Physical, World
from oldgrowth.systems import building, speech
world = World("tiny")
world.use(building.system, speech.system)
world.kind("stone", Physical)
world.ground("field")
world.scatter("stone", "stones", 3, over=("field#0,0", "field#9,9"))
"""


@target
def imports():
    """An export, signed afresh after each edit. It is refused and leaves nothing, or it all opens."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        path, target = folder / "history.jsonl", Target(Address(folder / "data"))
        database = stack.enter_context(open_store(target, create=True)).database
        (folder / "world.py").write_text(_TINY_WORLD)
        for args in (
            ["run", folder],
            ["do", "--as", "admin", "@spawn stone as flint at field#1,1 weight=2"],
            ["checkpoint", "kept"],
            ["fork", "other"],
            ["do", "--as", "admin", "@destroy flint", "--timeline", "other"],
            ["export", path],
        ):
            assert main([*map(str, args), "--data", str(folder / "data")]) == 0
        seed = b"\n".join(map(_unsigned, path.read_bytes().splitlines()))

        def empty():
            with database.raw() as connection:
                connection.execute(
                    "SET LOCAL session_replication_role = replica; SET LOCAL synchronous_commit = off"
                )
                for (table,) in connection.execute(_TABLES).fetchall():
                    connection.execute(f"DELETE FROM {table}" + " WHERE id > 1" * (table == "timelines"))
                connection.execute("UPDATE timelines SET head_position = 0, head_hash = %s", (START_HASH,))

        def run(data):
            path.write_bytes(_signed(data))
            try:
                with ExitStack() as files:
                    exports.import_history(database, exports.Reader(path, files), False, True, unmetered)
            except (BadInput, codec.NewerFormat):
                with database.raw() as connection:
                    assert connection.execute("SELECT count(*) FROM events").fetchone() == (0,)
                return
            try:
                for timeline in all_timelines(database).values():
                    store = Store(target, database, timeline)
                    store.state_at(store.log.head().position).digest()
            finally:
                empty()

        empty()
        yield run, [seed]


_TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename <> 'alembic_version'"


def _unsigned(line):
    record = {key: value for key, value in json.loads(line).items() if key not in ("sum", "hash")}
    return json.dumps(record | ({"body": json.loads(record["body"])} if "body" in record else {})).encode()


def _signed(data):
    """So that an edit gets past the sums and hashes, which the tests of import try on their own."""
    lines, total, hash = [], b"", START_HASH
    for line in data.split(b"\n"):
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            record = json.loads(line)
            body = json.dumps(record["body"])
            words = (
                bytes.fromhex(record["salt"]) + str(record["words"]).encode() if "words" in record else None
            )
            hash = link(hash, body.encode(), words)
            line = json.dumps(record | {"body": body, "hash": hash.hex()}).encode()
        total = exports._sum(total, line[:-1])
        lines.append(line[:-1] + b',"sum":"' + total + b'"}\n')
    return b"".join(lines)
