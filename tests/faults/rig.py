"""A real Postgres behind a proxy, a server, its standby, and players who never stop typing."""

import itertools
import os
import random
import re
import shutil
import struct
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx

from eventstore.database import Address
from service.history.verify import verify
from service.store import Target, open_store
from tests.faults.ledger import Broken, Ledger
from tests.faults.players import ApiPlayer, SocketPlayer, TelnetPlayer
from tests.faults.postgres import Postgres
from tests.faults.proxy import Proxy
from tests.support import ANY_PORTS, OLDGROWTH, PATIENCE_S, Telnet, eventually

HERE = Path(__file__).parent
TELNET_PLAYERS = 6
TICK_S = 0.05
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

    def port(self, door="telnet"):
        return int(self.says(rf"ready .*{door}://127\.0\.0\.1:(\d+).*\n")[1])

    def ended(self):
        eventually(lambda: self.popen.poll() is not None)
        return self.popen.returncode

    def kill(self):
        self.popen.kill()
        self.popen.wait()


class Rig:
    def __init__(self, folder, seed, program):
        self.folder, self.dice, self._program = folder, random.Random(seed), program
        self.world = shutil.copytree(HERE / "tally", folder / "world")
        self.ledger, self.processes = Ledger(), []
        self.sessions = []  # the players who are connected to the server, and go when it does
        self.server = self.standby = self.api_player = None
        self.shift_s = 0
        self._accounts, self._headers = set(), {}
        self._clock = folder / "clock"
        self._clock.write_bytes(bytes(8))
        subprocess.run(
            ["cc", "-shared", "-fPIC", "-o", folder / "clock.so", HERE / "clock.c", "-ldl"], check=True
        )
        self._env = os.environ | {"LD_PRELOAD": str(folder / "clock.so"), "CLOCK_SHIFT": str(self._clock)}

    @property
    def players(self):
        return [*self.sessions, self.api_player]

    def sql(self, query, *values):
        return self.postgres.sql(query, *values)

    def command(self, *args, program=(OLDGROWTH,)):
        """Straight to Postgres, and by the true clock."""
        self.processes.append(Process([*program, *args, "--database", self.postgres.url()], self.folder))
        return self.processes[-1]

    def serve(self, *args, program=None):
        options = [*ANY_PORTS, "--no-throttle", "--tick-seconds", TICK_S, "--database", self.proxy.url()]
        command = [*(program or self._program), "serve", *args, *options]
        self.processes.append(Process(command, self.folder, self._env))
        return self.processes[-1]

    def start(self, *args):
        """From cold."""
        self.server = self.serve(*args)
        self._open()

    def fail_over(self):
        self.server = self.standby
        self._open()

    def _open(self):
        def dice():
            return random.Random(self.dice.random())

        port = self.server.port("http")
        self.standby = self.serve("--standby")
        if self.api_player is None:
            self.api_player = ApiPlayer(port, self._authorise("api"), self.ledger, dice())
            self._headers = self._authorise("web")
        self.api_player.port = port
        self.sessions = [SocketPlayer(port, self._headers, self.ledger, dice())]
        self.sessions += [
            TelnetPlayer(self.log_in(f"p{n}"), self.ledger, dice()) for n in range(TELNET_PLAYERS)
        ]
        self.standby.says("standing by")

    def _authorise(self, name):
        self.log_in(name).socket.close()
        url, given = (
            f"http://127.0.0.1:{self.server.port('http')}/api/v1/tokens",
            {"name": name, "password": "hunter2"},
        )
        answer = httpx.post(url, json=given, timeout=PATIENCE_S, trust_env=False).raise_for_status()
        return {"Authorization": f"Bearer {answer.json()['token']}"}

    def log_in(self, name):
        client = Telnet(self.server.port())
        client.send(f"{'connect' if name in self._accounts else 'create'} {name} hunter2\r\npeek 0")
        client.read_until(b"[done 0]")
        self._accounts.add(name)
        return client

    def kill_server(self):
        self.api_player.port = None  # which another program may soon have
        self.server.kill()

    def kill_all(self):
        if self.api_player is not None:
            self.kill_server()
        while self.processes:
            self.processes.pop().kill()

    def close(self):
        self.kill_all()
        if self.api_player is not None:
            self.api_player.stop()

    def shift_clock(self, seconds):
        self.shift_s += seconds
        with self._clock.open("r+b") as file:
            file.write(struct.pack("q", self.shift_s))

    def rouse(self):
        for player in self.players:
            player.roused.set()

    def play(self):
        """Waits until every player has had some more answers."""
        self.rouse()
        for player, before in [(player, player.answers) for player in self.players]:
            eventually(lambda: player.answers >= before + 3 or not player.is_alive())  # noqa: B023
            assert player.is_alive(), f"a player was cut off: {self.server.output}"

    def events(self):
        """The log, once the ledger agrees with it."""
        return self.ledger.check(lambda: self.sql("SELECT body, words FROM events ORDER BY position"))

    def faults_in_store(self):
        with open_store(Target(Address(self.folder, self.postgres.url()))) as store:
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
        stack.callback(rig.close)
        rig.start(rig.world)
        yield rig
