"""Settings as exact integers. Each error gives the name, the range and the value received."""

FULL = 32767
LARGEST_NOISE = 8000
FARTHEST = 500_000_000  # of a value in a program's units, so that a span needs no allocating
# The limits of settings that are checked in more than one place.
STEADINESSES = (25, 400)
OVERSAMPLES = (1, 64)
SETTLE_READS = (0, 8)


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


def ends(name: str, value: "tuple[int, int]") -> "tuple[int, int]":
    """Return the values at the two ends of a travel, which may be in either order."""
    if not (isinstance(value, (tuple, list)) and len(value) == 2 and value[0] != value[1]):
        raise ValueError(f"{name} must be two different integers, as (0, 180), got {repr(value)}")
    first, last = (integer("each end of " + name, end, -FARTHEST, FARTHEST) for end in value)
    return first, last


def noise_q4(noise: float) -> int:
    """Return an RMS noise in sixteenths of a count."""
    return number("noise", noise, 0, LARGEST_NOISE, 16)


def checked_rate(rate_hz: "int | None") -> int:
    return 1000 if rate_hz is None else integer("rate_hz", rate_hz, 1, 10000)


def square_root(square: int) -> int:
    """Return the nearest whole root. With no floats, every interpreter gives the same."""
    root = 0
    for bit in range(16, -1, -1):
        trial = root | 1 << bit
        if trial * (trial - 1) < square:
            root = trial
    return root
