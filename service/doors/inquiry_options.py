"""The filters of `@audit` and `@undo`, as a moderator types them: `--since 2h ago`, or `since=2h`."""

import re
from typing import Any

from oldgrowth.language.english import listed, suggestion
from service.errors import BadInput

_FLAGS = ("speech", "changed", "refused", "everyone", "apply")
_REPEATED = ("actor", "not-actor", "entity", "verb", "not-verb", "near", "since", "until", "text")
_NUMBERED = ("event", "operation", "radius")
_SINGLE = ("count-by", "key")
_ALL = (*_FLAGS, *_REPEATED, *_NUMBERED, *_SINGLE)
FILTERS = (*_REPEATED, "operation", "radius", "speech", "changed", "everyone")
_tokens = re.compile(
    r"""(?:^|\s)(?:--([\w-]+)=?|([a-z-]+)=)|"([^"]*)"|(?<!\S)'([^']*)'(?!\S)|(\S+)"""
).findall


def read_options(text: str, verb: str, allowed: tuple[str, ...]) -> dict[str, Any]:
    """A value runs up to the next option, so it needs no quotes."""
    given: list[tuple[str, list[str]]] = []
    for dashed, keyed, *words in _tokens(text):
        if not (option := (dashed or keyed).lower()):
            if not given:
                raise BadInput(f"an option is written --name VALUE; type help {verb}")
            given[-1][1].append("".join(words))
        elif option in allowed:
            given.append((option, []))
        else:
            hint = "" if option in _ALL else suggestion(f"--{option}", [f"--{each}" for each in allowed])
            others = f" It has {listed([f'--{each}' for each in allowed])}." if allowed else ""
            raise BadInput(f"{verb} has no option --{option}.{hint or others}")
    options: dict[str, Any] = {}
    for option, words in given:
        key, value = option.replace("-", "_"), " ".join(words)
        if bool(value) == (option in _FLAGS):
            raise BadInput(
                f"--{option} takes no value; name what you mean first"
                if value
                else f"--{option} needs a value"
            )
        if option in _FLAGS:
            options[key] = True
        elif option not in _SINGLE:
            options.setdefault(key, []).append(whole_number(option, value) if option in _NUMBERED else value)
        elif options.setdefault(key, value) != value:
            raise BadInput(f"--{option} was given twice, but it takes one value")
    return options


def whole_number(option: str, text: str) -> int:
    if not re.fullmatch(r"#?[0-9]{1,9}" if option == "radius" else r"#?0*[1-9][0-9]{0,17}", text):
        raise BadInput(f"--{option} takes a whole number, not {text!r}")
    return int(text.lstrip("#"))
