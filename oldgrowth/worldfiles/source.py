"""A world's source: its files as one value, known by its hash, so that history can keep it."""

import hashlib
import platform
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib import metadata, resources
from pathlib import Path

import orjson

from oldgrowth.errors import WorldError
from oldgrowth.language.english import listed, suggestion
from oldgrowth.text import decode

MAIN_FILE = "world.py"
MAX_SOURCE_BYTES = 32 << 20
_CODING = re.compile(rb"(?:.*\n)??[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)")  # as PEP 263 has it
# The folders of a world that hold data, and the endings of the files that count there.
_DATA = {
    "jobs": (".xml",),
    "maps": (".tmx", ".tsx", ".tx"),
    "tilesets": (".tsx",),
    "templates": (".tx",),
    "pictures": (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp"),
}
_RELEASED = {
    "575406aee98eca526e77c18413ed34ad66f54e5c5817f23838103a1858da2d4c",  # release 1: manor
    "6c114e7bae0aa67d4dae065cc8919489fc214243edcfa5abd9f47c429da1db0d",  # sandbox
    "fa418bdcaef474122bac657300885fb02043f244cde0a7268371e7cb440a556e",  # woodland
}


@dataclass(frozen=True)
class Source:
    """Python files are text. A data file keeps its bytes, one to a character, since it may name its own encoding."""

    files: Mapping[str, str]

    @property
    def code(self) -> list[str]:
        return [name for name in self.files if name.endswith(".py")]

    @property
    def data(self) -> dict[str, bytes]:
        return {
            name: self.files[name].encode("latin-1")
            for name in sorted(self.files)
            if not name.endswith(".py")
        }

    def to_bytes(self) -> bytes:
        return orjson.dumps(self.files, option=orjson.OPT_SORT_KEYS)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Source":
        return cls(orjson.loads(data))

    @property
    def hash(self) -> str:
        return hashlib.sha256(self.to_bytes()).hexdigest()

    def fingerprint(self) -> dict[str, str]:
        """All that a re-run depends on."""
        return {"source": self.hash, **engine_fingerprint()}


@cache
def engine_fingerprint() -> dict[str, str]:
    # The version alone would miss a change to the stock rules between two releases.
    package, code = Path(__file__).parent.parent, hashlib.sha256()
    for path in sorted([*package.rglob("*.py"), *package.rglob("*.pyx"), *package.rglob("*.pxd")]):
        code.update(path.read_bytes())
    return {
        "package": f"{metadata.version('oldgrowth')}+{code.hexdigest()[:12]}",
        "python": f"{sys.implementation.name} {platform.python_version()}",
        "platform": f"{sys.platform} {platform.machine()}",
    }


def bundled_worlds() -> dict[str, Path]:
    root = Path(str(resources.files("worlds")))
    return {path.parent.name: path.parent for path in sorted(root.glob(f"*/{MAIN_FILE}"))}


def bundled_hashes() -> set[str]:
    """The sources that we wrote: the bundled worlds as they are now, and as each release had them."""
    return {read_source(name).hash for name in bundled_worlds()} | _RELEASED


def read_source(world: str | Path) -> Source:
    """Reads a bundled world, or a folder. A bundled name wins; write `./woodland` for a folder of that name."""
    bundled = bundled_worlds()
    folder = bundled[world] if isinstance(world, str) and world in bundled else Path(world)
    if not folder.is_dir():
        raise WorldError(
            f"there is no world {str(world)!r}; name a folder, or {listed(list(bundled), 'or')}."
            + suggestion(str(world), bundled)
        )
    if not (folder / MAIN_FILE).is_file():
        raise WorldError(f"{folder} is not a world; it needs a {MAIN_FILE} that sets world = World(NAME)")
    files, size = {}, 0
    for path in [*_rule_files(folder), *_data_files(folder)]:
        name = path.relative_to(folder).as_posix()
        try:
            data = path.read_bytes()
            files[name] = _python_text(data) if name.endswith(".py") else data.decode("latin-1")
        except OSError as error:
            raise WorldError(f"{name} cannot be read: {error.strerror}") from None
        except UnicodeError:
            raise WorldError(f"{name} is not UTF-8 text; save it as UTF-8") from None
        if name.endswith(".py") and "\0" in files[name]:  # Python's own complaint names no file
            line = files[name].partition("\0")[0].count("\n") + 1
            raise WorldError(
                f"{name}:{line}: there is a NUL character; remove it, and save the file as UTF-8"
            )
        size += len(files[name])
        if size > MAX_SOURCE_BYTES:
            raise WorldError(f"{folder} holds more than {MAX_SOURCE_BYTES >> 20} MB of rules")
    return Source(files)


def _python_text(data: bytes) -> str:
    declared = _CODING.match(data)
    return re.sub(r"\r\n?", "\n", decode(data, declared[1].decode() if declared else None, strict=True))


def _rule_files(folder: Path) -> list[Path]:
    """Every Python file but tests, hidden files and virtual environments."""
    found = []
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "test_")) or path.name in ("tests", "conftest.py", "__pycache__"):
            continue
        if path.is_dir() and not path.is_symlink() and not (path / "pyvenv.cfg").exists():
            found += _rule_files(path)
        elif path.suffix == ".py":
            found.append(path)
    return found


def _data_files(folder: Path) -> list[Path]:
    return [
        path
        for name, endings in _DATA.items()
        for path in sorted((folder / name).rglob("*"))
        if path.suffix.lower() in endings and not path.name.startswith(".") and not path.is_dir()
    ]
