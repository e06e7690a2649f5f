"""Hold: VALUE follows LEVEL exactly while it moves, and freezes once it settles within BAND."""

from .._viper import const, micropython, object, ptr32, uint, words
from . import LANE_WORDS, LEVEL, each_axis

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..sampling.pipeline import Stage
    from ..sampling.settings import Settings

_LANE = const(64)
_LEVEL = const(2)
_NOISE = const(3)
_LANES = const(4)
_BAND = const(5)
_VALUE = const(6)
_MEAN = const(15)

_ANCHOR = const(0)
_AWAKE = const(1)  # samples left until it is held
_SETTLING = const(2)  # the samples that it must spend within the band


@micropython.viper
def _hold(frame_at: uint, state_at: uint) -> object:
    lane = ptr32(frame_at)[_LANES]
    while lane:
        lane -= _LANE
        axis = ptr32(frame_at + lane)
        state = ptr32(state_at + lane)
        level = axis[_LEVEL]
        moved = level - state[_ANCHOR]
        if (moved if moved > 0 else 0 - moved) > axis[_BAND]:
            state[_ANCHOR] = level
            state[_AWAKE] = state[_SETTLING]
        elif state[_AWAKE]:
            state[_AWAKE] = state[_AWAKE] - 1
            if not state[_AWAKE]:
                state[_ANCHOR] = level
                axis[_MEAN] = 0
        else:
            if axis[
                _MEAN
            ]:  # a band widened for slow noise would hide a slow hand, so step after it
                moved = axis[_MEAN] - state[_ANCHOR]
                if axis[_NOISE] * 5 >> 6 < (moved if moved > 0 else 0 - moved) < axis[_BAND]:
                    state[_ANCHOR] = axis[_MEAN]
                axis[_MEAN] = 0
            level = state[_ANCHOR]
        axis[_VALUE] = level


def build(settings: "Settings", frame: ptr32) -> "Stage":
    state = words(settings.axes * LANE_WORDS)
    for axis, (level, travel) in enumerate(zip(each_axis(frame, LEVEL), settings.travels())):
        lane = axis * LANE_WORDS
        state[lane + _ANCHOR] = level
        state[lane + _SETTLING] = max(settings.rate_hz // 5, 25)
        state[lane + _AWAKE] = 0 if level == travel[1] else state[lane + _SETTLING]
    return _hold, state
