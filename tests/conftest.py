import itertools
import os
from urllib.parse import quote

import pytest
from hypothesis import HealthCheck, settings

from eventstore.database import Address, Database
from oldgrowth.testing import Simulation
from service.store import Target, open_store
from tests.support import Cli, Server

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

_serial = itertools.count()
_templates = {}


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
    return report


@pytest.fixture(autouse=True)
def _no_settings_from_outside(monkeypatch):
    for name in ("OLDGROWTH_DATA", "OLDGROWTH_DATABASE_URL", "OLDGROWTH_TIMELINE"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    """One real Postgres, in which each test gets databases of its own."""
    with Database(Address(tmp_path_factory.mktemp("cluster"))) as database:
        yield database


@pytest.fixture
def new_url(cluster):
    names = []

    def make(options=""):
        names.append(f"test_{next(_serial)}")
        with cluster.connect(autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {names[-1]} {options}")
            return f"postgres://oldgrowth@{quote(connection.info.host, safe='')}/{names[-1]}"

    yield make
    with cluster.connect(autocommit=True) as connection:
        for name in names:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def new_cli(new_url, tmp_path, capsys):
    return lambda: Cli(new_url, tmp_path, capsys)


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
