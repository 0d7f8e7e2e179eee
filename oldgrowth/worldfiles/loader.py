"""From a world's source to its rulebook, with every mistake named by file and line."""

import importlib
import re
import traceback

from oldgrowth.engine.adoption import Adopt
from oldgrowth.engine.engine import Engine
from oldgrowth.errors import StateError, WorldError
from oldgrowth.rules.rulebook import Rulebook
from oldgrowth.state.state import State
from oldgrowth.worldfiles.gathering import gather
from oldgrowth.worldfiles.importing import Importer
from oldgrowth.worldfiles.keys import check_assigned_keys, warn_of_lost_names
from oldgrowth.worldfiles.source import MAIN_FILE, Source
from oldgrowth.worldfiles.world import World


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
    check_assigned_keys(rulebook, {file: source.files[file] for file in source.code})
    warn_of_lost_names(engine.scope)
    rulebook.warnings.sort(key=_file_and_line)
    return engine


def _file_and_line(mistake: str) -> tuple[str, int]:
    place = re.match(r"(.*?):(\d+): ", mistake)
    return (place[1], int(place[2])) if place else (mistake, 0)


def _gathered(source: Source) -> Rulebook:
    importer, rulebook = Importer(source), None
    try:
        failures = _run_files(importer)
        world = getattr(importer.main, "world", None)
        if not isinstance(world, World):
            raise WorldError(*failures or [f"{MAIN_FILE} must set world = World(NAME)"])
        rulebook = gather(world, source.data)
    finally:
        importer.withdraw(rulebook)
    rulebook.mistakes += failures
    return rulebook


def _run_files(importer: Importer) -> list[str]:
    """A file that fails is a mistake like any other, and the rest are still read."""
    failures = []
    with importer.installed():
        for file in sorted(importer.source.code, key=lambda file: (file != MAIN_FILE, file)):
            try:
                if file.count(".") > 1:
                    raise WorldError(f"{file} cannot be imported with a dot in its name; rename it")
                importlib.import_module(importer.module_name(file))
            except (Exception, SystemExit) as error:
                failures.append(_explain(error, importer.prefix))
    return failures


def _explain(error: BaseException, prefix: str) -> str:
    if isinstance(error, SyntaxError) and error.filename:
        return f"{error.filename.removeprefix(prefix)}:{error.lineno}: {error.msg}"
    reason = str(error) if isinstance(error, WorldError | StateError) else f"{type(error).__name__}: {error}"
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename.startswith(prefix)]
    return f"{frames[-1].filename.removeprefix(prefix)}:{frames[-1].lineno}: {reason}" if frames else reason
