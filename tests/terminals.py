"""Real clients, run as a person would run them."""

import os
import pty
import select
import shutil
import subprocess
import termios

import pytest

from tests.support import PATIENCE_S

_PACKAGES = {"tt++": "tintin++", "ssh": "openssh-client", "nginx": "nginx-light"}


def program(name):
    return shutil.which(name) or shutil.which(name, path="/usr/games:/usr/sbin")


def needs(*names):
    missing = [_PACKAGES.get(name, name) for name in names if not program(name)]
    return pytest.mark.skipif(
        bool(missing), reason=f"needs a real client: apt-get install {' '.join(missing)}"
    )


def ssh_command(server, folder, user, *options):
    """It reads and writes nothing of the user's own."""
    settings = {"UserKnownHostsFile": folder / "known_hosts", "StrictHostKeyChecking": "accept-new"}
    settings |= {"HostKeyAlias": "oldgrowth", "IdentityAgent": "none", "IdentityFile": folder / "id"}
    flags = [f"-o{key}={value}" for key, value in settings.items()]
    return ["ssh", "-F", "none", *map(str, options), *flags, f"-p{server.ports['ssh']}", f"{user}@127.0.0.1"]


class Terminal:
    def __init__(self, *command, columns=80, **env):
        self._screen, terminal = pty.openpty()
        termios.tcsetwinsize(terminal, (40, columns))
        env = os.environ | {"TERM": "xterm-256color", "LANG": "C.UTF-8"} | {k: str(v) for k, v in env.items()}
        self.process = subprocess.Popen(
            list(map(str, command)), env=env, preexec_fn=lambda: os.login_tty(terminal)
        )
        os.close(terminal)
        self._shown, self._read_to = b"", 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._screen)

    @property
    def shown(self):
        return self._shown.decode(errors="replace")

    def wait_for(self, text):
        while (found := self._shown.find(text.encode(), self._read_to)) < 0:
            assert select.select([self._screen], [], [], PATIENCE_S)[0], f"no {text!r} in {self.shown!r}"
            try:
                self._shown += os.read(self._screen, 65_536)
            except OSError:
                pytest.fail(f"it ended with no {text!r} in {self.shown!r}")
        self._read_to = found + len(text.encode())

    def type(self, line, after="", end="\r"):
        self.wait_for(after)
        os.write(self._screen, (line + end).encode())
