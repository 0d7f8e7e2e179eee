"""Runs a world's source as a package of its own. Nothing goes on `sys.path`: files import each other
relatively (`from .world import world`), and two versions of one world can be loaded side by side.
"""

import importlib
import itertools
import linecache
import re
import sys
import traceback
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

from oldgrowth.engine.adoption import Adopt
from oldgrowth.engine.engine import Engine
from oldgrowth.errors import StateError, WorldError
from oldgrowth.rules.rulebook import Rulebook
from oldgrowth.state.state import State
from oldgrowth.worldfiles.source import MAIN_FILE, Source
from oldgrowth.worldfiles.world import World, gather

_serial = itertools.count(1)


class _Importer(MetaPathFinder, Loader):
    def __init__(self, source: Source) -> None:
        self.source = source
        self.package = f"_oldgrowth_world_{next(_serial)}"
        self.main: ModuleType | None = None
        self._failures: dict[str, BaseException] = {}
        self.prefix = f"<world {source.hash[:8]}>/"

    def module_name(self, file: str) -> str:
        return f"{self.package}/{file}".removesuffix(".py").removesuffix("/__init__").replace("/", ".")

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package, _, inner = name.partition(".")
        if package != self.package:
            return None
        stem = inner.replace(".", "/")
        if f"{stem}.py" in self.source.files:
            return ModuleSpec(name, self, origin=f"{stem}.py")
        if not stem or any(file.startswith(f"{stem}/") for file in self.source.files):
            return ModuleSpec(name, self, origin=f"{stem}/__init__.py".lstrip("/"), is_package=True)
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ is not None and module.__spec__.origin is not None
        file = module.__spec__.origin
        text, path = self.source.files.get(file, ""), self.prefix + file
        # With no modification time the entry is never checked against a disk, so tracebacks keep their lines.
        linecache.cache[path] = (len(text), None, text.splitlines(keepends=True), path)
        if file in self._failures:  # running it again would declare its first half twice
            raise self._failures[file]
        self.main = module if file == MAIN_FILE else self.main
        try:
            exec(compile(text, path, "exec", dont_inherit=True), vars(module))
        except BaseException as error:
            self._failures[file] = error
            raise


def load(source: Source) -> Rulebook:
    rulebook = _gathered(source)
    if rulebook.mistakes:
        raise WorldError(*rulebook.mistakes)
    return rulebook


def check(source: Source) -> Engine:
    """Makes the world in memory. WorldError lists every mistake at once, whether in its rules or in its things."""
    rulebook = _gathered(source)
    engine, mistakes = Engine(State(), rulebook), list(rulebook.mistakes)
    try:
        engine.submit(Adopt(rulebook, {}))
    except WorldError as error:
        mistakes += error.args
    if mistakes:
        raise WorldError(*sorted(mistakes, key=_file_and_line))
    return engine


def _file_and_line(mistake: str) -> tuple[str, int]:
    place = re.match(r"(.*?):(\d+): ", mistake)
    return (place[1], int(place[2])) if place else (mistake, 0)


def _gathered(source: Source) -> Rulebook:
    """A file that fails is a mistake like any other, and the rest are still read."""
    importer, failures = _Importer(source), []
    sys.meta_path.insert(0, importer)
    try:
        for file in sorted(source.code, key=lambda file: (file != MAIN_FILE, file)):
            try:
                if file.count(".") > 1:
                    raise WorldError(f"{file} cannot be imported with a dot in its name; rename it")
                importlib.import_module(importer.module_name(file))
            except (Exception, SystemExit) as error:
                failures.append(_explain(error, importer.prefix))
    finally:
        sys.meta_path.remove(importer)
    world = getattr(importer.main, "world", None)
    if not isinstance(world, World):
        raise WorldError(*failures or [f"{MAIN_FILE} must set world = World(NAME)"])
    rulebook = gather(world, source.data)
    rulebook.mistakes += failures
    return rulebook


def _explain(error: BaseException, prefix: str) -> str:
    if isinstance(error, SyntaxError) and error.filename:
        return f"{error.filename.removeprefix(prefix)}:{error.lineno}: {error.msg}"
    reason = str(error) if isinstance(error, WorldError | StateError) else f"{type(error).__name__}: {error}"
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename.startswith(prefix)]
    return f"{frames[-1].filename.removeprefix(prefix)}:{frames[-1].lineno}: {reason}" if frames else reason
