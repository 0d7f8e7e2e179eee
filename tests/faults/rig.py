"""A real Postgres behind a proxy, a server, its standby, and players who never stop typing."""

import itertools
import os
import random
import re
import shutil
import struct
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from eventstore.database import Address
from service.history.verify import verify
from service.store import Target, open_store
from tests.faults.ledger import Broken, Ledger
from tests.faults.postgres import Postgres
from tests.faults.proxy import Proxy
from tests.support import ANY_PORTS, OLDGROWTH, Telnet, eventually

HERE = Path(__file__).parent
PLAYERS = 8
TICK_S = 0.05
_THINK_S = 0.08
# Players tire until the next fault, or a slow machine would have ever more history to check, and grow slower.
_EAGER_S, _TIRED_THINK_S = 1.5, 1
_READ = re.compile(rb"\[(tally|done) (\d+) ?(\d*)\]")
_serial = itertools.count(1)


class Process:
    """An `oldgrowth` command in the background, with its output in a file."""

    def __init__(self, command, folder, env=None):
        self._path = folder / f"process-{next(_serial)}.log"
        with self._path.open("w") as output:
            self.popen = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output, env=env)

    @property
    def output(self):
        return self._path.read_text()

    def says(self, pattern):
        def has_said():
            is_over, found = self.popen.poll() is not None, re.search(pattern, self.output)
            assert found or not is_over, f"it ended with {self.popen.returncode}: {self.output}"
            return found

        return eventually(has_said)

    def port(self):
        return int(self.says(r"ready .*telnet://127\.0\.0\.1:(\d+).*\n")[1])

    def ended(self):
        eventually(lambda: self.popen.poll() is not None)
        return self.popen.returncode

    def kill(self):
        self.popen.kill()
        self.popen.wait()


class Player(threading.Thread):
    """Plays until its connection closes, and writes all that it reads in the ledger."""

    def __init__(self, client, ledger, dice):
        super().__init__(daemon=True)
        self.answers, self.roused = 0, threading.Event()
        self.socket, self._ledger, self._dice = client.socket, ledger, dice
        self.socket.settimeout(None)
        self.start()

    def run(self):
        with suppress(OSError), self.socket, self.socket.makefile("rb") as lines:
            eager_until = time.monotonic() + _EAGER_S
            while True:
                think_s = _THINK_S if time.monotonic() < eager_until else _TIRED_THINK_S
                if self.roused.wait(self._dice.random() * think_s):
                    self.roused.clear()
                    eager_until = time.monotonic() + _EAGER_S
                verb, token = deed = self._dice.choice(["mark", "mark", "peek", "peek", "sow"]), next(_serial)
                self._ledger.sent.add(deed)
                self.socket.sendall(f"{verb} {token}\r\n".encode())
                if not self._read_answer(lines, token):
                    return
                if verb != "peek":
                    self._ledger.acknowledged.add(deed)
                self.answers += 1

    def _read_answer(self, lines, token):
        for line in lines:
            for what, first, second in _READ.findall(line):
                if what == b"tally":
                    self._ledger.sightings.add((int(first), int(second)))
                elif int(first) == token:
                    return True
        return False


class Rig:
    def __init__(self, folder, seed, program):
        self.folder, self.dice, self._program = folder, random.Random(seed), program
        self.world = shutil.copytree(HERE / "tally", folder / "world")
        self.players, self.processes = [], []
        self.server = self.standby = None
        self._clock = folder / "clock"
        self._clock.write_bytes(bytes(8))
        subprocess.run(
            ["cc", "-shared", "-fPIC", "-o", folder / "clock.so", HERE / "clock.c", "-ldl"], check=True
        )
        self._env = os.environ | {"LD_PRELOAD": str(folder / "clock.so"), "CLOCK_SHIFT": str(self._clock)}

    def new_database(self):
        self.kill_all()
        self.database, self.ledger, self._accounts = f"world_{next(_serial)}", Ledger(), set()
        self.postgres.sql(f"CREATE DATABASE {self.database}")

    def sql(self, query, *values):
        return self.postgres.sql(query, *values, database=self.database)

    def command(self, *args):
        """Straight to Postgres, and by the true clock."""
        url = self.postgres.url(self.database)
        self.processes.append(Process([OLDGROWTH, *args, "--database", url], self.folder))
        return self.processes[-1]

    def serve(self, *args):
        options = [
            *ANY_PORTS,
            "--no-throttle",
            "--tick-seconds",
            TICK_S,
            "--database",
            self.proxy.url(self.database),
        ]
        self.processes.append(Process([*self._program, "serve", *args, *options], self.folder, self._env))
        return self.processes[-1]

    def start(self, *args):
        """From cold."""
        self.server = self.serve(*args)
        self._open()

    def fail_over(self):
        self.server = self.standby
        self._open()

    def _open(self):
        self.server.port()
        self.standby = self.serve("--standby")
        self.players = [
            Player(self.log_in(f"p{index}"), self.ledger, random.Random(self.dice.random()))
            for index in range(PLAYERS)
        ]
        self.standby.says("standing by")

    def log_in(self, name):
        client = Telnet(self.server.port())
        client.send(f"{'connect' if name in self._accounts else 'create'} {name} hunter2\r\npeek 0")
        client.read_until(b"[done 0]")
        self._accounts.add(name)
        return client

    def kill_all(self):
        while self.processes:
            self.processes.pop().kill()

    def shift_clock(self, seconds):
        with self._clock.open("r+b") as file:
            file.write(struct.pack("q", seconds))

    def play(self):
        """Waits until every player has had some more answers."""
        for player in self.players:
            player.roused.set()
        for player, before in [(player, player.answers) for player in self.players]:
            eventually(lambda: player.answers >= before + 3 or not player.is_alive())  # noqa: B023
            assert player.is_alive(), f"a player was cut off: {self.server.output}"

    def events(self):
        """The log, once the ledger agrees with it."""
        return self.ledger.check(lambda: self.sql("SELECT body, words FROM events ORDER BY position"))

    def faults_in_store(self):
        with open_store(Target(Address(self.folder, self.postgres.url(self.database)))) as store:
            return verify(store)[0].faults

    def check(self):
        self.play()
        self.events()
        if faults := self.faults_in_store():
            raise Broken(f"verify fails: {faults}")
        if "ready" in self.standby.output or self.standby.popen.poll() is not None:
            raise Broken(f"the standby did not stay one, beside a living writer: {self.standby.output}")
        for process in self.processes:
            if "Traceback" in re.sub(r"crashed at event \d+:\nTraceback", "", process.output):
                raise Broken(f"a traceback was printed: {process.output}")


@contextmanager
def running_rig(folder, seed, program=(OLDGROWTH,)):
    rig = Rig(folder, seed, program)
    with ExitStack() as stack:
        rig.postgres = stack.enter_context(Postgres())
        rig.proxy = stack.enter_context(Proxy(rig.postgres.socket))
        stack.callback(rig.kill_all)
        rig.new_database()
        rig.start(rig.world)
        yield rig
