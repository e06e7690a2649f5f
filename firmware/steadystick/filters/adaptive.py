"""A spring that is slack at rest and stiff in motion.

Each sample it predicts the reading from its own rate, so a steady move has no lag, and then
corrects position and rate as a critically damped tracker does. Errors that keep to one side,
and speed, stiffen it; left alone it relaxes like an ever longer average.
A reading far from the prediction is believed only when the next one is far off too.
"""

from .._numbers import integer, noise_q4, sample_rate
from .._viper import address, const, micropython, object, ptr32, uint, words
from .base import LIMIT, Filter

# One call can track several signals. Each has a lane of the port, and a lane of the state.
_LANE = const(64)
_RAW = const(1)  # the port: a sample in, plus the offset
_LEVEL = const(2)  # the result out, plus the offset
_NOISE = const(3)  # Q4
_LANES = const(4)  # their size in bytes

# Distances are Q12 counts. Positions stay within 2^28 of zero, so rates and errors stay
# within 2^29, and their differences within 2^30. Stiffness is a Q30 fraction below 3/4.
_POSITION = const(0)  # biased
_RATE = const(1)  # a sample, biased
_TREND = const(2)  # a short average of the error, biased
_UNREST = const(3)  # a short average of the error's size
_STIFFNESS = const(4)
_DOUBTED = const(5)  # the last reading, biased, if it was not believed; otherwise 0
_TOLD = const(6)  # the port's noise, from which the next three were worked out
_SIGMA = const(7)
_TREND_LIMIT = const(8)  # noise alone seldom takes the trend past this
_URGE_GAIN = const(9)  # stiffness for each unit of urge: an eighth for an urge of one noise
_SLACKEST = const(10)
_STEADINESS = const(11)
_OFFSET = const(12)  # keeps the port's words non-negative
_LEASHED = const(13)  # at a low rate a move can end between samples, so never run ahead of one

_BIAS = const(1 << 29)
_EDGE = const(65535 << 12)
_STIFFEST = const(5 << 27)
_AFTER_JUMP = const(1 << 27)
_SLACK = const(1 << 24)  # below this the stick is taken to be at rest


@micropython.viper
def track(port_at: uint, state: ptr32) -> object:
    state_at = uint(state)  # `state` comes as a pointer, since that keeps it in a register
    lane = ptr32(port_at)[_LANES]
    while lane:
        lane -= _LANE
        port = ptr32(port_at + lane)
        state = ptr32(state_at + lane)
        if port[_NOISE] ^ state[_TOLD]:
            state[_TOLD] = port[_NOISE]
            noise = state[_TOLD] * state[_STEADINESS]
            noise = (noise // 25 << 6) + (noise % 25 << 6) // 25
            if noise < 1024:  # whole counts are a noise too
                noise = 1024
            state[_SIGMA] = noise
            state[_TREND_LIMIT] = (noise + (noise >> 4)) >> 1
            state[_URGE_GAIN] = (1 << 27) // noise
        noise = state[_SIGMA]

        start = state[_POSITION] - _BIAS
        position = start + (state[_RATE] - _BIAS)
        if position > _EDGE:
            position = _EDGE
        elif position < -_EDGE:
            position = -_EDGE
        rate = position - start
        reading = (port[_RAW] - state[_OFFSET]) << 12
        error = reading - position
        miss = error if error > 0 else 0 - error

        if (miss - 3 * noise) >> 2 <= state[_UNREST]:  # an ordinary reading
            state[_DOUBTED] = 0
            state[_UNREST] = state[_UNREST] + ((miss - state[_UNREST]) >> 3)
            trend = state[_TREND] - _BIAS
            trend += (error - trend) >> 4
            state[_TREND] = trend + _BIAS

            urge = (trend if trend > 0 else 0 - trend) - state[_TREND_LIMIT]
            if urge < 0:
                urge = 0
            urge += (rate if rate > 0 else 0 - rate) >> 3
            if urge > noise << 3:
                urge = noise << 3
            stiffness = state[_STIFFNESS]
            gain = stiffness >> 15
            stiffness += urge * state[_URGE_GAIN] - (gain * gain >> 3) * 3
            if stiffness > _STIFFEST:
                stiffness = _STIFFEST
            elif stiffness < state[_SLACKEST]:
                stiffness = state[_SLACKEST]
            state[_STIFFNESS] = stiffness

            # Critical damping: position takes 2k - k^2 of the error, and rate takes k^2.
            gain = stiffness >> 15
            pull = (error >> 15) * gain + (((error & 0x7FFF) * gain + 0x4000) >> 15)
            push = (pull >> 15) * gain + (((pull & 0x7FFF) * gain + 0x4000) >> 15)
            position += pull + pull - push
            rate += push
            output = position
            if stiffness > _SLACK:
                output += trend >> 2  # makes up some of the lag in a curve
                if state[_LEASHED] and (rate > noise if output > reading else 0 - rate > noise):
                    output = reading
            else:
                rate -= (rate + 15 if rate > 0 else rate) >> 4  # leaks away, right down to 0
        elif not state[_DOUBTED]:  # perhaps a spike: coast, though not past a stick that stopped
            state[_DOUBTED] = reading + _BIAS
            output = position
            if (error ^ rate) < 0:
                output = start if ((reading - start) ^ rate) < 0 else reading
        else:  # twice in a row is a real jump: start afresh from the two readings
            rate = reading - (state[_DOUBTED] - _BIAS)
            miss = rate if rate > 0 else 0 - rate
            position = reading
            if miss < noise << 2:
                position -= rate >> 1
                rate = 0
            output = position
            state[_DOUBTED] = 0
            state[_UNREST] += (miss - state[_UNREST]) >> 3
            state[_TREND] = _BIAS
            state[_STIFFNESS] = _AFTER_JUMP

        state[_POSITION] = position + _BIAS
        state[_RATE] = rate + _BIAS
        output = (output + 2048) >> 12
        if output > 65535:
            output = 65535
        output += state[_OFFSET]
        port[_LEVEL] = output if output > 0 else 0


def _settle(state: ptr32, lane: int, value: int) -> None:
    state[lane + _POSITION] = _BIAS + (value << 12)
    state[lane + _RATE] = state[lane + _TREND] = _BIAS
    state[lane + _UNREST] = state[lane + _DOUBTED] = 0
    state[lane + _STIFFNESS] = state[lane + _SLACKEST]


def checked_steadiness(steadiness: int) -> int:
    return integer("steadiness", steadiness, 25, 400)


def new_state(values: "list[int]", rate_hz: int, steadiness: int) -> ptr32:
    """Return the state for `track`, with a lane at rest on each of `values`."""
    state = words(len(values) * _LANE // 4)
    # Slack enough to average for about 1/6 s, yet never so slack that rounding stalls it.
    slackest = (400 << 30) // ((rate_hz + 300) * steadiness)
    for place, value in enumerate(values):
        lane = place * _LANE // 4
        state[lane + _TOLD] = _BIAS  # no noise is this, so the first sample works them out
        state[lane + _LEASHED] = rate_hz <= 200
        state[lane + _STEADINESS] = steadiness
        state[lane + _SLACKEST] = max(12 << 15, min(slackest, _SLACK))
        _settle(state, lane, value)
    return state


@micropython.viper
def _track_one(parts: object, sample: int) -> int:
    track, port_at, state_at = parts
    port = ptr32(uint(port_at))
    port[_RAW] = sample + 65535
    track(port_at, state_at)
    value = port[_LEVEL] - 65535
    port[0] = value
    return value


class AdaptiveSpring(Filter):
    """Steady at rest and without lag in motion, given the input's RMS `noise` in counts.

    `steadiness` is a percentage: above 100 it is calmer, and below 100 quicker.
    """

    def __init__(
        self,
        noise: float,
        rate_hz: int = 1000,
        initial: "int | None" = None,
        *,
        steadiness: int = 100,
    ) -> None:
        self._state = port = words(_LANES + 1)
        port[_LANES] = _LANE
        self.noise = noise
        self.rate_hz = sample_rate(rate_hz)
        self._tracker = new_state([0], self.rate_hz, checked_steadiness(steadiness))
        self._tracker[_OFFSET] = LIMIT
        super().__init__(_track_one, port, initial)

    @property
    def noise(self) -> float:
        """The noise that it was told. Setting it to an integer allocates nothing."""
        return self._noise

    @noise.setter
    def noise(self, noise: float) -> None:
        self._state[_NOISE] = noise_q4(noise)
        self._noise = noise

    def _argument(self) -> object:
        return track, address(self._state), address(self._tracker)

    def _fill(self, value: int) -> None:
        _settle(self._tracker, 0, value)
