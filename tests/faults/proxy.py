"""A proxy in front of Postgres, which can catch a connection at a chosen message."""

import socket
import threading
from contextlib import suppress

from tests.support import PATIENCE_S

_READY = b"Z\0\0\0\5I"  # ReadyForQuery, with no transaction open
_APPEND = b"COPY events"  # the projector copies rows too, and only the query tells whose they are


class Trap:
    """Holds up the first message that it matches, until it is told what to do with it."""

    def __init__(self, needles, after=b""):
        self.needles, self._after = needles, after
        self.sprung, self.decided = threading.Event(), threading.Event()
        self.delivers = self.cuts = False
        self.message = self.answer = None

    def matches(self, previous, message):
        return self._after in previous and all(needle in message for needle in self.needles)

    def wait(self):
        assert self.sprung.wait(PATIENCE_S), f"no message had {self.needles}"

    def release(self, *, deliver, cut):
        """A cut leaves Postgres's side open, as a dead link does, with its locks and any half a transaction."""
        self.delivers, self.cuts = deliver, cut
        self.decided.set()

    def catch_answer(self):
        """Delivers the message, and gives a trap that holds up Postgres's word that the transaction is over."""
        self.answer = Trap([_READY])
        self.release(deliver=True, cut=False)
        self.answer.wait()
        return self.answer

    def hold(self, message):
        self.message = message
        self.sprung.set()
        self.decided.wait()


class _Link:
    """One client's connection."""

    def __init__(self, client, claim_trap):
        self.client, self.server = client, socket.socket(socket.AF_UNIX)
        self.is_cut = False
        self._claim_trap, self._answer_trap = claim_trap, None

    def carry_queries(self):
        previous = b""
        while data := self.client.recv(1 << 20):
            if trap := self._claim_trap(previous, data):
                trap.hold(data)
                self._answer_trap = trap.answer
                self._obey(trap, self.server)
            else:
                self.server.sendall(data)
            previous = data

    def carry_answers(self):
        with suppress(OSError):
            while (data := self.server.recv(1 << 20)) and not self.is_cut:
                if (trap := self._answer_trap) and data.endswith(_READY):
                    self._answer_trap = None
                    self.client.sendall(data.removesuffix(_READY))
                    trap.hold(_READY)
                    self._obey(trap, self.client)
                else:
                    self.client.sendall(data)
        with suppress(OSError):
            self.client.shutdown(socket.SHUT_RDWR)

    def _obey(self, trap, receiver):
        self.is_cut = trap.cuts
        if trap.delivers:
            receiver.sendall(trap.message)
        if trap.cuts:
            raise ConnectionAbortedError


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

    def url(self):
        port = self._listener.getsockname()[1]
        return f"postgresql://oldgrowth@127.0.0.1:{port}/postgres?sslmode=disable&gssencmode=disable"

    def trap(self, *needles, after=b""):
        self._trap = trap = Trap(needles, after)
        return trap

    def trap_batch(self, *needles):
        """For the message with the writer's rows, after which Postgres commits unasked."""
        return self.trap(b"PGCOPY", *needles, after=_APPEND)

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._carry, args=(self._listener.accept()[0],), daemon=True).start()

    def _carry(self, client):
        link = _Link(client, self._claim_trap)
        with client, suppress(OSError):
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            link.server.connect(self._path)
            threading.Thread(target=link.carry_answers, daemon=True).start()
            link.carry_queries()
        if link.is_cut:
            self._abandoned.append(link.server)
        else:
            with link.server, suppress(OSError):
                link.server.shutdown(socket.SHUT_RDWR)

    def _claim_trap(self, previous, data):
        with self._arming:
            trap = self._trap
            if trap is None or not trap.matches(previous, data):
                return None
            self._trap = None
            return trap
