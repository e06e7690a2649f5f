"""The frame, what a stage is, and the stages that every control has.

The frame is one array that holds a sample on its way from the pins to the program. It has a record
for x, a record for y, and then the words that both share. Viper cannot import a constant, so other
modules repeat the numbers of the words that they use, and a test holds them to this list.
"""

from .._viper import address, const, micropython, object, ptr32, records, uint
from ..filters import tracker
from ..rules import HOLD_MS

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    Travel = tuple[int, int, int]  # an axis's (low, rest, high), in counts

# An axis's record, with the words that are used most first, where viper reaches them soonest.
# These flow forwards, from each stage to the next:
_NEXT = const(0)  # the bytes from here to the next axis's record, or 0
_READING = const(1)  # in counts
_LEVEL = const(2)  # the reading, smoothed
_HELD = const(9)  # the level, frozen once it has settled
_POSITION = const(10)  # -FULL..FULL, biased
# These flow backwards, or from one sample to later ones:
_NOISE = const(3)  # the RMS noise, in sixteenths of a count
_EXPECTED = const(4)  # the next reading, as the filter foresees it
_LAST = const(5)  # the last sample's reading, as the filter got it
_NOISE_LIMIT = const(6)  # how far noise alone may take a reading from the last
_ANCHOR = const(7)  # where the hold last caught the level
_BAND = const(8)  # how far noise alone may take the level from there
_MEAN = const(11)  # of the latest readings, if slow noise has widened the band; otherwise 0
_DRIFT_LOW = const(12)  # the span that counts as the rest, from the calibrated one; biased
_DRIFT_HIGH = const(13)
_HELD_BACK = const(14)  # 1 + the true reading, while the filter is given another; otherwise 0
_RECENT = const(15)  # four words: the readings before the noise stage's turn, newest first
_Y = const(19)  # the size of a record, so y's word is x's plus this

# The shared words.
_OUTPUT = const(38)  # x above y, 16 bits each, so that one store publishes both
_IS_RANGED = const(39)  # a read gives the output in the program's own units
_PERIODS = const(40)  # since the last sample
_NOW = const(41)  # the sum of those, which wraps at 2^30
_STOPPED = const(42)  # the output is at rest, and the next sample starts every stage afresh
_NEEDS_CONTROL = const(43)  # a read may have an error to raise, or sampling to start
_ALERT = const(44)  # the next sample must run the stages that look at jumps, even if it is calm
_OWES_A_PASS = const(45)  # the filter has missed a reading that was real after all
_UNSETTLED = const(46)  # the next sample must be shaped, even if the level stays in its band
_TURN = const(47)  # samples until the noise stage's turn
_VETO = const(48)  # _FREEZE or _MUTE
_RESTING = const(49)  # the position is near enough to rest for a failsafe to arm
_FAULT = const(50)  # faults.py has the codes
_RAISED = const(51)  # a source raised an error in this sample
_PERIOD_US = const(52)  # these four never change
_LONGEST_BURST = const(53)  # in periods; samples that are further apart show nothing that quick
_IS_SLOW = const(54)  # a period is too long to wait for a second reading
_IS_ADAPTIVE = const(55)  # the filter is the default one
_UNTOLD_FAULT = const(56)  # one that the next read is to print
_WIRES = const(57)  # _HIDING or _BROKEN, which need the wires stage in every sample; or 0
_WIRES_TURN = const(58)  # periods until its next turn
_LEAST_READING = const(59)  # these three are x's, and then y's. A reading outside these two
_MOST_READING = const(61)  # has come to a rail, or left one.
_WIRE_ANSWERS = const(63)  # the pulls tell all that watch.py's guesses would
_SEEN = const(65)  # two words: x and y at the last changed(), biased
_STRETCH = const(67)  # Q4: how much the marks magnify noise, where the control is now
_IS_FOLLOWED = const(68)  # by a Dpad or a Cursor
_FRAME_WORDS = const(69)

_FREEZE = const(1)  # keep the last output
_MUTE = const(2)  # put out rest
_HIDING = const(1)  # a pull has left some charge behind
_BROKEN = const(2)
_FULL = const(32767)
_ZERO = const(32768)  # the bias of a position
_NO_DRIFT = const(65536)  # and of a drift
_LONGEST_BURST_MS = const(12)


def new_frame(axes: int, rate_hz: int, is_adaptive: bool) -> "list[ptr32]":
    """Return each axis's record. The first is the whole frame too."""
    each_axis = records(axes, _Y, _FRAME_WORDS - axes * _Y)
    for axis in each_axis:
        axis[_DRIFT_LOW] = axis[_DRIFT_HIGH] = _NO_DRIFT
    frame = each_axis[0]
    frame[_Y + _POSITION] = _ZERO
    frame[_MOST_READING] = frame[_MOST_READING + 1] = 65535
    frame[_PERIOD_US] = 1_000_000 // rate_hz
    frame[_LONGEST_BURST] = _LONGEST_BURST_MS * rate_hz // 1000
    frame[_IS_SLOW] = frame[_ALERT] = rate_hz <= tracker.SLOW_HZ
    frame[_IS_ADAPTIVE] = is_adaptive
    return each_axis


class Stage:
    """One step of a sample.

    It is built from the settings that `made_from` names, which are its constructor's arguments,
    and is built again when one of them changes. `step(frame, state)` is viper code that does every
    axis and allocates nothing. The state is its own: a record for each axis, or one for both.
    """

    made_from: "tuple[str, ...]" = ()
    warnings: "Sequence[str]" = ()

    def __init__(self, step: "Callable[..., object]", axes: int, size: int) -> None:
        self.records = records(axes, size)
        self.step = step
        self.state: object = address(self.records[0])  # viper takes this sooner than an array

    def reset(self, state: ptr32, axis: ptr32, frame: ptr32) -> None:
        """Start one record afresh, from the frame as it is. An interrupt may call this."""


class Smooth(Stage):
    """From the reading to the level, by the adaptive spring."""

    made_from = ("axes", "rate_hz", "steadiness")

    def __init__(self, axes: int, rate_hz: int, steadiness: int) -> None:
        super().__init__(tracker.track, axes, tracker.WORDS)
        for state in self.records:
            # At a low rate a control reads again, so its filter need not be the wary kind.
            tracker.prepare(state, max(rate_hz, tracker.SLOW_HZ + 1), steadiness)

    def reset(self, state: ptr32, axis: ptr32, frame: ptr32) -> None:
        axis[_LEVEL] = axis[_EXPECTED] = axis[_LAST] = axis[_READING]
        tracker.settle(state, axis[_READING])


_SETTLING = const(1)  # periods left until the level is held
_SETTLING_TIME = const(2)
_CENTER = const(3)
_BELOW = const(4)  # the travel on each side of the centre; 0 if it has no such side
_ABOVE = const(5)
_SLEPT_AT = const(6)  # the level that was last held
_IS_MOVING = const(7)  # it has gone further from there than noise could take it
_PEEK_SHIFT = const(8)  # until then, the level is let through once in 2^this periods
_HOLD_WORDS = const(9)

_MOVING_BANDS = const(4)


@micropython.viper
def _hold_and_scale(axis: ptr32, state: ptr32) -> object:
    # Whole counts. The largest product is 65535 * FULL, which is below 2^31.
    frame = axis
    while True:
        level = axis[_LEVEL]
        moved = level - axis[_ANCHOR]
        settling = state[_SETTLING]
        if (moved if moved > 0 else 0 - moved) > axis[_BAND]:
            if not settling:
                state[_SLEPT_AT] = axis[_ANCHOR]
                state[_IS_MOVING] = 0
            if not state[_IS_MOVING]:
                woke = level - state[_SLEPT_AT]
                if (woke if woke > 0 else 0 - woke) > _MOVING_BANDS * axis[_BAND]:
                    state[_IS_MOVING] = 1
            axis[_ANCHOR] = axis[_HELD] = level
            state[_SETTLING] = state[_SETTLING_TIME]
            frame[_UNSETTLED] = 1
        elif settling:
            left = settling - frame[_PERIODS]
            frame[_UNSETTLED] = 1
            if left <= 0:
                axis[_ANCHOR] = axis[_HELD] = level
                axis[_MEAN] = left = 0
            elif state[_IS_MOVING] or (left ^ settling) >> state[_PEEK_SHIFT]:
                axis[_HELD] = level
            state[_SETTLING] = left
        elif axis[_MEAN]:
            crept = axis[_MEAN] - axis[_ANCHOR]
            usual_band = axis[_NOISE] * 5 >> 6  # 1.25 times the noise, in counts
            if usual_band < (crept if crept > 0 else 0 - crept) < axis[_BAND]:
                axis[_ANCHOR] = axis[_HELD] = axis[_MEAN]
            axis[_MEAN] = 0

        offset = axis[_HELD] - state[_CENTER] + _NO_DRIFT
        if offset < axis[_DRIFT_LOW]:
            distance = axis[_DRIFT_LOW] - offset
            travel = state[_BELOW] + axis[_DRIFT_LOW] - _NO_DRIFT if state[_BELOW] else 0
            sign = -1
        else:
            distance = offset - axis[_DRIFT_HIGH]
            travel = state[_ABOVE] - axis[_DRIFT_HIGH] + _NO_DRIFT if state[_ABOVE] else 0
            sign = 1
        if distance <= 0 or travel <= 0:
            axis[_POSITION] = _ZERO
        elif distance < travel:
            axis[_POSITION] = _ZERO + sign * ((distance * _FULL + (travel >> 1)) // travel)
        else:
            axis[_POSITION] = _ZERO + sign * _FULL

        if not axis[_NEXT]:
            break
        axis = ptr32(uint(axis) + axis[_NEXT])
        state = ptr32(uint(state) + state[_NEXT])


class HoldAndScale(Stage):
    """From the level to the position. The two steps share a function, which saves a call.

    Hold: a smoothed level still moves by a count or two. So it is followed exactly while it moves,
    and frozen once it has stayed within the band for a fifth of a second, or 25 samples if that
    is longer. A band that slow noise has widened would hide a slow hand, so the held level then
    steps after the mean of the readings. Noise alone wakes it now and then, so until it has gone
    four bands from where it slept, it is followed only about six times in that fifth of a second.

    Scale: a stick's rest is not half way between its ends, so each side has its own scale.

        position = (level - rest) / |end - rest|,  within -1..1
    """

    made_from = ("travels", "rate_hz")

    def __init__(self, travels: "list[Travel]", rate_hz: int) -> None:
        super().__init__(_hold_and_scale, len(travels), _HOLD_WORDS)
        for state, (low, center, high) in zip(self.records, travels):
            state[_SETTLING_TIME] = max(HOLD_MS * rate_hz // 1000, 25)
            while state[_SETTLING_TIME] >> state[_PEEK_SHIFT] > 7:
                state[_PEEK_SHIFT] += 1
            state[_CENTER], state[_BELOW], state[_ABOVE] = center, center - low, high - center

    def reset(self, state: ptr32, axis: ptr32, frame: ptr32) -> None:
        axis[_ANCHOR] = axis[_HELD] = axis[_LEVEL]
        state[_IS_MOVING] = 1
        state[_SETTLING] = 0 if axis[_LEVEL] == state[_CENTER] else state[_SETTLING_TIME]


_DEADZONE = const(1)  # radii, where FULL is the calibrated end
_LIVE_ZONE = const(2)  # from the deadzone's edge to the margin's
_CURVE = const(3)  # percent
_LEAST = const(4)  # Q15
_LONGEST = const(5)  # FULL for a circle; for a square, enough to reach the corners
_FLIP_X = const(6)
_FLIP_Y = const(7)
_REST_SQUARED = const(8)
_OUTLINE_WORDS = const(9)

_ON_AXIS = const(256)  # half a degree, at full
_NARROWEST_REST = const(983)  # 3%: with no deadzone, a stick could never be seen at rest
_WHOLE = const(10000)  # options come in hundredths of a percent


@micropython.viper
def _outline(frame: ptr32, state: ptr32) -> object:
    # Sizes are kept apart from their signs. The largest products are 65535 * FULL and
    # 2 * FULL^2, both below 2^31.
    x = frame[_POSITION] - _ZERO
    y = frame[_Y + _POSITION] - _ZERO
    squared = x * x + y * y
    frame[_RESTING] = 1 if squared <= state[_REST_SQUARED] else 0
    if squared <= state[_DEADZONE] * state[_DEADZONE]:
        frame[_POSITION] = frame[_Y + _POSITION] = _ZERO
        return None
    x_sign = (x >> 31) | 1
    y_sign = (y >> 31) | 1
    x *= x_sign
    y *= y_sign

    # A guess within 7%, then two Newton steps. Rounding up keeps the result in the circle.
    radius = x + (y * 3 >> 3) if x > y else y + (x * 3 >> 3)
    radius = (radius + squared // radius) >> 1
    radius = (radius + squared // radius) >> 1
    if radius * radius < squared:
        radius += 1

    length = (radius - state[_DEADZONE]) * _FULL // state[_LIVE_ZONE]
    if length < _FULL:
        if state[_CURVE]:
            cube = (length * length >> 15) * length >> 15
            length -= (length - cube) * state[_CURVE] // 100
        length += (_FULL - length) * state[_LEAST] >> 15
        x = x * length // radius
        y = y * length // radius
    else:
        # Pressed into the margin beside an axis, it eases onto that axis and is exactly full.
        ease = length - _FULL if length - _FULL < _ON_AXIS else _ON_AXIS
        if length > state[_LONGEST]:
            length = state[_LONGEST]
        minor = x if x < y else y
        major = (x + y - minor) * length // radius
        if minor < ease + ease:
            minor = (minor - ease) << 1 if minor > ease else 0
        minor = minor * length // radius
        if minor < _ON_AXIS or major > _FULL:
            major = _FULL
        if minor > _FULL:
            minor = _FULL
        x, y = major if x >= y else minor, minor if x >= y else major

    frame[_POSITION] = _ZERO - x * x_sign if state[_FLIP_X] else _ZERO + x * x_sign
    frame[_Y + _POSITION] = _ZERO - y * y_sign if state[_FLIP_Y] else _ZERO + y * y_sign


class Outline(Stage):
    """Keep the position's direction, and give it its final length.

    A stick does not return to quite the same rest, nor reach quite the same end. So with
    t = (radius - deadzone) / (1 - margin - deadzone), kept within 0..1:

        length = anti_deadzone + (1 - anti_deadzone) * (t + curve * (t³ - t)),  or 0 if t = 0

    For a square, t may pass 1, and each axis is limited instead. In the margin, a direction within
    half a degree of an axis eases onto it, so that a full push reads exactly full.
    """

    made_from = ("deadzone", "margin", "curve", "anti_deadzone", "shape", "invert_x", "invert_y")

    def __init__(
        self,
        deadzone: int,
        margin: int,
        curve: int,
        anti_deadzone: int,
        shape: str,
        invert_x: bool,
        invert_y: bool,
    ) -> None:
        super().__init__(_outline, 1, _OUTLINE_WORDS)
        state = self.records[0]
        state[_DEADZONE] = deadzone * _FULL // _WHOLE
        state[_LIVE_ZONE] = (_WHOLE - margin) * _FULL // _WHOLE - state[_DEADZONE]
        state[_CURVE] = curve
        state[_LEAST] = (anti_deadzone << 15) // _WHOLE
        state[_LONGEST] = _FULL if shape == "circle" else 2 * _FULL + 1
        state[_FLIP_X], state[_FLIP_Y] = invert_x, invert_y
        state[_REST_SQUARED] = max(state[_DEADZONE], _NARROWEST_REST) ** 2
