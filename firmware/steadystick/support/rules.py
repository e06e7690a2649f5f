"""Facts about real sticks and ADCs that several modules need. Levels are `read_u16` counts."""

TOP = 65535
MIDDLE = 32768
RAIL = 1000  # real boards read up to 19 codes at ground, and from 4079 at full scale
USUAL_NOISE = 80
NOISIEST = 1000  # five times the RMS noise of the worst real board that we know of
FARTHEST_REST = 13107  # from the middle: a fifth of the range
HOLD_MS = 200  # a level that has kept still for this long is frozen
_WOBBLE = 200  # how far slow noise may move an axis that is left alone


def is_still(moved: int, noise: int) -> bool:
    """Tell whether two looks at an axis that differ by `moved` show it keeping still."""
    return abs(moved) <= _WOBBLE + noise
