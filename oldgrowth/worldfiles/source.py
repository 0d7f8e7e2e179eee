"""A world's source: its files as one value, known by its hash, so that history can keep it."""

import hashlib
import platform
import re
import sys
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import metadata, resources
from pathlib import Path

import orjson

from oldgrowth.errors import WorldError
from oldgrowth.language.english import listed, suggestion
from oldgrowth.language.plain import plain_line
from oldgrowth.text import decode
from oldgrowth.worldfiles.strays import STRAY, is_stray
from oldgrowth.worldfiles.tiled.properties import holds_classes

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
# Tiled's other files. These may lie in a folder of any case, and `_further_files` reads them.
_TILED_FOLDERS = ("maps", "tilesets", "templates")
_TILED_ENDINGS = (".tsx", ".tx", ".tsj", ".tj", ".json")
_RELEASED = {
    "575406aee98eca526e77c18413ed34ad66f54e5c5817f23838103a1858da2d4c",  # release 1: manor
    "6c114e7bae0aa67d4dae065cc8919489fc214243edcfa5abd9f47c429da1db0d",  # sandbox
    "fa418bdcaef474122bac657300885fb02043f244cde0a7268371e7cb440a556e",  # woodland
    "55963a333e69881449b5fa79d4f74def58e02f1d202ce131a2d476f66db985f6",  # release 2: manor
    "b5d7d5cccb077b6b49d84564649e1c43149632ed49d08767dec5424ae0870023",  # woodland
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


@cache
def bundled_hashes() -> frozenset[str]:
    """The sources that we wrote: the bundled worlds as they are now, and as each release had them."""
    return frozenset({read_source(name).hash for name in bundled_worlds()} | _RELEASED)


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
    return Source(_composed(files | _further_files(folder, files, MAX_SOURCE_BYTES - size)))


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


def _further_files(folder: Path, read: Mapping[str, str], room: int) -> dict[str, str]:
    """Tiled's other files, and the names of strays. Release 1 read none of these, so none may stop a world."""
    found, strays = {}, {}
    for name, path in _all_files(folder):
        if name in read or name.endswith(".py"):
            continue
        if name != plain_line(name) or not _is_of_tiled(name.lower()):
            strays[plain_line(name)] = ""
            continue
        try:
            if (size := path.stat().st_size) > room:
                strays[name] = f"a world may have {MAX_SOURCE_BYTES >> 20} MB at most"
            else:
                found[name], room = path.read_bytes().decode("latin-1"), room - size
        except OSError:
            strays[name] = "it cannot be opened"
    known = {*read, *found}
    return found | {STRAY + name: why for name, why in strays.items() if why or is_stray(name, known)}


def _is_of_tiled(name: str) -> bool:
    top, slash, _ = name.partition("/")
    if not slash:
        return holds_classes(name)
    endings = (*_TILED_ENDINGS, ".tmx", ".tmj") if top == "maps" else _TILED_ENDINGS
    return top in _TILED_FOLDERS and (name.endswith(endings) or holds_classes(name))


def _all_files(folder: Path, prefix: str = "") -> Iterator[tuple[str, Path]]:
    """With their names in a source. Hidden files, tests and virtual environments are passed over."""
    with suppress(OSError):
        for path in sorted(folder.iterdir()):
            name, lower = path.name, folder / path.name.lower()
            is_data = not prefix and lower.name in _DATA
            if name.startswith(".") or name == "__pycache__":
                continue
            if not path.is_dir():
                yield prefix + name, path
            elif is_data and lower.is_dir() and lower.samefile(path):  # as on a Mac, whatever its case
                yield from _all_files(path, f"{lower.name}/")
            elif is_data or not (
                path.is_symlink() or prefix + name == "tests" or (path / "pyvenv.cfg").exists()
            ):
                yield from _all_files(path, f"{prefix}{name}/")


def _composed(files: dict[str, str]) -> dict[str, str]:
    """A Mac may spell the é in a file's name as two characters. A map is named as people type it."""
    for name in [name for name in files if name.lower().endswith((".tmx", ".tmj", ".json"))]:
        if (composed := unicodedata.normalize("NFC", name)) not in files:
            files[composed] = files.pop(name)
    return files
