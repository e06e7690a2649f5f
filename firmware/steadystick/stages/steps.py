"""Steps: a knob's OUTPUT becomes its STEP, through a little backlash.

It follows a turn exactly, and turns back only for more than noise could do.
"""

from .._viper import const, micropython, object, ptr32, uint, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..sampling.pipeline import Stage
    from ..sampling.settings import Settings

_FULL = const(32767)
_OUTPUT = const(0)
_BAND = const(5)
_STEP = const(13)

_FURTHEST = const(0)  # of this turn, 0..FULL
_TURNING = const(1)
_STEPS = const(2)  # at most 2^16, so FULL times this is below 2^31
_GAIN = const(3)  # Q8: backlash for each count of BAND, at most 2^16
_LEAST = const(4)
_WORDS = const(5)

_JUST_MADE = const(0)
_UP = const(1)
_DOWN = const(2)
_NEITHER = const(3)


@micropython.viper
def _step(frame_at: uint, state_at: uint) -> object:
    frame = ptr32(frame_at)
    state = ptr32(state_at)
    output = frame[_OUTPUT] >> 16
    backlash = state[_LEAST] + (frame[_BAND] * state[_GAIN] >> 8)
    moved = output - state[_FURTHEST]
    if state[_TURNING] == _JUST_MADE:
        state[_TURNING] = _NEITHER
    elif moved > (0 if state[_TURNING] == _UP or output == _FULL else backlash):
        state[_TURNING] = _UP if moved > backlash or output < _FULL else _NEITHER
    elif 0 - moved > (0 if state[_TURNING] == _DOWN or not output else backlash):
        state[_TURNING] = _DOWN if 0 - moved > backlash or output else _NEITHER
    else:
        return None
    state[_FURTHEST] = output
    frame[_STEP] = state[_STEPS] - 1 if output == _FULL else output * state[_STEPS] >> 15


def build(settings: "Settings", _frame: ptr32) -> "Stage":
    low, _, high = settings.travels()[0]
    live_counts = max((high - low) * (settings.outer - settings.inner) // 10000, 1)
    state = words(_WORDS)
    state[_STEPS] = settings.steps
    steepest = 100 + 2 * settings.curve
    state[_GAIN] = min((2 * _FULL << 8) * steepest // (100 * live_counts), 1 << 16)
    state[_LEAST] = min(_FULL // (4 * settings.steps), 64)
    return _step, state
