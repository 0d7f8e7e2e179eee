"""Oldgrowth and Evennia, each furnished alike and behind the same few controls."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from benchmarks.harness import command, oldgrowth
from benchmarks.peers_client import PATIENCE_S
from eventstore.database import Database
from oldgrowth.worldfiles.source import bundled_worlds
from service.accounts import accounts

CODE = Path(__file__).with_name("peer_code")
PEERS = Path(sys.prefix, "peers")
# No two are alike, so that none is merely counted. Both servers list the last one in their answer.
THINGS = [
    f"{colour} {kind}"
    for kind in ("ball", "box", "lamp", "sword")
    for colour in ("black", "blue", "green", "red", "white")
]
_PING = '\n\n@world.verb("ping")\ndef ping(act):\n    act.tell("pong EDITION.")\n'


def _python_for_peers() -> str:
    """Evennia needs Python 3.12. If there is none, micromamba fetches one from conda-forge."""
    if sys.version_info >= (3, 12):
        return sys.executable
    home = Path(sys.prefix, "python-for-peers")
    if not (home / "bin" / "python").exists():
        if shutil.which("micromamba") is None:
            raise SystemExit(
                "Evennia needs Python 3.12 or later: use `make PYTHON=python3.12`, or install micromamba"
            )
        create = ["micromamba", "create", "--yes", "--quiet", "--prefix", home, "--channel", "conda-forge"]
        subprocess.run([*create, "python=3.12"], check=True, stdout=sys.stderr)
    return str(home / "bin" / "python")


def install_peers() -> None:
    """Into an environment of their own, once."""
    wanted, stamp = (CODE / "requirements.txt").read_text(), PEERS / "installed.txt"
    if not stamp.exists() or stamp.read_text() != wanted:
        print(f"Installing the peers in {PEERS}", file=sys.stderr)
        shutil.rmtree(PEERS, ignore_errors=True)
        subprocess.run([_python_for_peers(), "-m", "venv", PEERS.resolve()], check=True)
        pip = [PEERS / "bin" / "pip", "install", "--quiet", "--disable-pip-version-check"]
        subprocess.run([*pip, "--requirement", CODE / "requirements.txt"], check=True, stdout=sys.stderr)
        stamp.write_text(wanted)


def new_database(cluster: Database, name: str) -> dict[str, str]:
    with cluster.connect(autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        info = connection.info
        return {"NAME": name, "HOST": info.host, "PORT": str(info.port), "USER": info.user}


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Oldgrowth:
    def __init__(self, database: Database, players: int) -> None:
        self.port, self._database, self._server = _free_port(), database, None
        self._folder = database.address.data / "world"
        self._folder.mkdir()
        self.edit(0)
        rooms, lines = {f"p{index}": ["ball"] for index in range(players)} | {"looker": THINGS}, []
        for name, things in rooms.items():
            lines += [f"{name}: i", f"admin: @spawn room as room-{name}", f"admin: @move {name} room-{name}"]
            for colour, _, kind in (thing.rpartition(" ") for thing in things):
                lines.append(f"admin: @spawn {kind} at room-{name} {colour and f'colour={colour}'}")
        oldgrowth(database, "run", str(self._folder), "--script", "-", script="\n".join(lines))
        with ThreadPoolExecutor(2) as threads:
            list(threads.map(lambda name: accounts.create(database, name, "password"), rooms))

    def edit(self, edition: int) -> None:
        sandbox = (bundled_worlds()["sandbox"] / "world.py").read_text()
        (self._folder / "world.py").write_text(sandbox + _PING.replace("EDITION", str(edition)))

    def start(self) -> None:
        ports = ("--telnet-port", str(self.port), "--http-port", "0", "--ssh-port", "0")
        serve = command(self._database, "serve", *ports, "--no-throttle")
        self._server = subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        assert self._server.stdout.readline().startswith(b"ready")

    def reload(self) -> None:
        oldgrowth(self._database, "reload")

    def stop(self) -> None:
        if self._server is not None:
            self._server.terminate()
            self._server.communicate()
            self._server = None


class Evennia:
    """On Postgres if it is given a database there, or else on its own SQLite, which it never syncs."""

    def __init__(
        self, folder: Path, players: int, postgres: dict[str, str] | None, in_one_room: bool = False
    ) -> None:
        self.port, self._game = _free_port(), folder.absolute()
        given = {"telnet_port": self.port, "amp_port": _free_port(), "postgres": postgres}
        self._env = os.environ | {
            "PATH": f"{PEERS / 'bin'}:{os.environ['PATH']}",
            "BENCH_SETTINGS": json.dumps(
                given | {"players": players, "things": THINGS, "in_one_room": in_one_room}
            ),
            "EVENNIA_SUPERUSER_USERNAME": "operator",
            "EVENNIA_SUPERUSER_PASSWORD": "password",
            "EVENNIA_SUPERUSER_EMAIL": "",
        }
        self._run("evennia", "--init", self._game.name, cwd=self._game.parent)
        shutil.copy(CODE / "evennia_settings.py", self._game / "server/conf/settings.py")
        shutil.copy(CODE / "evennia_furnish.py", self._game / "server/conf/at_initial_setup.py")
        self.edit(0)
        self._run("evennia", "migrate")
        self._is_new = True

    def edit(self, edition: int) -> None:
        code = (CODE / "evennia_cmdsets.py").read_text()
        (self._game / "commands/default_cmdsets.py").write_text(code.replace("EDITION", str(edition)))

    def start(self) -> None:
        self._run("evennia", "start")
        if self._is_new:  # it furnishes itself, and then restarts
            log, deadline = self._game / "server/logs/server.log", time.monotonic() + PATIENCE_S
            while "successfully restarted" not in log.read_text():
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.1)
            self._is_new = False

    def reload(self) -> None:
        self._run("evennia", "reload")

    def stop(self) -> None:
        try:
            if any(self._game.glob("server/*.pid")):
                self._run("evennia", "stop")
        except BaseException:
            for file in self._game.glob("server/*.pid"):
                with suppress(OSError):
                    os.kill(int(file.read_text()), signal.SIGKILL)
            raise

    @property
    def pids(self) -> list[int]:
        """Of its server and its portal, but not of one that is the other's child."""
        found = [int(file.read_text()) for file in self._game.glob("server/*.pid")]
        parents = {
            pid: int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1]) for pid in found
        }
        return [pid for pid in found if parents[pid] not in found]

    def bytes_an_object(self, count: int) -> float:
        self._env |= {"DJANGO_SETTINGS_MODULE": "server.conf.settings", "PYTHONPATH": str(self._game)}
        return float(self._run("python", "-P", CODE / "evennia_memory.py", str(count)).split()[-1])

    def _run(self, program: str, *args: str | Path, cwd: Path | None = None) -> str:
        """Its daemons inherit the output, so that goes to a file and not a pipe."""
        with tempfile.TemporaryFile("w+") as output:
            status = subprocess.run(
                [PEERS / "bin" / program, *args],
                cwd=cwd or self._game,
                env=self._env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                timeout=4 * PATIENCE_S,
            ).returncode
            output.seek(0)
            assert status == 0, output.read()
            return output.read()
