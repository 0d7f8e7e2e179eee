"""Blows, wounds and death. A blow is a harm that travels along a path, and armour is an annotation on it."""

from contextlib import suppress

from oldgrowth import (
    REACH,
    Act,
    Annotation,
    Entity,
    Harm,
    Link,
    Living,
    Path,
    Player,
    Refusal,
    Retriever,
    Sound,
    System,
    Trait,
    carried,
    tempered,
    within_reach,
)
from oldgrowth.toolkit import REACH_M, footing, numbered

__all__ = ["Armour", "Mortal", "Weapon", "system"]

system = System("combat")
system.happening("die", "victim", "killer", "body")
_BODILY = ("blow", "heat")


@system.trait
class Weapon(Trait):
    damage: int = 12


class Protection(Annotation):
    barrier: Entity

    def temper(self, harm: Harm) -> Harm:
        if harm.nature != "blow":
            return harm
        # Thorns are so many points of damage, or just true.
        thorns = harm.amount // 2 if self.barrier.thorns is True else int(self.barrier.thorns or 0)
        return Harm(harm.nature, max(1, harm.amount - int(self.barrier.protection)), harm.returned + thorns)


@system.trait
class Armour(Trait):
    """While worn, it takes `protection` off each blow, and its `thorns` hurt the attacker."""

    is_impartial = True
    protection: int = 4
    thorns: int | bool | None = None

    def check(self, entity: Entity) -> None:
        if not isinstance(entity.thorns, int | float | None) or (entity.thorns or 0) < 0:
            raise Refusal("thorns must be a number, or true for half of each blow.")

    def annotate_wearer(
        self, entity: Entity, link: Link, path: Path, retriever: Retriever
    ) -> Annotation | None:
        return Protection(entity) if retriever.outward and link.target == entity.holder else None


@system.trait
class Mortal(Trait):
    """Dies at no `health`, leaving a body that holds its belongings. A player then wakes where players arrive."""

    health: int = 100
    max_health: int = 100
    strength: int = 8

    def describe(self, entity: Entity) -> str | None:
        return None if entity.health >= entity.max_health else "There are wounds to be seen."

    def suffer(self, act: Act, entity: Entity, harm: Harm) -> None:
        if harm.nature not in _BODILY:
            return
        entity.health = min(max(entity.health, entity.max_health), entity.health - harm.amount)
        if harm.nature == "heat" and harm.amount > 0:
            act.tell("The heat sears you. (Health {health}.)", to=entity, health=max(0, entity.health))
        if entity.health <= 0:
            _die(act, entity, harm)


def _die(act: Act, victim: Entity, harm: Harm) -> None:
    told = [] if victim == act.actor else [victim]
    if told:
        act.tell("You die.", to=victim)
    act.notify("{Victim} {die}.", source=victim, unless=told, victim=victim)
    whose = f"{victim.label}'s" if victim.is_proper else victim.label
    body = act.spawn(
        "body", footing(victim), weight=victim.get("weight", 50), aliases=[victim.label, "corpse"]
    )
    if victim.is_proper:
        body.title = f"{whose} body"
    else:
        body.adjectives = [whose]
    for thing in victim.contents:
        act.move(thing, footing(victim) if thing.has(Living) else body, force=True)
    killer = act.actor if act.actor != victim and act.actor.exists and act.actor.has(Living) else None
    if harm.nature == "blow" and act.actor == victim:  # on somebody's thorns
        killer = act.roles.get("foe")
    act.happen("die", victim=victim, killer=killer, cause=harm.nature, body=body)
    if not victim.exists:
        return
    if victim.has(Player):
        victim.health = victim.max_health
        with suppress(Refusal):  # with nowhere to go, they get up where they fell
            act.move(victim, act.arrival(), force=True)
        act.happen("displacement", thing=victim)
        act.tell("You wake, whole and empty-handed.", to=victim)
    else:
        act.destroy(victim)


@system.verb(
    "hit|attack|strike|kill {foe}",
    "hit|attack|strike|kill {foe} with {weapon}",
    foe=within_reach(Mortal),
    weapon=carried(Weapon),
)
def hit(act: Act, foe: Entity, weapon: Entity | None = None) -> None:
    """Strike someone, with your best weapon unless you name another."""
    actor = act.actor
    path = next(act.search(Retriever(REACH, REACH_M, outward=True) & numbered(foe.number)), None)
    if foe == actor or path is None:
        raise Refusal("You can't hit {foe}.")
    weapons = [held for held in actor.contents if held.has(Weapon)]
    weapon = weapon or max(weapons, key=lambda held: held.damage, default=None)
    force = actor.get("strength", 0) + (weapon.damage if weapon else 0) + act.random.below(3)
    blow, deed = tempered(Harm("blow", max(1, int(force))), path), "{Actor} {hit} {foe}"
    if weapon is not None:
        act.involve(weapon=weapon)
        deed += " with {weapon}"
    act.notify(f"{deed}.", Sound("a scuffle", 66), unless=[actor, foe])
    for party in (actor, foe):
        act.tell(f"{deed}, for {{amount}}.", to=party, amount=blow.amount)
        if blow.returned:
            act.tell("Thorns tear at {actor}, for {amount}.", to=party, amount=blow.returned)
    act.inflict(blow, foe)
    act.inflict(Harm("blow", blow.returned), actor)


@system.verb("health|score")
def health(act: Act) -> None:
    """See how you are faring."""
    if not act.actor.has(Mortal):
        raise Refusal("Nothing can hurt you.")
    act.tell("Health {now} of {most}.", now=act.actor.health, most=act.actor.max_health)
