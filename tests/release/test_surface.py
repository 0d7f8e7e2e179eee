"""The public surface, pinned. A line of surface.txt may be added to, or gain optional arguments, and nothing else.

With UPDATE_SURFACE=1, new lines are added to the file.
"""

import importlib
import inspect
import os
import pkgutil
import re
from pathlib import Path

import oldgrowth
import oldgrowth.systems
from oldgrowth import Trait
from oldgrowth.testing import Simulation
from service.cli import build_commands
from service.web.app import make_app

PINNED = Path(__file__).with_name("surface.txt")
MANUAL = "".join(page.read_text() for page in (Path(__file__).parents[2] / "docs").glob("*.md"))
DOCUMENTED = set(re.findall(r"\b[a-z]\w*", " ".join(re.findall(r"`[^`\n]+`", MANUAL))))
MADE_BY_THE_ENGINE = ("Act", "Entity", "Path", "Mind", "Work")
SYSTEMS = [f"oldgrowth.systems.{module.name}" for module in pkgutil.iter_modules(oldgrowth.systems.__path__)]


def arguments(function):
    try:
        signature = inspect.signature(function)
    except ValueError:  # compiled
        return "(...)"
    plain = [
        each.replace(annotation=each.empty, default=each.empty if each.default is each.empty else ...)
        for name, each in signature.parameters.items()
        if name != "self"
    ]
    return str(inspect.Signature(plain)).replace("Ellipsis", "...")


def members(cls, public):
    """Those that the docs name, and that it does not have from a public base."""
    inherited = {
        name
        for base in cls.__mro__[1:]
        if base in public or base.__module__ == "builtins"
        for name in dir(base)
    }
    return sorted(
        name
        for name in set(dir(cls)) - inherited
        if name in DOCUMENTED - {"name"} or (name == "name" and not issubclass(cls, Trait))
    )


def python_api():
    modules = map(importlib.import_module, ["oldgrowth", "oldgrowth.stock", "oldgrowth.testing", *SYSTEMS])
    named = {
        f"{module.__name__}.{name}": getattr(module, name) for module in modules for name in module.__all__
    }
    classes = {value for value in named.values() if inspect.isclass(value)}
    for name, value in named.items():
        if not inspect.isclass(value):
            yield name + (arguments(value) if callable(value) else "")
            continue
        is_made = issubclass(value, Trait | Exception) or value.__name__ in MADE_BY_THE_ENGINE
        yield name + ("" if is_made else arguments(value))
        for member in members(value, classes):
            found = getattr(value, member)
            yield f"{name}.{member}" + (arguments(found) if inspect.isroutine(found) else "")


def command_line():
    root = build_commands()
    common = set(root._common._option_string_actions)
    yield from (f"option {option}" for option in common)
    for name, parser in root._subcommands.choices.items():
        yield f"command {name}"
        for option in parser._option_string_actions.keys() - common - {"-h", "--help"}:
            yield f"command {name} {option}"


def routes():
    for path, methods in make_app(None).openapi()["paths"].items():
        for method, operation in methods.items():
            yield f"route {method.upper()} {path}"
            for parameter in operation.get("parameters", ()):
                yield f"route {method.upper()} {path} {parameter['name']}"


def stored_names():
    """What histories and world files refer to by name."""
    rulebook = Simulation("sandbox")._engine.scope.rulebook
    for sort, names in (
        ("kind", rulebook.kinds),
        ("trait", rulebook.traits),
        ("timer", rulebook.timers),
        ("verb", rulebook.verbs),
    ):
        yield from (f"{sort} {name}" for name in names)


def test_the_public_surface_is_as_it_was_pinned():
    surface = {*python_api(), *command_line(), *routes(), *stored_names()}
    pinned = set(PINNED.read_text().splitlines())
    assert sorted(pinned - surface) == [], "a release had these, so they must stay"
    if os.environ.get("UPDATE_SURFACE"):
        PINNED.write_text("".join(f"{line}\n" for line in sorted(surface)))
    else:
        assert sorted(surface - pinned) == [], "these would be kept for ever; if that is meant, pin them"
