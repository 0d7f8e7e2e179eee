import gc
import itertools
import os
from functools import cache
from urllib.parse import quote

import pytest
from hypothesis import HealthCheck, settings

import migrations
from eventstore.database import Address, Database
from oldgrowth.testing import Simulation
from service.store import Target, open_store
from tests.support import Cli, Server, write_world

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

_serial = itertools.count()
_templates = {}
# Each of these has a test that would keep one process busy long after the rest had finished, if it began late.
_LONG = ("tests/faults/", "tests/test_docs.py", "tests/worlds/")


def pytest_collection_modifyitems(items):
    """xdist deals each process an equal run of the tests, so the long ones go at the heads of those runs."""
    count = int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", 1))
    rest = [item for item in items if not item.nodeid.startswith(_LONG)]
    runs = [[] for _ in range(count)]
    for index, start in enumerate(_LONG):
        runs[index % count] += [item for item in items if item.nodeid.startswith(start)]
    left = len(items)
    for index, run in enumerate(runs):
        room = max(0, left // (count - index) - len(run))
        run += rest[:room]
        rest, left = rest[room:], left - len(run)
    items[:] = itertools.chain(*runs)


def pytest_collection_finish():
    """As in the command itself, the libraries are never walked again, and the rest is walked less often."""
    gc.freeze()
    gc.set_threshold(20_000, 5, 5)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
    return report


@pytest.fixture(autouse=True)
def _no_settings_from_outside(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("OLDGROWTH_", "AWS_"))]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    """One real Postgres, in which each test gets databases of its own."""
    with Database(Address(tmp_path_factory.mktemp("cluster"))) as database:
        yield database


def _create_database(cluster, name, options=""):
    with cluster.connect(autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} {options}")
        return f"postgres://oldgrowth@{quote(connection.info.host, safe='')}/{name}"


@pytest.fixture(scope="session")
def migrated(cluster):
    """`migrated()` is the name of a template that has the tables and no world."""

    @cache
    def make():
        with Database(Address(cluster.address.data, _create_database(cluster, "migrated"))) as database:
            migrations.upgrade(database)
        return "migrated"

    return make


@pytest.fixture
def new_url(cluster):
    names = []

    def make(options=""):
        names.append(f"test_{next(_serial)}")
        return _create_database(cluster, names[-1], options)

    yield make
    for name in names:
        with cluster.connect(autocommit=True) as connection:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def new_cli(new_url, migrated, tmp_path, capsys):
    return lambda: Cli(new_url, tmp_path, capsys, migrated)


@pytest.fixture
def cli(new_cli):
    return new_cli()


@pytest.fixture
def shared(cli, cluster):
    """`shared(set_up)` runs it the first time. Later tests start from a copy of the database that it left."""

    def prepare(set_up):
        if cli.has_database:  # something has used it already, so it cannot be swapped for a copy
            set_up()
            return cli
        key = (cli.template, set_up.__code__)
        if key not in _templates:
            set_up()
            _templates[key] = f"shared_{next(_serial)}"
            with cluster.connect(autocommit=True) as connection:
                connection.execute(f"CREATE DATABASE {_templates[key]} TEMPLATE {cli.url.rpartition('/')[2]}")
        cli.template = _templates[key]
        return cli

    return prepare


@pytest.fixture
def store(cli, tmp_path):
    cli.start_migrated()
    with open_store(Target(Address(tmp_path, cli.url)), create=True) as opened:
        yield opened


@pytest.fixture
def serve(cli):
    servers = []

    def start(*args, on=cli, **options):
        servers.append(Server(on, *args, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.kill()


@pytest.fixture
def server(serve):
    """The sandbox, served. It must come through the test with nothing to complain of."""
    started = serve("sandbox")
    yield started
    assert started.process.poll() is None
    assert started.complaints == ""


@pytest.fixture
def field():
    """The sandbox, with Bubba and Alice side by side."""
    world = Simulation("sandbox")
    world.do("bubba", "look")
    world.do("alice", "look")
    return world


@pytest.fixture
def meadow(tmp_path):
    """Makes open ground of edition 2, with any further rules. Ann, Bob and Cleo are connected, side by side."""

    def make(rules=""):
        world = Simulation(write_world(tmp_path / "meadow", rules, edition=2))
        for name in ("ann", "bob", "cleo"):
            world.connect(name)
        return world

    return make
