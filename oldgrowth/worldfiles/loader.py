"""Runs a world's source as a package of its own. Nothing goes on `sys.path`: files import each other
relatively (`from .world import world`), and two versions of one world can be loaded side by side.
"""

import importlib
import itertools
import linecache
import sys
import traceback
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

from oldgrowth.engine.rulebook import Rulebook
from oldgrowth.errors import StateError, WorldError
from oldgrowth.worldfiles.source import MAIN_FILE, Source
from oldgrowth.worldfiles.world import World, rulebook_of

_serial = itertools.count(1)


class _Importer(MetaPathFinder, Loader):
    def __init__(self, source: Source) -> None:
        self.source = source
        self.package = f"_oldgrowth_world_{next(_serial)}"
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
        exec(compile(text, path, "exec", dont_inherit=True), vars(module))


def load(source: Source) -> Rulebook:
    importer = _Importer(source)
    sys.meta_path.insert(0, importer)
    try:
        world = getattr(importlib.import_module(importer.module_name(MAIN_FILE)), "world", None)
        if not isinstance(world, World):
            raise WorldError(f"{MAIN_FILE} must set world = World(NAME)")
        for file in sorted(source.files):
            if file.count(".") > 1:
                raise WorldError(f"{file} cannot be imported with a dot in its name; rename it")
            importlib.import_module(importer.module_name(file))
        return rulebook_of(world)
    except (Exception, SystemExit) as error:
        raise WorldError(_explain(error, importer.prefix)) from None
    finally:
        sys.meta_path.remove(importer)


def _explain(error: BaseException, prefix: str) -> str:
    if isinstance(error, SyntaxError) and error.filename:
        return f"{error.filename.removeprefix(prefix)}:{error.lineno}: {error.msg}"
    reason = str(error) if isinstance(error, WorldError | StateError) else f"{type(error).__name__}: {error}"
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename.startswith(prefix)]
    return f"{frames[-1].filename.removeprefix(prefix)}:{frames[-1].lineno}: {reason}" if frames else reason
