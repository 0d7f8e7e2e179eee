"""A world's rules on their way from files into a running world."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy.exc import SQLAlchemyError

from eventstore.errors import StoreError
from eventstore.sources import origin_of, set_origin, store_source
from oldgrowth.engine.adoption import Adopt, world_seed
from oldgrowth.engine.engine import Engine, Output
from oldgrowth.engine.events import REFUSED
from oldgrowth.engine.rulebook import Rulebook
from oldgrowth.errors import WorldError
from oldgrowth.language.plain import plain_text
from oldgrowth.state.positions import ADMIN
from oldgrowth.state.state import State
from oldgrowth.worldfiles.loader import load
from oldgrowth.worldfiles.source import Source, bundled_worlds, read_source
from service.store import Store


@dataclass(frozen=True)
class Rules:
    source: Source
    rulebook: Rulebook
    origin: str | None  # a bundled name or a folder; None if they came from the database

    @classmethod
    def read(cls, world: str) -> "Rules":
        source = read_source(world)
        return cls(source, load(source), world if world in bundled_worlds() else str(Path(world).absolute()))

    @classmethod
    def stored(cls, store: Store, state: State) -> "Rules":
        source = store.source(state.fingerprint["source"])
        return cls(source, load(source), None)

    @classmethod
    def reread(cls, store: Store) -> "Rules":
        origin = origin_of(store.database, store.timeline)
        if origin is None:
            raise WorldError("this world's folder is not known here; name it with `oldgrowth reload WORLD`")
        return cls.read(origin)

    def are_those_of(self, state: State) -> bool:
        return self.source.hash == state.fingerprint["source"]


def adopt(store: Store, engine: Engine, rules: Rules, by: str = ADMIN, seed: int = 0) -> Output:
    """Applies rules unless they are in force already. The caller must hand the output to the writer.

    All that can fail in the database is done first: once the engine has made the event, nothing may stop it.
    """
    state, fingerprint = engine.state, rules.source.fingerprint()
    is_new = state.fingerprint != fingerprint
    adoption = Adopt(rules.rulebook, fingerprint, world_seed(state) if state.position else seed, by)
    if is_new or rules.origin is not None or store.target.trust_rules:
        store_source(store.database, rules.source.to_bytes())
    output = engine.submit(adoption) if is_new else Output()
    if rules.origin is not None:
        with suppress(StoreError, SQLAlchemyError):  # the next reload will only need to be told the folder
            set_origin(store.database, store.timeline, rules.origin)
    return output


def reload_for(store: Store, engine: Engine, builder: str) -> Output:
    """`@reload`."""
    try:
        output = adopt(store, engine, Rules.reread(store), builder)
    except WorldError as error:
        return Output(outcome=REFUSED, text=plain_text(f"The old rules stay: {error}"))
    except (StoreError, SQLAlchemyError):
        return Output(outcome=REFUSED, text="The old rules stay, since the database is out of reach.")
    output.text = "The new rules are in force." if output.events else "The rules have not changed."
    return output
