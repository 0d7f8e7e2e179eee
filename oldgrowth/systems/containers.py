"""Things that hold things. A shut one stops hands, and eyes too unless it is transparent."""

from collections.abc import Iterable

from oldgrowth import (
    HEAT,
    LIGHT,
    PASSAGE,
    REACH,
    SIGHT,
    SOUND,
    Act,
    Annotation,
    Entity,
    Link,
    Move,
    Path,
    Refusal,
    Retriever,
    System,
    Trait,
    carried,
    within_reach,
)
from oldgrowth.toolkit import around, crosses_wall, footing, heft, is_not_worn, look_around

__all__ = ["Container", "Perforated", "system"]

system = System("containers")
_MAX_HOLES = 8


class Pane(Annotation):
    blocks = REACH | PASSAGE
    damping_db = 12
    reason = "{Barrier} {be} shut."


class Lid(Pane):
    blocks = Pane.blocks | SIGHT | LIGHT
    veil = "You are shut inside {barrier}."


@system.trait
class Container(Trait):
    """Holds up to `capacity` kilograms."""

    capacity: float = 50
    open: bool = True
    transparent: bool = False

    def annotate(self, entity: Entity, link: Link, path: Path, retriever: Retriever) -> Annotation | None:
        if entity.open or not crosses_wall(entity, link, path):
            return None
        return Pane(entity) if entity.transparent else Lid(entity)

    def consider(self, act: Act, entity: Entity, move: Move) -> None:
        was_in, will_be_in = entity in around(move.source), entity in around(move.destination)
        if was_in != will_be_in and not entity.open:
            raise Refusal("{Container} {be} shut.", container=entity)
        if (
            will_be_in
            and not was_in
            and sum(map(heft, [*entity.contents, move.thing])) > entity.capacity * 1000
        ):
            raise Refusal("There is no room for {moved} in {container}.", moved=move.thing, container=entity)


class Peephole(Annotation):
    blocks = REACH | PASSAGE | SOUND | HEAT
    reason = "The holes in {barrier} are too small for your hand."
    vantage = "through the holes in {barrier}"


@system.trait
class Perforated(Trait):
    """Each hole is another way to see what it holds."""

    holes: int = 2

    def links(self, entity: Entity, path: Path, retriever: Retriever) -> Iterable[Link]:
        if retriever.outward or not retriever.senses & (SIGHT | LIGHT):
            return ()
        holes = range(min(int(entity.holes), _MAX_HOLES))
        return [
            Link(entity, held, "hole", annotations=[Peephole(entity)])
            for _ in holes
            for held in entity.contents
        ]


@system.verb(
    "put|place {thing} in|into|inside {container}",
    thing=carried(many=is_not_worn),
    container=within_reach(Container, prefer=lambda actor, container: container.open),
)
def put(act: Act, thing: Entity, container: Entity) -> None:
    """Put something inside something else."""
    if not container.open:
        raise Refusal("{Container} {be} shut.")
    act.notify("{Actor} {put} {thing} in {container}.")
    act.move(thing, container)
    if thing.holder != container:
        act.tell("It is gone.")
        act.notify("{A thing} {fall} out of nowhere.", source=thing, unless=[act.actor])


@system.verb("climb|get in|into|inside {container}", "enter {container}", container=within_reach(Container))
def climb_in(act: Act, container: Entity) -> None:
    """Climb into something."""
    if container == act.actor.holder or act.actor in around(container):
        raise Refusal("You can't climb into {container} from where you are.")
    if not container.open:
        raise Refusal("{Container} {be} shut.")
    act.notify("{Actor} {climb} into {container}.")
    act.move(act.actor, container)
    if act.actor.holder != container:
        look_around(act)


@system.verb("climb|get out")
def climb_out(act: Act) -> None:
    """Climb out of whatever you are in."""
    container = act.actor.holder
    if container is None or not container.has(Container):
        raise Refusal("There is nothing here to climb out of.")
    act.move(act.actor, footing(container))
    act.notify("{Actor} {climb} out of {container}.", container=container)
