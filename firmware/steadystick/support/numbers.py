"""Settings as exact integers. Each error gives the name, the range and the value received."""

FULL = 32767
FULL_PUSH = FULL - 4  # rounding leaves a full one a little short, in most directions
LARGEST_NOISE = 8000
FARTHEST = 500_000_000  # of a value in a program's units, so that a span needs no allocating
LEAST_STEADINESS, USUAL_STEADINESS, MOST_STEADINESS = 25, 100, 400
USUAL_OVERSAMPLE, MOST_OVERSAMPLE, MOST_SETTLE_READS = 4, 64, 8
USUAL_RATE_HZ, FASTEST_RATE_HZ = 1000, 10000


def is_integer(value: object) -> bool:
    # __index__ admits NumPy's integers in host tests.
    return isinstance(value, int) or hasattr(value, "__index__")


def integer(name: str, value: int, low: int, high: int) -> int:
    if not (is_integer(value) and low <= value <= high):
        raise ValueError(f"{name} must be an integer in {low}..{high}, got {repr(value)}")
    return int(value)


def number(name: str, value: float, low: int, high: int, scale: int) -> int:
    """Return `value * scale` as an integer, so that no float gets into a coefficient."""
    if not ((isinstance(value, float) or is_integer(value)) and low <= value <= high):
        raise ValueError(f"{name} must be a number in {low}..{high}, got {repr(value)}")
    return round(value * scale) if isinstance(value, float) else int(value) * scale


def yes_or_no(name: str, value: object) -> bool:
    if isinstance(value, str):  # which would be true, whatever it said
        raise ValueError(f"{name} must be True or False, with no quotes, got {repr(value)}")
    return bool(value)
