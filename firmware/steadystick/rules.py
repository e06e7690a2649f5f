"""Facts about real sticks and ADCs that several modules need. Levels are `read_u16` counts."""

HOLD_MS = 200  # a level that has kept still for this long is frozen
RAIL = 1000  # real boards read up to 19 codes at ground, and from 4079 at full scale
NOISIEST = 1000  # five times the RMS noise of the worst real board that we know of
COARSEST = 264  # the step of an 8-bit source


def at_rail(level: int) -> bool:
    return not RAIL < level < 65535 - RAIL


def rail_fault(level: int) -> str:
    """Return what would pin a wiper to the rail that `level` is near."""
    if level > 32768:
        return "its ground wire is loose, the pin is shorted to 3V3, or the stick is wired to 5 V"
    return "its 3V3 wire is loose, or the pin is shorted to ground"
