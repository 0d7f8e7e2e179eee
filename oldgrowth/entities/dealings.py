"""Who has lately had to do with whom. It is not state: it only keeps those people from being lost in a crowd."""

from oldgrowth.limits import DEALING_TICKS, MAX_DEALINGS


class Dealings:
    def __init__(self) -> None:
        self._last: dict[int, dict[int, int]] = {}  # for each player: the others, oldest first, with the tick

    def note(self, one: int, other: int, tick: int) -> None:
        for player, partner in ((one, other), (other, one)):
            partners = self._last.setdefault(player, {})
            partners.pop(partner, None)
            partners[partner] = tick
            if len(partners) > MAX_DEALINGS:
                del partners[next(iter(partners))]

    def of(self, player: int, tick: int) -> list[int]:
        """The latest first."""
        partners = self._last.get(player)
        return (
            [other for other, at in reversed(partners.items()) if tick - at < DEALING_TICKS]
            if partners
            else []
        )
