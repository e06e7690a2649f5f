"""Steps: a knob's position becomes one of its steps, through a little backlash.

Near the boundary between two steps, the least noise would flicker between them. So it follows a
turn exactly, and turns back only for more than noise could do: twice the hold's band.

    step = floor(steps × the furthest position of this turn)

A position has 15 bits, and a source may have 16. The last bit is what the scale rounded away.
"""

from .._viper import const, micropython, object, ptr32
from .core import Stage

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from .core import Travel

# The frame's words, as core.py has them.
_HELD = const(9)
_POSITION = const(10)
_BAND = const(8)
_FULL = const(32767)
_ZERO = const(32768)

_FURTHEST = const(1)  # of this turn, 0.._END
_TURNING = const(2)
_STEPS = const(3)  # at most 2^16, so FULL times this is below 2^31
_BACKLASH_GAIN = const(4)  # Q8: for each count of the band, at most 2^17
_LEAST_BACKLASH = const(5)
_ZERO_END = const(6)  # in counts
_TRAVEL = const(7)
_WORDS = const(8)

_END = const(65535)
_JUST_MADE = const(0)
_UP = const(1)
_DOWN = const(2)
_NEITHER = const(3)


@micropython.viper
def _step(frame: ptr32, state: ptr32) -> object:
    position = (frame[_POSITION] - _ZERO) << 1
    if position == 2 * _FULL:
        position = _END
    elif position:
        distance = frame[_HELD] - state[_ZERO_END]
        scaled = (distance if distance > 0 else 0 - distance) * _FULL + (state[_TRAVEL] >> 1)
        position += 2 * (scaled % state[_TRAVEL]) // state[_TRAVEL]

    backlash = state[_LEAST_BACKLASH] + (frame[_BAND] * state[_BACKLASH_GAIN] >> 8)
    moved = position - state[_FURTHEST]
    # An end is always reached, but reaching it by less than the backlash starts no turn.
    if state[_TURNING] == _JUST_MADE:
        state[_TURNING] = _NEITHER
    elif moved > (0 if state[_TURNING] == _UP or position == _END else backlash):
        state[_TURNING] = _UP if moved > backlash or position < _END else _NEITHER
    elif 0 - moved > (0 if state[_TURNING] == _DOWN or not position else backlash):
        state[_TURNING] = _DOWN if 0 - moved > backlash or position else _NEITHER
    else:
        position = state[_FURTHEST]
    state[_FURTHEST] = position
    # The step goes out unbiased, since it may need all 16 bits.
    steps = state[_STEPS]
    frame[_POSITION] = ((position >> 1) * steps + ((position & 1) * steps >> 1)) >> 15


class Steps(Stage):
    made_from = ("steps", "travels", "deadzone", "margin", "curve")

    def __init__(
        self, steps: int, travels: "list[Travel]", deadzone: int, margin: int, curve: int
    ) -> None:
        super().__init__(_step, 1, _WORDS)
        low, zero_end, high = travels[0]
        live_counts = max((high - low) * (10000 - margin - deadzone) // 10000, 1)
        steepest_percent = 100 + 2 * curve
        gain = (2 * _END << 8) * steepest_percent // (100 * live_counts)
        state = self.records[0]
        state[_STEPS] = steps
        state[_BACKLASH_GAIN] = min(gain, 1 << 17)
        state[_LEAST_BACKLASH] = min(_END // (4 * steps), 128) or 1
        state[_ZERO_END], state[_TRAVEL] = zero_end, high - low
