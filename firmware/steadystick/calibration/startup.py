"""Finding a calibration at start: the given one, the saved one, or a measured one."""

from .._viper import const
from . import rest, storage
from .values import Calibration

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..inputs.channel import Channel

_MIDPOINT = const(32768)
_FAR = const(12000)  # further out, a thumb or a 5 V supply is the likelier cause
FARTHEST_REST = const(13107)  # a fifth of the range
_FARTHEST_ON_5_V = const(21000)
_TYPICAL_NOISE = const(80)  # for a control that starts on the move, or at a rail


def _saved(
    channels: "list[Channel]", key: "str | None", warn: "Callable[[str], None]"
) -> "Calibration | None":
    try:
        saved = storage.load(key, storage.key_for([each.key for each in channels])) if key else None
        if not saved or len(saved.travels()) >= len(channels):
            return saved
        warn(f"the calibration saved as {repr(key)} has one axis, so the stick runs without it")
    except storage.UnreadableError as error:
        warn(f"{error}. The file is kept, and the stick runs without it")
    except (OSError, MemoryError) as error:
        warn(f"{storage.PATH} cannot be read ({repr(error)}), so the stick runs without it")
    return None


def _center(name: str, found: rest.Rest, tracks_center: bool, warn: "Callable[[str], None]") -> int:
    off = abs(found.center - _MIDPOINT)
    if not found.nearly_still:
        warn(f"{name} was moving at start, or its pin is floating, so its centre is a guess")
        return _MIDPOINT
    if off > _FAR:
        warn(
            f"{name} read {found.center} at start, far from the middle: if it was not held there, "
            "check that it runs on 3V3, or calibrate (a knob needs centered=False)"
        )
    farthest = _FARTHEST_ON_5_V if tracks_center else FARTHEST_REST
    return found.center if off <= farthest else _MIDPOINT


def settle(
    channels: "list[Channel]",
    given: "Calibration | None",
    centered: bool,
    warn: "Callable[[str], None]",
    name: "str | None" = None,
    unmeasured_noise: "int | None" = None,
    tracks_center: bool = False,
    is_broken: bool = False,
) -> "tuple[Calibration, list[int]]":
    """Return a calibration complete with its noise, and what each channel reads now.

    A control that `tracks_center` can put a wrong one right, so even an unlikely one is believed.
    If a wire `is_broken`, nothing that it reads is.
    """
    key = storage.key_for([each.key for each in channels], name)
    known = given or _saved(channels, key, warn)
    if known and known.noise is not None:
        return known, [channel.read() for channel in channels]

    if is_broken:
        travel = (0, _MIDPOINT, 65535)
        guess = known or Calibration(travel, travel if len(channels) > 1 else None)
        guess = guess.but(noise=_TYPICAL_NOISE)
        if centered and not known:
            guess.power_on = [0] * len(channels)
        return guess, [channel.read() for channel in channels]

    rests = rest.measure(channels, attempts=5 if centered and not known else 1)
    is_guess = centered and not known
    if not known:
        centers = [
            _center(axis, found, tracks_center, warn) if centered else _MIDPOINT
            for axis, found in zip("xy", rests)
        ]
        travels = [(0, center, 65535) for center in centers]
        known = Calibration(travels[0], travels[1] if len(travels) > 1 else None)
    # A rail clips the noise, and a move hides it.
    noises = [found.noise for found in rests if found.nearly_still and not found.at_rail]
    now = [found.center if found.still else each.read() for found, each in zip(rests, channels)]
    known = known.but(noise=max(noises) if noises else unmeasured_noise or _TYPICAL_NOISE)
    if is_guess:
        known.power_on = [
            found.center
            if found.nearly_still and abs(found.center - _MIDPOINT) <= _FARTHEST_ON_5_V
            else 0
            for found in rests
        ]
    return known, now
