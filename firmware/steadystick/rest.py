"""Measuring a stick that has been left alone."""

from . import hardware
from ._viper import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .channel import Channel

_SAMPLES = const(200)  # a millisecond apart, to take in whole cycles of mains hum
_NOISIEST = const(1000)  # five times the worst real board that we know of
_RAIL = const(1000)


def _root(square: int) -> int:
    root = 0
    for bit in range(16, -1, -1):
        trial = root | 1 << bit
        if trial * (trial - 1) < square:  # rounds to nearest
            root = trial
    return root


class Rest:
    """One channel's `center` and RMS `noise`, and whether it kept `still`."""

    def __init__(self, readings: "list[int]") -> None:
        count = len(readings)
        median = sorted(readings)[count // 2]
        reach = 3 * sorted(abs(reading - median) for reading in readings)[count * 9 // 10] + 32
        # A few wild readings are not noise, and must not move the centre.
        tame = [reading if abs(reading - median) <= reach else median for reading in readings]
        center = self.center = (sum(tame) + count // 2) // count
        self.noise = _root(sum((reading - center) ** 2 for reading in tame) // count)
        # Noise and hum average out over a quarter of the time. A moving stick does not.
        quarter = count // 4
        means = [sum(tame[part * quarter : (part + 1) * quarter]) // quarter for part in range(4)]
        self.still = max(means) - min(means) <= self.noise + 16 and self.noise <= _NOISIEST
        self.at_rail = not _RAIL < center < 65535 - _RAIL


def measure(channels: "list[Channel]", attempts: int) -> "list[Rest]":
    """Watch the channels for 0.2 s, and again while any is moving, up to `attempts` times."""
    for _ in range(attempts):
        readings: list[list[int]] = [[] for _ in channels]
        pairs = list(zip(readings, channels))
        for _ in range(_SAMPLES):
            for taken, channel in pairs:
                taken.append(channel.read())
            hardware.pause_ms(1)
        rests = [Rest(taken) for taken in readings]
        if all(rest.still for rest in rests):
            break
    return rests
