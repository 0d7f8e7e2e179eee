"""Standard output, as JSON Lines or for people, and progress on standard error if that is a terminal."""

import io
import os
import sys
import time
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from oldgrowth.language.plain import plain_text
from service.text import to_json

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

_PROGRESS_AFTER_S = 0.5


class Console:
    def __init__(self, as_json: bool) -> None:
        self.as_json = as_json
        self.must_finish = False
        self._began = time.monotonic()
        self._progress: Progress | None = None
        self._bar: TaskID | None = None
        self._shares_terminal = sys.stdout.isatty()
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8" if as_json else None, errors="replace")
        self._out = sys.stdout
        if as_json:
            sys.stdout = sys.stderr  # for whatever a world's own code prints

    def emit(self, record: Mapping[str, Any], readable: str | Callable[[Any], str]) -> None:
        """One result: the record as JSON, or else the text, which may be a function of the record."""
        if self.as_json:
            self._print(to_json(record))
        else:
            self.say(readable if isinstance(readable, str) else readable(record))

    def say(self, text: str) -> None:
        """For people only."""
        if text and not self.as_json:
            self._print(plain_text(text))

    def note(self, text: str) -> None:
        """An aside, which stays out of the results."""
        self.end_progress()
        print(plain_text(text), file=sys.stderr)

    def flush(self) -> None:
        try:
            self._out.flush()
        except BrokenPipeError:
            self._lose_reader()

    def meter(self, task: str, done: int, total: int) -> None:
        """Shows a bar once work has gone on for a while with nothing printed. A total of 0 is unknown."""
        if total and done >= total:
            if self._progress is not None:
                self._stop_bar()
        elif time.monotonic() - self._began > _PROGRESS_AFTER_S and sys.stderr.isatty():
            if self._progress is None or self._bar is None:
                from rich.console import Console as Terminal
                from rich.progress import Progress

                self._progress = Progress(
                    console=Terminal(stderr=True), transient=True, redirect_stdout=False
                )
                self._bar = self._progress.add_task(task)
                self._progress.start()
            self._progress.update(self._bar, description=task, completed=done, total=total or None)

    def end_progress(self) -> None:
        self._began = time.monotonic()
        self._stop_bar()

    def close(self) -> None:
        self._stop_bar()
        sys.stdout = self._out
        self.flush()

    def _stop_bar(self) -> None:
        if self._progress is not None:
            self._progress.stop()
            self._progress = None

    def _print(self, text: str) -> None:
        if self._shares_terminal:
            self.end_progress()
        try:
            self._out.write(text + "\n")
        except BrokenPipeError:
            self._lose_reader()

    def _lose_reader(self) -> None:
        """As after `| head`. A listing ends there, but a command that changes the world does all that it was asked."""
        os.dup2(os.open(os.devnull, os.O_WRONLY), self._out.fileno())
        if not self.must_finish:
            raise BrokenPipeError
