"""Postgres servers that a test may ill-treat: crash, freeze, starve of disk, or copy into a replica."""

import os
import pwd
import resource
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

import psycopg

from eventstore.binaries import find_binaries, give_tree, runnable_by
from tests.support import eventually


class Postgres:
    """It listens only on a socket in a folder of its own. Given a `primary`, it is a streaming replica."""

    def __init__(self, primary=None):
        self.folder = Path(tempfile.mkdtemp(prefix="oldgrowth-test-", dir="/tmp"))
        self.socket = str(self.folder / ".s.PGSQL.5432")
        self.process = None
        self._binaries, self._as = find_binaries(None), {"cwd": "/", "env": {"LC_ALL": "C"}}
        if os.geteuid() == 0:
            account = pwd.getpwnam("nobody")
            give_tree(self.folder, account)
            self._binaries = runnable_by(account, self._binaries, self.folder)
            self._as |= {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
        if primary is None:
            self._run(
                "initdb", "-U", "oldgrowth", "-A", "trust", "-E", "UTF8", "--no-sync", "--wal-segsize=1"
            )
        else:
            self._run("pg_basebackup", "-d", primary.url(), "-R", "--checkpoint=fast", "--no-sync")
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self.folder)

    def url(self, database="postgres"):
        return f"postgresql://oldgrowth@{quote(str(self.folder), safe='')}/{database}"

    def sql(self, query, *values):
        with psycopg.connect(self.url(), autocommit=True) as connection:
            cursor = connection.execute(query, values or None)
            return cursor.fetchall() if cursor.description else None

    def start(self):
        def answers():
            # After a crash it refuses to start until the last of the old processes has gone.
            if self.process is None or self.process.poll() is not None:
                command = [
                    self._binaries / "postgres",
                    "-D",
                    self.folder / "data",
                    "-k",
                    self.folder,
                    "-h",
                    "",
                ]
                with (self.folder / "log").open("a") as log:
                    self.process = subprocess.Popen(
                        command, stdout=log, stderr=log, process_group=0, **self._as
                    )
            return psycopg.pq.PGconn.ping(self.url().encode()) == psycopg.pq.Ping.OK

        eventually(answers)

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        self.process.wait()

    def crash(self):
        if self.process.poll() is None:
            self._signal(signal.SIGKILL)
            self.process.wait()

    def promote(self):
        self.sql("SELECT pg_promote()")

    @contextmanager
    def crashed(self):
        self.crash()
        yield
        self.start()

    @contextmanager
    def frozen(self):
        self._signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._signal(signal.SIGCONT)

    @contextmanager
    def out_of_space(self):
        """A quota of nothing: each write to a file fails, so Postgres panics as when the disk of its WAL is full."""
        self._limit_files(0)
        try:
            yield
        finally:
            self._limit_files(resource.RLIM_INFINITY)
            self.start()

    def _limit_files(self, size):
        for pid in self._pids():
            command = ["prlimit", "--pid", str(pid), f"--fsize={'unlimited' if size < 0 else size}:"]
            subprocess.run(command, capture_output=True, **self._as | {"env": None})

    def _pids(self):
        pid = self.process.pid
        with suppress(OSError):
            if self.process.poll() is None:
                return [pid, *map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())]
        return []

    def _signal(self, number):
        self.process.send_signal(signal.SIGSTOP)  # so that it starts no more children meanwhile
        for pid in reversed(self._pids()):
            with suppress(ProcessLookupError):
                os.kill(pid, number)

    def _run(self, program, *args):
        command = [self._binaries / program, "-D", self.folder / "data", *args]
        subprocess.run(command, check=True, capture_output=True, **self._as)
