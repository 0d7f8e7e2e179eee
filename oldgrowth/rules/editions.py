"""Editions let the stock rules grow without breaking a world that is already written.

A world names its edition, and gets the stock names and defaults of that edition for ever. What a later edition
adds lies in systems that `stock.system` uses only from that edition on, so no rule asks which edition it is in.
"""

from oldgrowth.errors import WorldError

FIRST, LATEST = 1, 2


def check_edition(edition: object) -> int:
    if type(edition) is not int or edition < FIRST:
        raise WorldError(f"an edition is a whole number from {FIRST} to {LATEST}, and not {edition!r}")
    if edition > LATEST:
        raise WorldError(f"this release has no edition {edition}; its latest is {LATEST}. Upgrade Oldgrowth.")
    return edition
