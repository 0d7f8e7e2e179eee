"""`help`: what to try first, the topics, and each verb. Pages come from `help_page` and from docstrings."""

import inspect
from collections.abc import Iterable, Sequence
from itertools import takewhile

from oldgrowth.engine.act import Act
from oldgrowth.engine.intentions import may_use
from oldgrowth.engine.readings import by_synonyms
from oldgrowth.entities.entity import Entity
from oldgrowth.language.english import near_guess, suggestion
from oldgrowth.language.grammar import Text
from oldgrowth.rules.records import HelpPage, Verb
from oldgrowth.rules.rulebook import Rulebook
from oldgrowth.rules.system import System

system = System("help")
_START, _EVERYTHING = "start", ("commands", "all", "verbs")
_MAX_WORDS_LISTED = 9

system.help_page(
    "session|account|settings",
    "Your character stays in the world when you leave.",
    ["who", "time", "help", "quit", "report", "password", "colour", "token", "sshkey"],
)


@system.verb("help|?", "help|? {topic}", topic=Text(), name="help")
def help_(act: Act, topic: str | None = None) -> None:
    """Say what to try, or explain a topic or a command."""
    verbs = verbs_for(act.actor)
    pages, words = pages_of(act._scope.rulebook, verbs), (topic or "").lower().strip(".!?").split()
    words = words[len(words) > 1 and words[0] in ("on", "with", "about") :]
    if not words or words[0] in ("me", "topics"):
        text = _contents(pages, verbs)
    elif words[0] in _EVERYTHING:
        text = "\n".join(["Commands:", *sorted(_summaries(verbs)), "Type help and a command for more."])
    else:
        text = _about(act, words, pages, verbs)
    act.tell("{text}", text=text)


def verbs_for(player: Entity) -> list[Verb]:
    """Those that they can type."""
    return [verb for verb in player._scope.rulebook.verbs.values() if verb.patterns and may_use(player, verb)]


def pages_of(rulebook: Rulebook, verbs: Sequence[Verb]) -> list[HelpPage]:
    """One for each topic. Verbs that none lists get a page of their own."""
    pages: dict[str, HelpPage] = {}
    for page, _ in rulebook.declared(HelpPage):
        if (old := pages.get(page.names[0])) is not None:
            page = HelpPage(old.names + page.names, page.text or old.text, old.verbs + page.verbs)
        pages[page.names[0]] = page
    listed = {name for page in pages.values() for name in page.verbs}
    for verb in verbs:
        if verb.name not in listed:
            topic = f"{verb.role}s" if verb.role else "other"
            old = pages.get(topic, HelpPage((topic, verb.role or topic), "", ()))
            pages[topic] = HelpPage(old.names, old.text, (*old.verbs, verb.name))
    return sorted(
        pages.values(), key=lambda page: page.names[0] in ("session", "builders", "auditors", "admins")
    )


def verbs_of(page: HelpPage, verbs: Sequence[Verb]) -> list[Verb]:
    by_name = {verb.name: verb for verb in verbs}
    return [by_name[name] for name in dict.fromkeys(page.verbs) if name in by_name]


def _contents(pages: Sequence[HelpPage], verbs: Sequence[Verb]) -> str:
    lines = [page.text for page in pages if page.names[0] == _START]
    lines.append("Type help and a topic or a command for more, or help commands for them all.")
    for page in pages:
        words = list(dict.fromkeys(_opening(verb) for verb in verbs_of(page, verbs)))
        if len(words) > _MAX_WORDS_LISTED and page.names[0] != "other":
            words[_MAX_WORDS_LISTED - 1 :] = ["and more"]
        if page.names[0] != _START and (words or not page.verbs):
            lines.append(f"  {page.names[0]:<10}  {', '.join(words) or page.text.partition('. ')[0]}")
    return "\n".join(lines)


def _opening(verb: Verb) -> str:
    """`newspaper`, `go to` or `climb down`."""
    usages = [pattern.usage for pattern in verb.patterns]
    usage = next((usage for usage in usages if usage.isalpha() and usage.islower()), usages[0])
    return " ".join(takewhile(lambda word: not word.isupper(), usage.split())) or verb.name


def _summaries(verbs: Iterable[Verb]) -> list[str]:
    return [f"  {verb.patterns[0].usage:<25}  {_doc(verb).splitlines()[0]}" for verb in verbs]


def _doc(verb: Verb) -> str:
    return inspect.getdoc(verb.apply) or verb.name


def _about(act: Act, words: Sequence[str], pages: Sequence[HelpPage], verbs: Sequence[Verb]) -> str:
    word = words[0]
    page = next((page for page in reversed(pages) if {word, " ".join(words)} & {*page.names}), None)
    found = [
        v for v in verbs if v.name in (word, f"@{word}") or any(word in p.first_words for p in v.patterns)
    ]
    if page is not None and not (found and word != page.names[0]):
        return "\n".join(filter(None, [page.text, *_summaries(verbs_of(page, verbs))]))
    rulebook = act._scope.rulebook
    readings = by_synonyms(rulebook, " ".join(words)) or by_synonyms(rulebook, f"{word} something")
    found = found or [reading.verb for reading in readings[:1] if reading.verb in verbs]
    if not found:
        known = {first for verb in verbs for pattern in verb.patterns for first in pattern.first_words}
        known.update(*(page.names for page in pages))
        guess = near_guess(word, sorted(known)) or suggestion(word, sorted(known), 0.75)
        return f"There is no such command or topic.{guess or ' Type help for a list.'}"
    if page is not None:
        return "\n".join(
            filter(None, [page.text, *map(_explained, found), f"See also help {page.names[0]}."])
        )
    topics = [page.names[0] for page in pages if page.text and found[0].name in page.verbs]
    return "\n".join([*map(_explained, found), *(f"See also help {topic}." for topic in topics[:1])])


def _explained(verb: Verb) -> str:
    doc, usages = _doc(verb), dict.fromkeys(f"  {pattern.usage}" for pattern in verb.patterns)
    has_own_usage = doc.rpartition("\n")[2].startswith(f"  {verb.name}")
    return doc if has_own_usage else "\n".join([doc, *usages])
