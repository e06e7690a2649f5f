"""Centre and scale: VALUE goes from counts to -FULL..FULL. Each side has its own scale."""

from .._viper import const, micropython, object, ptr32, uint, words
from . import LANE_WORDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..sampling.pipeline import Stage
    from ..sampling.settings import Settings

_FULL = const(32767)
_ZERO = const(32768)
_LANE = const(64)
_LANES = const(4)
_VALUE = const(6)

_CENTER = const(0)
_BELOW = const(1)  # the travel on each side; 0 if it has no such side
_ABOVE = const(2)


@micropython.viper
def _scale(frame_at: uint, state_at: uint) -> object:
    # Whole counts. The largest product is 65535 * FULL, which is below 2^31.
    lane = ptr32(frame_at)[_LANES]
    while lane:
        lane -= _LANE
        axis = ptr32(frame_at + lane)
        state = ptr32(state_at + lane)
        size = axis[_VALUE] - state[_CENTER]
        if size < 0:
            size = 0 - size
            travel = state[_BELOW]
            sign = -1
        else:
            travel = state[_ABOVE]
            sign = 1
        if size < travel:
            size = (size * _FULL + (travel >> 1)) // travel
        else:
            size = _FULL if travel else 0
        axis[_VALUE] = _ZERO + sign * size


def build(settings: "Settings", _frame: ptr32) -> "Stage":
    state = words(settings.axes * LANE_WORDS)
    for axis, (low, center, high) in enumerate(settings.travels()):
        lane = axis * LANE_WORDS
        state[lane + _CENTER] = center
        state[lane + _BELOW], state[lane + _ABOVE] = center - low, high - center
    return _scale, state
