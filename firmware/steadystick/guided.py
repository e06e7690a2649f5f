"""The guided calibration: leave it alone, then roll it around."""

from . import hardware, rest, storage
from ._checks import integer
from ._viper import const
from .calibration import Calibration
from .channel import Channel
from .median import Median

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_LET_GO_MS = const(1500)
_ROLL_PERIOD_MS = const(4)


def _check_rest(name: str, found: rest.Rest, centered: bool) -> None:
    if not found.still:
        raise ValueError(
            f"{name} would not keep still ({found.noise} counts RMS): either it was touched, "
            "or the pin is floating because a wire is loose or on another pin"
        )
    if centered and found.at_rail:
        fault = (
            "its ground wire is loose, the pin is shorted to 3V3, or the stick is wired to 5 V"
            if found.center > 32768
            else "its 3V3 wire is loose, or the pin is shorted to ground"
        )
        raise ValueError(f"{name} rests at {found.center}, the end of the range: likely {fault}")


def _roll(channels: "list[Channel]", rests: "list[rest.Rest]", seconds: int) -> "list[list[int]]":
    ends = [[found.center, found.center] for found in rests]
    # The median keeps a spike from being taken for an end.
    watched = list(zip(channels, [Median(5, found.center) for found in rests], ends))
    for _ in range(seconds * 1000 // _ROLL_PERIOD_MS):
        for channel, median, seen in watched:
            reading = median.update(channel.read())
            if reading < seen[0]:
                seen[0] = reading
            elif reading > seen[1]:
                seen[1] = reading
        hardware.pause_ms(_ROLL_PERIOD_MS)
    return ends


def _travel(
    name: str, found: rest.Rest, low: int, high: int, centered: bool
) -> "tuple[int, int, int]":
    least = 6 * found.noise + 64  # more than noise could do alone
    center = found.center if centered else (low + high) // 2
    if max(center - low, high - center) < least:
        raise ValueError(
            f"{name} stayed near {center}: if you moved it, the pin is floating or shorted, "
            "so check that its wire is firm and on that pin"
        )
    if min(center - low, high - center) < least:
        raise ValueError(
            f"{name} went only one way ({low}..{high}, resting at {center}): leave it alone "
            "at first, then roll it right around; if you did, check its 3V3 and ground wires"
        )
    # The extremes are the luckiest noise. Pull them in, so that the ends can always be reached.
    return low + 2 * found.noise, center, high - 2 * found.noise


def calibrate(
    x: "Any",
    y: "Any" = None,
    *,
    seconds: int = 6,
    centered: bool = True,
    oversample: int = 4,
    settle_reads: int = 0,
    say: "Callable[[str], None]" = print,
) -> Calibration:
    """Guide the user through a calibration, save it for these pins, and return it.

    Stop background sampling first: writing flash stops interrupts.
    A likely wiring fault is a `ValueError`, and then nothing is saved.
    """
    seconds = integer("seconds", seconds, 1, 60)
    channels = [Channel(each, oversample, settle_reads) for each in (x, y) if each is not None]
    names = [
        name if each.pin is None else f"{name} (GP{each.pin})" for name, each in zip("xy", channels)
    ]
    say("Let go, and leave it alone.")
    hardware.pause_ms(_LET_GO_MS)
    rests = rest.measure(channels, attempts=5)
    for name, found in zip(names, rests):
        _check_rest(name, found, centered)

    say(f"Now roll it right around, out to every end, for {seconds} seconds.")
    ends = _roll(channels, rests, seconds)
    travels = [
        _travel(name, found, low, high, centered)
        for name, found, (low, high) in zip(names, rests, ends)
    ]
    noises = [found.noise for found in rests if not found.at_rail]
    calibration = Calibration(
        travels[0], None if y is None else travels[1], max(noises) if noises else None
    )
    key = storage.key_for(channels)
    if key is not None:
        storage.save(key, calibration)
        say(f"Saved for pins {key}: {repr(calibration)}")
    return calibration
