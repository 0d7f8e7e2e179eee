"""Bodies go back to the earth, and leave what they held."""

from oldgrowth import Act, Entity, System, Trait, days
from oldgrowth.toolkit import check_whole_numbers

__all__ = ["Decays", "system"]

system = System("decay")


@system.trait
class Decays(Trait):
    """It is gone `decay_ticks` after it is made. With 0 it stays."""

    decay_ticks: int = days(3)

    def check(self, entity: Entity) -> None:
        check_whole_numbers(entity, "decay_ticks")

    def gained(self, act: Act, entity: Entity) -> None:
        if entity.decay_ticks:
            act.after(entity.decay_ticks, decay_away, entity)

    def lost(self, act: Act, entity: Entity) -> None:
        act.cancel(decay_away, entity)


system.amend("body", Decays)


@system.timer()
def decay_away(act: Act, body: Entity) -> None:
    if body.decay_ticks:
        left = ", and only what was on it is left" if body.contents else ""
        act.notify("{Body} {have} gone back to the earth{left}.", body=body, left=left)
        act.destroy(body)
