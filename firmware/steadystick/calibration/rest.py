"""Measuring a stick that has been left alone, and the rules that follow from it."""

from .._numbers import square_root
from .._viper import const
from ..inputs import hardware

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..inputs.channel import Channel

NOISIEST = const(1000)  # five times the worst real board that we know of
RAIL = const(1000)  # real boards read up to 19 codes at ground, and from 4079 at full scale
WATCH_MS = const(200)  # whole cycles of mains hum
_FEWEST_SAMPLES = const(4)
_SLOW_NOISE = const(300)  # how far it may move a resting axis


def at_rail(level: int) -> bool:
    return not RAIL < level < 65535 - RAIL


def rail_fault(level: int) -> str:
    """Return what would pin a wiper to the rail that `level` is near."""
    if level > 32768:
        return "its ground wire is loose, the pin is shorted to 3V3, or the stick is wired to 5 V"
    return "its 3V3 wire is loose, or the pin is shorted to ground"


def pull_in(noise: float) -> int:
    """Return how far to pull in an extreme, which is the luckiest noise, to be sure to reach it."""
    return round(2 * noise)


class Rest:
    """One channel's `center` and RMS `noise`, and whether it kept `still`.

    If it is only `nearly_still`, slow noise or a very slow hand moved it a little.
    """

    def __init__(self, readings: "list[int]") -> None:
        count = len(readings)
        median = sorted(readings)[count // 2]
        reach = 3 * sorted(abs(reading - median) for reading in readings)[count * 9 // 10] + 32
        # A few wild readings are not noise, and must not move the centre.
        tame = [reading if abs(reading - median) <= reach else median for reading in readings]
        center = self.center = (sum(tame) + count // 2) // count
        self.noise = square_root(sum((reading - center) ** 2 for reading in tame) // count)
        # Noise and hum average out over a quarter of the time. A moving stick does not.
        quarter = count // 4
        means = [sum(tame[part * quarter : (part + 1) * quarter]) // quarter for part in range(4)]
        moved = max(means) - min(means)
        chance = self.noise if quarter >= 10 else 2 * self.noise
        self.still = moved <= chance + 16 and self.noise <= NOISIEST
        self.nearly_still = self.still or (moved <= _SLOW_NOISE and self.noise <= NOISIEST)
        self.at_rail = at_rail(center)


def measure(
    channels: "list[Channel]", attempts: int, sample: "Callable[[], list[int]] | None" = None
) -> "list[Rest]":
    """Watch the channels for 0.2 s, and again while any is moving, up to `attempts` times.

    A slow source gives fewer samples in that time. `sample` can stand in for reading them.
    """

    def take() -> None:
        readings = sample() if sample else [channel.read() for channel in channels]
        for column, reading in zip(columns, readings):
            column.append(reading)

    for _ in range(attempts):
        columns: list[list[int]] = [[] for _ in channels]
        for _ in hardware.beats(WATCH_MS):
            take()
        is_slow = len(columns[0]) < _FEWEST_SAMPLES
        while len(columns[0]) < _FEWEST_SAMPLES:
            take()
        rests = [Rest(column) for column in columns]
        if is_slow or all(rest.still for rest in rests):
            break
    return rests
