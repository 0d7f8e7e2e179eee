"""Ways for tests to be a user: a command line, a server, a telnet client and a world's folder."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import textwrap
import threading
import time
from pathlib import Path
from typing import NamedTuple

import psycopg

from oldgrowth import World, stock
from oldgrowth.testing import Simulation
from service.cli import main
from tests.forking import Forked

OLDGROWTH = str(Path(sys.executable).with_name("oldgrowth"))
PATIENCE_S = 30
_OFFERS = re.compile(rb"(?s)\A(?:\xff[\xfb\xfd][^\x01])+(?:\r\0)?")  # all that come before the greeting
ANY_PORTS = ("--telnet-port", 0, "--http-port", 0, "--ssh-port", 0)


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def hall_world():
    """A world with the stock rules and two rooms, for a test to add to."""
    world = World("test")
    world.use(stock.system)
    world.zone("house")
    world.room("hall", at="house", exits={"north": "attic"})
    world.room("attic", at="house", exits={"south": "hall"})
    world.arrival("hall")
    return world


def build(world: Simulation, *lines):
    for line in lines:
        result = world.do("admin", line)
        assert result.outcome == "done", f"{line}: {result.text}"


def write_world(folder, rules="", name="test", edition=1):
    """A folder with open ground, where players arrive with an axe and a shovel."""
    folder.mkdir(exist_ok=True)
    header = f"""
        from oldgrowth import *
        from oldgrowth import stock

        world = World({name!r}, edition={edition})
        world.use(stock.system)
        world.ground("field")
        world.arrival("field#1000,1000", carrying=["axe", "shovel"])
    """
    (folder / "world.py").write_text(textwrap.dedent(header) + textwrap.dedent(rules))
    return str(folder)


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.splitlines()]


class Cli:
    """Runs `oldgrowth` against one database: in this process for speed, or in another for real."""

    def __init__(self, where, folder, capsys, migrated=None):
        """`where` is the options that name the database, or a function that makes one from a template.

        `migrated` gives the name of a template that has the tables and no world.
        """
        self._where, self.folder, self._capsys = where, folder, capsys
        self.template, self._migrated, self._making = None, migrated, threading.Lock()

    def start_migrated(self):
        """For a first use that would only begin by making the tables. Any other meets an empty database."""
        if not self.has_database and self.template is None and self._migrated:
            self.template = self._migrated()

    @property
    def has_database(self):
        return not callable(self._where)

    @property
    def where(self):
        with self._making:
            if not self.has_database:
                self._where = [
                    "--database",
                    self._where(f"TEMPLATE {self.template}" if self.template else ""),
                ]
        return self._where

    @property
    def url(self):
        return self.where[1]

    def __call__(self, *args):
        handler = signal.getsignal(signal.SIGTERM)
        self._capsys.readouterr()
        try:
            status = main([*map(str, args), *self.where])
        except SystemExit as exit:
            status = exit.code
        finally:
            signal.signal(signal.SIGTERM, handler)
        return Outcome(status, *self._capsys.readouterr())

    def command(self, *args):
        return [OLDGROWTH, *map(str, args), *self.where]

    def process(self, *args, input="", **env):
        done = subprocess.run(
            self.command(*args),
            input=input,
            capture_output=True,
            text=True,
            env=os.environ | env,
            timeout=120,
        )
        return Outcome(done.returncode, done.stdout, done.stderr)

    def rows(self, *args, status=0):
        outcome = self(*args, "--json")
        assert outcome.status == status, outcome.err
        return outcome.rows

    def last(self, *args, status=0):
        return self.rows(*args, status=status)[-1]

    def column(self, key, *args):
        return [row[key] for row in self.rows(*args)]

    def complaint(self, *args):
        outcome = self(*args)
        assert (outcome.status, outcome.out) == (2, ""), outcome
        assert "Traceback" not in outcome.err
        return outcome.err

    def script(self, text, *args):
        self.start_migrated()
        path = self.folder / "script.txt"
        path.write_text(textwrap.dedent(text))
        return self.rows("run", *args, "--script", path)

    def play(self, text, *args):
        """Runs a script in which every command must succeed."""
        results = self.script(text, *args)
        failures = [(r["command"], r["text"]) for r in results if r["outcome"] != "done"]
        assert not failures, failures
        return results

    def digest(self, *args):
        return self.last("status", *args)["digest"]

    def head(self, *args):
        return self.last("status", *args)["position"]

    def sql(self, query, *values):
        with psycopg.connect(self.url, autocommit=True) as connection:
            cursor = connection.execute(query, values or None)
            return cursor.fetchall() if cursor.description else None

    def tamper(self, statement, *values):
        """As someone with the power to switch the triggers off."""
        with psycopg.connect(self.url) as connection:
            connection.execute("SET session_replication_role = replica")
            connection.execute(statement, values or None)


class Server:
    """A process of its own. With `afresh` it is the installed command, and not a fork that has loaded it.

    Only then are its children fresh interpreters, and does it make the tables of a new database itself.
    """

    def __init__(self, cli, *args, throttle=False, afresh=False):
        self.errors = cli.folder / f"server-{time.monotonic_ns()}.log"
        if not afresh:
            cli.start_migrated()
        command = cli.command("serve", *ANY_PORTS, *args, *([] if throttle else ["--no-throttle"]))
        if afresh:
            with self.errors.open("w") as errors:
                self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True)
        else:
            self.process = Forked(command, self.errors)
        self.ready = self.process.stdout.readline()
        assert "ready" in self.ready, self.errors.read_text()
        self.port = int(re.search(r"telnet://127\.0\.0\.1:(\d+)", self.ready)[1])
        self.ports = {scheme: int(port) for scheme, port in re.findall(r"(\w+)://[\d.]+:(\d+)", self.ready)}
        self.url = f"http://127.0.0.1:{self.ports.get('http')}"
        self._clients = []

    @property
    def complaints(self):
        return re.sub(r"This world has no admin.*\n", "", self.errors.read_text())

    def connect(self):
        self._clients.append(Telnet(self.port))
        return self._clients[-1]

    def player(self, name, how="create"):
        client = self.connect()
        client.arrival = client.ask(f"{how} {name} hunter2")
        return client

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(PATIENCE_S)

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()
        for client in self._clients:
            client.socket.close()


class Telnet:
    def __init__(self, port, tls=None):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=PATIENCE_S)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_hostname="localhost")
        self._unread = b""
        self.greeting = self.reply()

    def send(self, data):
        self.socket.sendall(data if isinstance(data, bytes) else data.encode() + b"\r\n")

    def read_until(self, end):
        while end not in self._unread:
            if not (data := self.socket.recv(65_536)):
                raise ConnectionError(f"closed after {self._unread!r}")
            self._unread += data
        read, _, self._unread = self._unread.partition(end)
        return read + end

    def reply(self):
        return _OFFERS.sub(b"", self.read_until(b"> ")).decode(errors="replace")

    def ask(self, line):
        self.send(line)
        return self.reply()

    def rest(self):
        while data := self.socket.recv(65_536):
            self._unread += data
        return self._unread.decode(errors="replace")
