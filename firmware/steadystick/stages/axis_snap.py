"""Axis snap: a direction near an axis becomes exactly that axis, and the rest stretch to fit.

With slope = minor / major:  slope' = max(slope - snap, 0) / (1 - snap).  The length is kept.
"""

from .._numbers import square_root
from .._viper import const, micropython, object, ptr32, uint, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..sampling.pipeline import Stage
    from ..sampling.settings import Settings

_FULL = const(32767)
_ZERO = const(32768)
_Y = const(16)
_VALUE = const(6)

# Slopes and gains are Q14, and below 2, so no product passes 2^30.
_ONE = const(1 << 14)
_SNAP = const(0)
_STRETCH = const(1)  # Q12, and below 7
_GAINS = const(2)  # that keep the length, at each 32nd of slope, and one spare
_WORDS = const(36)


@micropython.viper
def _snap(frame_at: uint, state_at: uint) -> object:
    frame = ptr32(frame_at)
    state = ptr32(state_at)
    x = frame[_VALUE] - _ZERO
    y = frame[_Y + _VALUE] - _ZERO
    x_size = x if x > 0 else 0 - x
    y_size = y if y > 0 else 0 - y
    major = x_size if x_size > y_size else y_size
    if not major:
        return None
    slope = ((x_size + y_size - major) << 14) // major
    gains = ptr32(state_at + (slope >> 9 << 2))
    major = (
        major * (gains[_GAINS] + ((gains[_GAINS + 1] - gains[_GAINS]) * (slope & 511) >> 9)) >> 14
    )
    if major > _FULL:
        major = _FULL
    slope -= state[_SNAP]
    slope = slope * state[_STRETCH] >> 12 if slope > 0 else 0
    minor = major * slope >> 14 if slope < _ONE else major
    if x_size <= y_size:
        major, minor = minor, major
    frame[_VALUE] = _ZERO + major if x > 0 else _ZERO - major
    frame[_Y + _VALUE] = _ZERO + minor if y > 0 else _ZERO - minor


def _tangent(centidegrees: int) -> int:
    angle = centidegrees * 11438 // 4000
    square = angle * angle >> 14
    return angle * (15 * _ONE - square) // (15 * _ONE - 6 * square) + 1  # Padé, good to 0.01%


def build(settings: "Settings", _frame: ptr32) -> "Stage":
    state = words(_WORDS)
    snap = state[_SNAP] = _tangent(settings.snap)
    state[_STRETCH] = (_ONE << 12) // (_ONE - snap) + 1
    for place in range(_WORDS - _GAINS):
        slope = min(place << 9, _ONE)
        snapped = max(slope - snap, 0) * _ONE // (_ONE - snap)
        squared = ((_ONE**2 + slope**2) << 28) // (_ONE**2 + snapped**2)
        state[_GAINS + place] = square_root(squared) if settings.shape == "circle" else _ONE
    return _snap, state
