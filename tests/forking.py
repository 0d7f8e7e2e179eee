"""Starts `oldgrowth` as a fork of a process that has already loaded it, which saves a second each time."""

import multiprocessing
import os
import signal
import subprocess
import sys

from service import launch

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(
    [__name__, "service.cli", "service.doors.opening", "service.doors.ssh", "fastapi"]
)


def _run(command, env, folder, output, errors):
    os.environ.clear()
    os.environ.update(env)
    os.chdir(folder)
    os.dup2(output.fileno(), 1)
    os.dup2(os.open(errors, os.O_WRONLY | os.O_CREAT), 2)
    output.close()
    sys.stdout, sys.stderr = os.fdopen(1, "w"), os.fdopen(2, "w", buffering=1)
    sys.argv = command
    sys.exit(launch.main())


class Forked:
    """As much of `subprocess.Popen` as the tests need. Standard output is a pipe, and `errors` is a file."""

    def __init__(self, command, errors):
        reading, writing = _context.Pipe(duplex=False)
        with reading, writing:
            self._process = _context.Process(
                target=_run, args=(command, dict(os.environ), os.getcwd(), writing, errors)
            )
            self._process.start()
            self.stdout = os.fdopen(os.dup(reading.fileno()))
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired("oldgrowth", timeout)
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)
