"""From a typed line to an intention."""

from oldgrowth.engine.act import Act
from oldgrowth.engine.events import COMMAND
from oldgrowth.engine.intentions import Intention, may_use, perform
from oldgrowth.engine.rulebook import Rulebook
from oldgrowth.errors import Refusal
from oldgrowth.language.english import listed, suggestion
from oldgrowth.language.plain import plain_line
from oldgrowth.limits import MAX_LINE_CHARS

TOO_LONG = f"That line is too long; the limit is {MAX_LINE_CHARS:,} characters."


class NotUnderstood(Exception):
    """A line that fits no verb. It may be a password, so it is neither stored nor repeated."""


def parse_command(rulebook: Rulebook, actor: int, line: str) -> Intention:
    if len(line) > MAX_LINE_CHARS:
        raise NotUnderstood(TOO_LONG)
    line = plain_line(line).strip()
    if not line:
        raise NotUnderstood("")
    word = line.split(maxsplit=1)[0].lower()
    candidates = rulebook.grammar.get(word)
    if candidates is None:
        known = [
            known for known in rulebook.grammar if len(known) > 2 and (known[0] == "@") == (word[0] == "@")
        ]
        raise NotUnderstood(
            f"I don't know that command.{suggestion(word, known) or ' Type help for a list.'}"
        )
    readings = [(verb, match) for pattern, verb in candidates if (match := pattern.match(line))]
    if not readings:
        usages = dict.fromkeys(f"'{pattern.usage}'" for pattern, _ in reversed(candidates))
        raise NotUnderstood(f"Try {listed(list(usages), 'or')}.")

    def run(act: Act) -> None:
        """Takes the first reading whose slots can be filled, or else gives the first one's refusal."""
        first: Refusal | None = None
        for verb, match in readings:
            try:
                if not may_use(act.actor, verb):
                    raise Refusal("Only a {role} can do that.", role=verb.role)
                slots, typed = verb.slots, match.groupdict()
                args = {name: slots[name].resolve(act.actor, typed[name], verb.name) for name in typed}
            except Refusal as refusal:
                first = first or refusal
            else:
                return perform(act, verb, args)
        assert first is not None
        raise first

    return Intention(COMMAND, actor, readings[0][0].name, run, line=line)
