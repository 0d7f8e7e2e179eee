"""The sky and the grass: asking after the weather, mowing and trampling."""

from oldgrowth import Act, Entity, Refusal, System, Trait
from oldgrowth.toolkit import at_hand, check_free, cut_grass, grass_at, sky_over, zone_of

__all__ = ["Mows", "system"]

system = System("meadows")
_BY_HAND_M = 1
_MAX_SWEEP_M = 100
_WORTH_CUTTING_MM = 50


@system.trait
class Mows(Trait):
    """A scythe: it cuts the grass for `sweep_m` metres each way."""

    sweep_m: int = 5

    def check(self, entity: Entity) -> None:
        if not 0 <= entity.sweep_m <= _MAX_SWEEP_M:
            raise Refusal("The sweep is from 0 to {most} m.", most=_MAX_SWEEP_M)


@system.verb("weather|sky", "look|l at sky", "look|l at the sky")
def weather(act: Act) -> None:
    """See what the sky is doing."""
    found = zone_of(act.actor)
    sky = found and sky_over(found[0], *found[1][:2])
    act.tell("{sky}", sky=sky or "You can't see the sky from here.")


@system.verb("mow|scythe", "mow|scythe|cut grass", "mow|scythe|cut the grass")
def mow(act: Act) -> None:
    """Cut the grass round you: a wide swathe with a scythe, and a patch without one."""
    if scythes := at_hand(act, Mows):
        act.involve(tool=scythes[0])
    _lay_low(act, int(scythes[0].sweep_m) if scythes else _BY_HAND_M, is_trampled=False)
    act.notify(
        "{Actor} {mow} a wide swathe of grass." if scythes else "{Actor} {crop} a patch of grass by hand."
    )


@system.verb("trample", "trample grass", "trample the grass")
def trample(act: Act) -> None:
    """Tread the grass flat where you stand."""
    _lay_low(act, _BY_HAND_M, is_trampled=True)
    act.notify("{Actor} {trample} the grass flat.")


def _lay_low(act: Act, metres: int, is_trampled: bool) -> None:
    check_free(act)
    found = zone_of(act.actor)
    if found is None or (grass := grass_at(found[0], *found[1][:2])) is None:
        raise Refusal("There is no grass here.")
    if grass.height_mm < _WORTH_CUTTING_MM:
        raise Refusal("The grass here is as low as it can be.")
    zone, (x, y, _) = found
    cut_grass(zone, (x - metres, y - metres, x + metres, y + metres), is_trampled)
