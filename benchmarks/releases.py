"""This checkout and release 1, each as a command that can furnish a world and serve it."""

import io
import os
import re
import subprocess
import sys
import tarfile
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from eventstore.database import Database
from service.accounts import accounts

RELEASE_1 = "9aad09e"
_ROOT = Path(__file__).parent.parent


@dataclass(frozen=True)
class Release:
    name: str
    root: Path
    bin: Path

    def command(self, database: Database, *args: str) -> list[str]:
        return [str(self.bin / "oldgrowth"), *args, "--data", str(database.address.data.absolute())]

    def run(self, database: Database, world: str, lines: Sequence[str]) -> None:
        command = self.command(database, "run", world, "--script", "-")
        subprocess.run(command, input="\n".join(lines), text=True, check=True, stdout=subprocess.DEVNULL)

    def python(self, *args: str) -> str:
        """What it prints. It finds the release's own packages, and not those of the current folder."""
        return subprocess.run(
            [self.bin / "python", "-P", *args], stdout=subprocess.PIPE, text=True, check=True
        ).stdout

    def serving(self, database: Database, *args: str):
        ports = ("--telnet-port", "0", "--http-port", "0", "--ssh-port", "0")
        return running(self.command(database, "serve", *ports, *args))


OURS = Release("this release", _ROOT, Path(sys.executable).parent)


def release_1() -> Release:
    """It is built the first time, from this repository's history."""
    root = Path(sys.prefix, "release-1")
    if not (root / ".venv" / "installed").exists():
        print(f"Building release 1 in {root}", file=sys.stderr)
        archive = subprocess.run(["git", "archive", RELEASE_1], cwd=_ROOT, stdout=subprocess.PIPE, check=True)
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(root, filter="data")
        subprocess.run(
            ["make", "install", f"PYTHON={sys.executable}"], cwd=root, check=True, stdout=sys.stderr
        )
    return Release("release 1", root, root / ".venv" / "bin")


def open_accounts(database: Database, names: Sequence[str]) -> None:
    """All have the password `password`, which is hashed just once."""
    accounts.create(database, names[0], "password")
    with database.connect(autocommit=True) as connection:
        connection.execute(
            "INSERT INTO accounts (key, name, skeleton, password_hash) "
            "SELECT each, each, 'of ' || each, password_hash FROM accounts, unnest(%s::text[]) AS each WHERE name = %s",
            (list(names[1:]), names[0]),
        )


@dataclass(frozen=True)
class Running:
    pid: int
    ports: dict[str, int]

    def get(self, path: str) -> str:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        return opener.open(f"http://127.0.0.1:{self.ports['http']}{path}", timeout=30).read().decode()

    def metric(self, name: str) -> float:
        return float(re.search(rf"^oldgrowth_{name} (\S+)", self.get("/metrics"), re.MULTILINE)[1])


@contextmanager
def running(command: Sequence[str]) -> Iterator[Running]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            ports = re.findall(r"(\w+)://[\d.]+:(\d+)", server.stdout.readline())
            yield Running(server.pid, {door: int(port) for door, port in ports})
        finally:
            # Its children too, or they would still be using the database as its folder is deleted.
            family = [parent := psutil.Process(server.pid), *parent.children(recursive=True)]
            for process in family:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            server.wait()
            psutil.wait_procs(family[1:], timeout=5)


def processor_seconds(pid: int) -> float:
    """Of a process and all its children. The embedded Postgres is none of them, since it was up already."""
    tasks = list(Path(f"/proc/{pid}/task").iterdir())
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    children = [int(child) for task in tasks for child in (task / "children").read_text().split()]
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK") + sum(map(processor_seconds, children))
