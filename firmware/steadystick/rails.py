"""A reading at 0 V or 3.3 V, and what may have put it there."""

from .rules import MIDDLE, RAIL, TOP


def at_rail(level: int) -> bool:
    return not RAIL < level < TOP - RAIL


def rail_fault(level: int) -> str:
    """Return what would pin a wiper to the rail that `level` is near."""
    if level > MIDDLE:
        return "its ground wire is loose, the pin is shorted to 3V3, or the stick is wired to 5 V"
    return "its 3V3 wire is loose, or the pin is shorted to ground"
