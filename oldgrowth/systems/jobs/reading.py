"""Reading `jobs/*.xml`. Every mistake is reported, each with its file and line."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple, TypeVar
from zlib import crc32

from oldgrowth import System, hours
from oldgrowth.language.english import suggestion
from oldgrowth.limits import MAX_JOB_ELEMENTS, MAX_JOBS
from oldgrowth.rules.records import Contribution, Handler, Reader, Watcher
from oldgrowth.rules.rulebook import Rulebook
from oldgrowth.rules.system import declare
from oldgrowth.systems.jobs import reporting
from oldgrowth.systems.jobs.attributes import TYPES, Setting, nearest, types_of
from oldgrowth.systems.jobs.catalogue import Job, folded
from oldgrowth.systems.jobs.choosing import ANY_JOB
from oldgrowth.systems.jobs.citizens import Citizen, take_fright
from oldgrowth.systems.jobs.elements import JOBS, Element, Requirement, Resource, Step, Term
from oldgrowth.systems.jobs.markup import Mistake, Node, parse
from oldgrowth.systems.jobs.reporting import Deed, Event, Reporter
from oldgrowth.systems.jobs.requirements import RequiresAlarm
from oldgrowth.systems.jobs.terms import DistanceBetween

system = System("job files")
E = TypeVar("E", bound=Element)
_SECTIONS = {"utility": Term, "fsm": Step}
_EVENT_PARTS = (reporting.Newspaper, reporting.Poem, reporting.Art, reporting.Element)


class DefaultDeeds(NamedTuple):
    """A contribution: XML whose deeds count for each verb that the world's own files do not mention."""

    xml: str


def report_by_default(system: System, xml: str) -> None:
    declare(system, Contribution(JOBS, DefaultDeeds(xml)))


class _Heading(Element):
    name: str
    display_name: str = ""
    mandatory_eval: bool = False
    personal: bool = False
    posted: bool = False
    cooldown_hours: float = 0

    def check(self) -> None:
        if self.personal and self.posted:
            raise ValueError("a personal job is never on the blackboard; take out personal or posted")
        if self.cooldown_hours < 0:
            raise ValueError("cooldown_hours cannot be negative")
        if self.name == ANY_JOB or self.name.startswith("("):
            raise ValueError("a job's name may not be *, or start with a bracket")


class _Reading:
    def __init__(self, rulebook: Rulebook) -> None:
        self.rulebook = rulebook
        self.jobs: dict[str, Job] = {}
        self.deeds: dict[str, dict[str, Event]] = {}
        self._places: dict[object, str] = {}  # where each job and deed is
        self._classes: dict[str, type[Element]] = {}

    def learn(self, cls: object, where: str) -> None:
        if not (isinstance(cls, type) and issubclass(cls, Requirement | Term | Step)):
            problem = f"{cls!r} is not a subclass of Requirement, Term or Step"
        elif self._classes.setdefault(cls.element_name, cls) is not cls:
            problem = f"two elements are named <{cls.element_name}>; rename one"
        elif odd := [key for key, hint in types_of(cls).items() if hint not in TYPES]:
            problem = f"the attribute {odd[0]!r} must be a str, int, float, bool or Tag"
        elif issubclass(cls, Term) and cls.value is Term.value and cls is not DistanceBetween:
            problem = f"<{cls.element_name}> needs a method value(self, mind, thing)"
        elif issubclass(cls, Step) and cls.advance is Step.advance:
            problem = f"<{cls.element_name}> needs a method advance(self, work)"
        else:
            return
        self.rulebook.mistakes.append(f"{where}: {problem}")

    def read(self, file: str, data: bytes) -> None:
        outer = Setting(self.rulebook, file)
        try:
            nodes = list(self._outermost(outer, parse(data)))
        except Mistake as mistake:
            return outer.complain(mistake.line, str(mistake))
        for node in nodes:
            (self._job if node.name == "job" else self._deed)(Setting(self.rulebook, file), node)

    def _outermost(self, setting: Setting, root: Node) -> Iterator[Node]:
        for node in self._children(setting, root, ["job", "jobs", "deed"], "a job file"):
            if node.name == "jobs":
                setting.make(Element, node)
                yield from self._children(setting, node, ["job", "deed"])
            else:
                yield node

    def _children(self, setting: Setting, node: Node, allowed: list[str], inside: str = "") -> Iterator[Node]:
        inside = inside or f"<{node.name}>"
        if node.text_line:
            setting.complain(node.text_line, f"{inside} holds loose text; make it a <!-- comment -->")
        for child in node.children:
            if child.name in allowed:
                yield child
            else:
                hint = self._home_of(child.name) or nearest(child.name, allowed)
                setting.complain(child.line, f"{inside} has no element <{child.name}>.{hint}")

    def _home_of(self, name: str) -> str:
        cls = self._classes.get(name, Element)
        homes = [home for home, base in {"job": Requirement, **_SECTIONS}.items() if issubclass(cls, base)]
        return f" It belongs directly in <{homes[0]}>." if homes else ""

    def _of_sort(self, base: type[E]) -> dict[str, type[E]]:
        return {name: cls for name, cls in self._classes.items() if issubclass(cls, base)}

    def _leaves(self, setting: Setting, nodes: list[Node], classes: Mapping[str, type[E]]) -> list[E]:
        made = []
        for node in nodes:
            made.append(setting.make(classes[node.name], node))
            list(self._children(setting, node, []))
        return [each for each in made if each is not None]

    def _section(self, setting: Setting, node: Node | None, base: type[E]) -> list[E]:
        if node is None:
            return []
        setting.make(Element, node)
        classes = self._of_sort(base)
        return self._leaves(setting, list(self._children(setting, node, list(classes))), classes)

    def _event(self, setting: Setting, node: Node | None) -> Event | None:
        if node is None:
            return None
        event, classes = setting.make(Event, node), {cls.element_name: cls for cls in _EVENT_PARTS}
        parts = self._leaves(setting, list(self._children(setting, node, list(classes))), classes)
        return event and event.holding(parts)

    def _is_first(self, setting: Setting, node: Node, key: object, what: str) -> bool:
        if key in self._places:
            setting.complain(
                node.line, f"{what} is already declared at {self._places[key]}; rename or remove one"
            )
        return self._places.setdefault(key, place := f"{setting.file}:{node.line}") is place

    def _job(self, setting: Setting, node: Node) -> None:
        if len(node.children) + sum(len(child.children) for child in node.children) > MAX_JOB_ELEMENTS:
            return setting.complain(node.line, f"a job may have {MAX_JOB_ELEMENTS} elements at most")
        heading, classes = setting.make(_Heading, node), self._of_sort(Requirement)
        children = list(self._children(setting, node, [*classes, *_SECTIONS, "event"]))
        required = [child for child in children if child.name in classes]
        requirements = self._leaves(setting, required, classes)
        for child in node.children:  # a mistyped requirement is one mistake, not one for each use of its tag
            setting.tags += [child.attributes["tag"].strip()] if "tag" in child.attributes else []
        setting.tags = list(dict.fromkeys(setting.tags))
        utility, fsm, event = (_only(setting, children, name) for name in ("utility", "fsm", "event"))
        terms, steps = self._section(setting, utility, Term), self._section(setting, fsm, Step)
        block = self._event(setting, event)
        if fsm is None or not fsm.children:
            if len(children) == len(node.children):
                setting.complain((fsm or node).line, "a job needs an <fsm> with at least one step")
            return
        if heading is None or not self._is_first(
            setting, node, folded(heading.name), f"the job {heading.name!r}"
        ):
            return
        if len(self.jobs) == MAX_JOBS:
            return setting.complain(node.line, f"a world may have {MAX_JOBS} jobs at most")
        resources = [each for each in requirements if isinstance(each, Resource)]
        for index, resource in enumerate(resources):
            vars(resource)["tag"] = resource.tag or f"#{index + 1}"
        self.jobs[heading.name] = Job(
            name=heading.name,
            display_name=heading.display_name or heading.name,
            is_mandatory=heading.mandatory_eval,
            is_personal=heading.personal,
            needs_posting=heading.posted,
            cooldown_ticks=round(heading.cooldown_hours * hours(1)),
            conditions=tuple(each for each in requirements if type(each).unmet is not Requirement.unmet),
            resources=tuple(resources),
            terms=tuple(terms),
            steps=tuple(steps),
            event=block,
            quoted=frozenset(setting.quoted),
            alarms=frozenset(each.cause for each in requirements if isinstance(each, RequiresAlarm)),
            shape=crc32(ascii([child.outline() for child in (*required, fsm)]).encode()) % 100_000,
        )

    def _deed(self, setting: Setting, node: Node) -> None:
        name, verbs = node.attributes.get("verb", "").strip(), self.rulebook.verbs
        if name and name not in verbs:
            return setting.complain(node.line, f"there is no verb {name!r}.{suggestion(name, verbs, 0)}")
        setting.tags = [tag for tag, slot in verbs[name].slots.items() if not slot.is_writing] if name else []
        deed, children = setting.make(Deed, node), list(self._children(setting, node, ["event"]))
        event = self._event(setting, _only(setting, children, "event"))
        if not node.children:
            setting.complain(node.line, "a deed needs an <event>")
        elif deed and event and self._is_first(setting, node, (name, deed.destroys), f"the deed {name!r}"):
            self.deeds.setdefault(name, {})[deed.destroys] = event


def _only(setting: Setting, nodes: list[Node], name: str) -> Node | None:
    found = [node for node in nodes if node.name == name]
    for extra in found[1:]:
        setting.complain(extra.line, f"there is already a <{name}>, on line {found[0].line}; merge them")
    return found[0] if found else None


def read_jobs(rulebook: Rulebook) -> dict[str, Job]:
    own, defaults = _Reading(rulebook), _Reading(rulebook)
    for value, where in rulebook.contributions(JOBS):
        if isinstance(value, DefaultDeeds):
            defaults.read(where, value.xml.encode())
        else:
            own.learn(value, where)
    for file, data in rulebook.files.items():
        if file.startswith("jobs/"):
            own.read(file, data)
    for verb, deeds in (defaults.deeds | own.deeds).items():
        rulebook.add(Watcher(verb, Reporter(deeds)))
    for cause in sorted({cause for job in own.jobs.values() for cause in job.alarms}):
        if cause in rulebook.verbs or cause in rulebook.timers:
            rulebook.add(Handler(cause, Citizen, take_fright))
    return own.jobs


declare(system, Reader(JOBS, read_jobs))
