"""A proxy in front of Postgres, which can catch a connection at a chosen message."""

import socket
import threading
from contextlib import suppress

from tests.support import PATIENCE_S


class Trap:
    """Holds up the first message that has all the needles, until it is told what to do with it."""

    def __init__(self, needles):
        self.needles = needles
        self.sprung, self.decided = threading.Event(), threading.Event()
        self.delivers = self.cuts = False

    def wait(self):
        assert self.sprung.wait(PATIENCE_S), f"no message had {self.needles}"

    def release(self, *, deliver, cut):
        """A cut leaves Postgres's side open, as a dead link does, with its locks and any half a transaction."""
        self.delivers, self.cuts = deliver, cut
        self.decided.set()


class Proxy:
    def __init__(self, path):
        self._path, self._trap, self._arming = path, None, threading.Lock()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._abandoned = []
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._listener.shutdown(socket.SHUT_RDWR)
        for each in (self._listener, *self._abandoned):
            each.close()

    def url(self, database):
        port = self._listener.getsockname()[1]
        return f"postgresql://oldgrowth@127.0.0.1:{port}/{database}?sslmode=disable&gssencmode=disable"

    def trap(self, *needles):
        self._trap = trap = Trap(needles)
        return trap

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._carry, args=(self._listener.accept()[0],), daemon=True).start()

    def _carry(self, client):
        server, is_cut = socket.socket(socket.AF_UNIX), threading.Event()
        with client, suppress(OSError):
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            server.connect(self._path)
            threading.Thread(target=self._answer, args=(server, client, is_cut), daemon=True).start()
            while data := client.recv(1 << 20):
                if trap := self._spring(data):
                    trap.decided.wait()
                    if trap.cuts:
                        is_cut.set()
                        self._abandoned.append(server)
                    if trap.delivers:
                        server.sendall(data)
                    if trap.cuts:
                        client.shutdown(socket.SHUT_RDWR)
                        return
                else:
                    server.sendall(data)
        if not is_cut.is_set():
            with server, suppress(OSError):
                server.shutdown(socket.SHUT_RDWR)

    def _answer(self, server, client, is_cut):
        with suppress(OSError):
            while (data := server.recv(1 << 20)) and not is_cut.is_set():
                client.sendall(data)
        with suppress(OSError):
            client.shutdown(socket.SHUT_RDWR)

    def _spring(self, data):
        with self._arming:
            trap = self._trap
            if trap is None or not all(needle in data for needle in trap.needles):
                return None
            self._trap = None
        trap.sprung.set()
        return trap
