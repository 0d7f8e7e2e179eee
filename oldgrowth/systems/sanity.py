"""Sanity. Horrors take it away, and memories, which are ideas with no body, give it back."""

from collections.abc import Iterable

from oldgrowth import (
    SIGHT,
    Act,
    Concept,
    Entity,
    Harm,
    Link,
    Path,
    Refusal,
    Retriever,
    System,
    Trait,
    in_sight,
)
from oldgrowth.toolkit import footing

__all__ = ["Horror", "Sane", "system"]

system = System("sanity")
_COMFORT = 2


class Memory(Concept):
    @property
    def label(self) -> str:
        return f"your {self._label}"


@system.trait
class Sane(Trait):
    """At no `sanity`, its hands let go of all that they hold."""

    links_are_private = True
    sanity: int = 10
    max_sanity: int = 10
    memories: tuple[str, ...] = ("childhood",)

    def links(self, entity: Entity, path: Path, retriever: Retriever) -> Iterable[Link]:
        if retriever.senses != SIGHT or retriever.outward or not retriever.tests or path.length:
            return ()
        return [Link(entity, Memory(str(memory)), "memory") for memory in entity.memories]

    def suffer(self, act: Act, entity: Entity, harm: Harm) -> None:
        if harm.nature != "horror":
            return
        entity.sanity = max(0, min(entity.max_sanity, entity.sanity - harm.amount))
        feeling = "You feel steadier." if harm.amount < 0 else "You break out in a cold sweat."
        act.tell(f"{feeling} (Sanity {{sanity}}.)", to=entity, sanity=entity.sanity)
        held = [thing for thing in entity.contents if thing.position and thing.position.spot is None]
        if entity.sanity == 0 and held:
            act.notify(
                "{Victim's} hands shake, and everything falls from them.", source=entity, victim=entity
            )
            for thing in held:
                act.move(thing, footing(entity), force=True)


@system.trait
class Horror(Trait):
    """It costs `dread` to look at closely."""

    dread: int = 3


@system.offer("examine", Horror)
def appal(act: Act, horror: Entity) -> None:
    if horror == act.roles["thing"] and act.actor.has(Sane):
        act.intend(shudder, dread=int(horror.dread))


@system.verb()
def shudder(act: Act, dread: int) -> None:
    act.notify("{Actor} {shudder}.", unless=[act.actor])
    act.inflict(Harm("horror", dread), act.actor)


@system.verb("reflect|meditate on|upon {memory}", "remember|recall {memory}", memory=in_sight(Memory))
def reflect(act: Act, memory: Memory) -> None:
    """Steady yourself with a memory: reflect on my childhood."""
    act.tell("You shut your eyes, and think of {memory}: the long afternoons, and nothing under the stairs.")
    act.inflict(Harm("horror", -_COMFORT), act.actor)


@system.verb("sanity")
def sanity(act: Act) -> None:
    """See how your mind is holding up."""
    if not act.actor.has(Sane):
        raise Refusal("Nothing can trouble you.")
    act.tell("Sanity {now} of {most}.", now=act.actor.sanity, most=act.actor.max_sanity)
