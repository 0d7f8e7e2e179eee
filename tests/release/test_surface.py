"""The public surface, pinned. surface.txt may gain lines, and a call may gain optional arguments; nothing else.

With UPDATE_SURFACE=1, what has been gained is written to the file.
"""

import importlib
import inspect
import os
import pkgutil
from pathlib import Path

import pytest

import oldgrowth
import oldgrowth.systems
from oldgrowth import System, toolkit
from oldgrowth.rules.editions import LATEST
from oldgrowth.systems.carpentry import Plan
from oldgrowth.systems.jobs import Step, Term, element, reading, reporting
from oldgrowth.systems.jobs.attributes import types_of
from oldgrowth.systems.jobs.elements import JOBS
from service.cli import accounts, build_commands
from service.doors.web.app import make_app
from tests.oldgrowth.systems.jobs.village import ANN, Village, job
from tests.release.editions import rulebook_of

PINNED = Path(__file__).with_name("surface.txt")
SYSTEMS = [f"oldgrowth.systems.{module.name}" for module in pkgutil.iter_modules(oldgrowth.systems.__path__)]

# All that is promised of each class, apart from what it has from a base. `()` is its constructor, and
# `(a,b)` only those arguments of it. The keys of traits are pinned as stored names.
MEMBERS = {
    "Act": """actor verb roles tick random find search all arrival spawn scatter paint destroy become move
        add_trait remove_trait check inflict after cancel intend would supposing tell notify involve saw show_rows players playing ask keep happen
        broadcast was_typed""",
    "Annotation": "() barrier blocks reason is_distance damping_db veil vantage disguise alter temper",
    "Concept": "()",
    "Entity": "name kind position holder contents place exists get find describe",
    "Harm": "() nature amount returned",
    "Idea": "number label has links",
    "Link": "() source target relation distance_m",
    "Move": "thing source destination",
    "Notification": "() verb sight sound roles",
    "Number": "()",
    "OneOf": "()",
    "Detail": "()",
    "PastEvent": "changes undoes",
    "Rows": "get put add delete",
    "WorldView": "all find tick",
    "Path": "start target seen links distance_m senses of",
    "Position": "() holder point spot",
    "Refusal": "()",
    "NotMeant": "()",
    "Plan": "kind zone start wind planks point state",
    "Slot": "",
    "Standpoint": "()",
    "Retriever": "(senses,range_m) senses range_m outward",
    "Sound": "() text decibels speech",
    "System": "() use reserve trait kind amend verb offer on timer every decides invariant projection when happening"
    " refrain synonym hint rewording help_page invariant_of",
    "Text": "()",
    "Trait": """active_while names_things links_contents may_disguise gained lost settle arrived check describe admit
        consider withstand suffer links links_from annotate annotate_wearer""",
    "World": "() zone ground tiles room thing things scatter paint place arrival once rename_key drop_key rename_kind rename_thing as_built",
    "Result": "outcome text heard seen",
    "Simulation": "() do wait find all tick digest supposing reload connect disconnect breach rows",
    "Requirement": "check unmet",
    "Resource": "is_claimed could_be fits",
    "Term": "check value",
    "Step": "check advance",
    "Mind": "citizen tick need strength distance_m",
    "Work": "citizen act phase thing things walk do type filled",
    "Arguments": "word phrase direction take words pairs end misuse",
    "Dice": "() below between choice",
    "Landmark": "label position",
    "Story": """position tick topic importance lasts headline subline letter poem art elements standing
        is_remembered""",
    "View": "() place position",
    # These have no public name, and are met only as what a call returns.
    "act.random": "below between choice",
    "system.verb()": "validate",
}

# A member that is set on the instance can only be found on one.
spy, SPECIMENS = System("spy"), {}


@element(spy)
class SpyOnMind(Term):
    def value(self, mind, thing):
        SPECIMENS["Mind"] = mind
        return 1


@element(spy)
class SpyOnWork(Step):
    def advance(self, work):
        SPECIMENS.update({"Work": work, "Act": work.act, "act.random": work.act.random})


def take_specimens(folder):
    xml = job("Spy", terms="<spy_on_mind/>", steps="<spy_on_work/>")
    village = Village(folder, xml, ANN, rules=f"from {__name__} import spy\nworld.use(spy)")
    SPECIMENS["Result"] = village.wait(1)
    SPECIMENS["Annotation"] = oldgrowth.Annotation(None)
    SPECIMENS["Landmark"] = toolkit.Landmark("mill", None)
    SPECIMENS["Plan"] = Plan("hut", None, None, None, 1)
    SPECIMENS["View"] = toolkit.View(None, None)
    SPECIMENS["system.verb()"] = System("any").verb()(take_specimens)


def arguments(function, only=""):
    try:
        signature = inspect.signature(function)
    except ValueError:  # compiled
        return "(*args, **kwargs)"
    plain = [
        each.replace(annotation=each.empty, default=each.empty if each.default is each.empty else ...)
        for name, each in signature.parameters.items()
        if name != "self" and (not only or name in only.split(","))
    ]
    return str(inspect.Signature(plain)).replace("Ellipsis", "...")


def members(prefix, name, cls=None):
    for member in MEMBERS.get(name, "").split():
        if member.startswith("("):
            yield prefix + arguments(cls, only=member[1:-1])
        else:
            found = getattr(cls if hasattr(cls, member) else SPECIMENS[name], member)
            yield f"{prefix}.{member}" + (arguments(found) if inspect.isroutine(found) else "")


def python_api():
    unmet = set(MEMBERS)
    for module in map(
        importlib.import_module,
        ["oldgrowth", "oldgrowth.stock", "oldgrowth.testing", "oldgrowth.toolkit", *SYSTEMS],
    ):
        for name in module.__all__:
            value, full = getattr(module, name), f"{module.__name__}.{name}"
            yield full + (arguments(value) if inspect.isroutine(value) else "")
            if inspect.isclass(value):
                unmet.discard(name)
                yield from members(full, name, value)
    for name in unmet:
        yield from members(name.replace("()", ""), name)


def command_line():
    root = build_commands()
    common = set(root._common._option_string_actions)
    yield from (f"option {option}" for option in common)
    for name, parser in root._subcommands.choices.items():
        yield f"command {name}"
        for option in parser._option_string_actions.keys() - common - {"-h", "--help"}:
            yield f"command {name} {option}"
    for action, (usage, _) in accounts._ACTIONS.items():
        yield f"command account {action} {usage}".strip()


def keys_of(schema, named, within=()):
    """The dotted path of each key in a JSON schema."""
    if (reference := schema.get("$ref")) and reference not in within:
        yield from keys_of(named[reference.rpartition("/")[2]], named, (*within, reference))
    for inner in [*schema.get("anyOf", ()), *([schema["items"]] if "items" in schema else ())]:
        yield from keys_of(inner, named, within)
    for key, inner in schema.get("properties", {}).items():
        yield key
        yield from (f"{key}.{deeper}" for deeper in keys_of(inner, named, within))


def routes():
    document = make_app(None).openapi()
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            yield (route := f"route {method.upper()} {path}")
            yield from (f"{route} {parameter['name']}" for parameter in operation.get("parameters", ()))
            bodies = {"<-": operation.get("requestBody", {}), "->": operation["responses"].get("200", {})}
            for arrow, body in bodies.items():
                schema = body.get("content", {}).get("application/json", {}).get("schema", {})
                yield from (
                    f"{route} {arrow} {key}" for key in keys_of(schema, document["components"]["schemas"])
                )


def stored_names(rulebook):
    """What histories and world files refer to by name."""
    yield from (f"kind {name}" for name in rulebook.kinds)
    yield from (f"timer {name}" for name in rulebook.timers)
    for name, trait in rulebook.traits.items():
        yield from (f"trait {name} {key}".strip() for key in ("", *trait.defaults))
    for name, verb in rulebook.verbs.items():
        yield from (f"verb {name} {slot}".strip() for slot in ("", *verb.slots))


def job_files(rulebook):
    classes = [cls for cls, _ in rulebook.contributions(JOBS) if inspect.isclass(cls)]
    classes += [*reading._EVENT_PARTS, reporting.Event, reporting.Deed]
    for name, cls in [("job", reading._Heading), *((cls.element_name, cls) for cls in classes)]:
        yield from (f"xml {name} {key.removesuffix('_')}".strip() for key in ("", *types_of(cls)))


def extends(now, then):
    """Whether every call that fitted the line `then` fits the line `now`, and means the same."""
    if "(" not in now or "(" not in then or now.partition("(")[0] != then.partition("(")[0]:
        return False
    new, old = (inspect.signature(eval(f"lambda {line.partition('(')[2][:-1]}: 0")) for line in (now, then))
    places = [list(signature.parameters) for signature in (new, old)]
    for name, was in old.parameters.items():
        each = new.parameters.get(name)
        if each is None or each.kind != was.kind or (each.default is each.empty and was.default is ...):
            return False
        if was.kind <= was.VAR_POSITIONAL and places[0].index(name) != places[1].index(name):
            return False
    gained = [each for name, each in new.parameters.items() if name not in old.parameters]
    return all(each.default is ... or each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in gained)


@pytest.mark.parametrize(
    ("now", "is_allowed"),
    [
        ("f(a, b=..., c=..., *, k=...)", True),
        ("f(a, b=..., *, j=..., k=..., **more)", True),
        ("f(a, c=..., b=..., *, k=...)", False),
        ("f(a, b=..., *, k=..., j)", False),
        ("f(a, b, *, k=...)", False),
        ("f(a, b=...)", False),
        ("g(a, b=..., *, k=...)", False),
    ],
)
def test_a_call_may_only_gain_optional_arguments(now, is_allowed):
    assert extends(now, "f(a, b=..., *, k=...)") == is_allowed


def test_the_public_surface_is_as_it_was_pinned(tmp_path):
    take_specimens(tmp_path)
    rulebook = rulebook_of(LATEST)
    surface = {*python_api(), *command_line(), *routes(), *stored_names(rulebook), *job_files(rulebook)}
    pinned = set(PINNED.read_text().splitlines())
    gained = surface - pinned
    lost = [then for then in pinned - surface if not any(extends(now, then) for now in gained)]
    assert sorted(lost) == [], "a release had these, so they must stay"
    if os.environ.get("UPDATE_SURFACE"):
        PINNED.write_text("".join(f"{line}\n" for line in sorted(surface)))
    else:
        assert sorted(gained) == [], "these would be kept for ever; if that is meant, pin them"


def test_the_manual_lists_each_stock_verb_with_its_slots_and_each_timer():
    manual = (Path(__file__).parents[2] / "docs" / "worlds.md").read_text()
    rulebook = rulebook_of(LATEST)
    verbs = [
        " ".join([name, *(slot if slot in verb.needs() else f"[{slot}]" for slot in verb.slots)])
        for name, verb in rulebook.verbs.items()
        if not verb.role
    ]
    assert [each for each in [*verbs, *rulebook.timers] if f"`{each}`" not in manual] == []
