"""Going from one place to another, by whatever link leads there."""

from oldgrowth.engine.act import Act
from oldgrowth.entities.perception import first_block
from oldgrowth.errors import Refusal
from oldgrowth.graph.ideas import Path
from oldgrowth.graph.retrievers import Retriever, provides
from oldgrowth.graph.senses import EXIT, HEAT, PASSAGE, SOUND
from oldgrowth.language.compass import coming_from
from oldgrowth.limits import APPROACH_M
from oldgrowth.rules.traits import Place, Player
from oldgrowth.space.places import View
from oldgrowth.space.views import look_around


def way_out(act: Act, way: str) -> Path | None:
    """The path through an exit, even one that is barred."""
    for path in act.search(Retriever(PASSAGE | SOUND | HEAT, APPROACH_M, way=way) & provides(Place)):
        if path.link is not None and path.link.relation == EXIT and isinstance(path.target, View):
            return path
    return None


def check_passable(path: Path | None) -> None:
    if path is not None and (block := first_block(path, PASSAGE)):
        raise Refusal(block.reason, barrier=block.barrier, thing=path.target)


def travel(act: Act, path: Path, leaving: str) -> None:
    """If anything refuses the move, the word of the departure is dropped with the rest."""
    assert path.link is not None and isinstance(path.target, View)
    check_passable(path)
    act.notify(leaving, unless=[act.actor])
    act.move(act.actor, path.target.position)
    source, way = path.link.source, path.link.way
    whence = coming_from(way) if source.has(Place) else None
    if whence and way == "out":  # a place whose inside they cannot see
        whence = f"from {source.label}" if source.is_proper else None
    act.notify(
        "{Actor} {arrive} {whence}." if whence else "{Actor} {arrive}.", unless=[act.actor], whence=whence
    )
    if act.actor.has(Player):
        look_around(act)
