"""Dead wood weathers, grows moss, crumbles and is gone: four events in a thing's whole afterlife."""

from oldgrowth import Act, Entity, Refusal, System, Trait, days

__all__ = ["Rots", "system"]

system = System("rot")
_MAX_DAYS = 1_000_000

# Each stage's adjective, its description, and what an onlooker reads as it begins.
_STAGES = {
    "weathered": ("Sun and rain have turned it grey.", "The last bark falls from {wood}."),
    "mossy": ("Moss has crept over most of it.", "Moss closes over {wood}."),
    "rotten": ("It is soft, and crumbles at a touch.", "With a sigh, {wood} {sag}."),
}


@system.trait
class Rots(Trait):
    """Rots away in about `rot_days`, give or take a tenth."""

    rot_days: float = 200
    condition: str = ""

    def gained(self, act: Act, entity: Entity) -> None:
        _wait_for_next_stage(act, entity)

    def lost(self, act: Act, entity: Entity) -> None:
        act.cancel(rot, entity)

    def check(self, entity: Entity) -> None:
        if not 0 < entity.rot_days <= _MAX_DAYS:
            raise Refusal("rot_days must be above 0, and {most} at most.", most=f"{_MAX_DAYS:,}")

    def describe(self, entity: Entity) -> str | None:
        return _STAGES[entity.condition][0] if entity.condition in _STAGES else None


@system.timer()
def rot(act: Act, wood: Entity) -> None:
    stages = list(_STAGES)
    following = stages.index(wood.condition) + 1 if wood.condition in stages else 0
    if following == len(stages):
        act.notify("{Wood} {crumble} away into the earth.", wood=wood)
        act.destroy(wood)
    else:
        act.notify(_STAGES[stages[following]][1], wood=wood)
        wood.condition = stages[following]
        _wait_for_next_stage(act, wood)


def _wait_for_next_stage(act: Act, wood: Entity) -> None:
    ticks = int(days(1) * min(wood.rot_days, _MAX_DAYS)) // (len(_STAGES) + 1)
    act.after(max(1, ticks * act.random.between(90, 110) // 100), rot, wood)
