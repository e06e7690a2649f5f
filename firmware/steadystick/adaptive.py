"""A spring that is slack at rest and stiff in motion.

Each sample it predicts the reading from its own rate, so a steady move has no lag, and then
corrects position and rate as a critically damped tracker does. Errors that keep to one side,
and speed, stiffen it; left alone it relaxes like an ever longer average.
A reading far from the prediction is believed only when the next one is far off too.
"""

from ._checks import integer, noise_q4, sample_rate
from ._viper import const, micropython, ptr32, words
from .filter import Filter

# Distances are Q12 counts. Positions stay within 2^28 of zero, so rates and errors stay
# within 2^29, and their differences within 2^30. Stiffness is a Q30 fraction below 3/4.
_VALUE = const(0)
_POSITION = const(1)  # biased
_RATE = const(2)  # a sample, biased
_TREND = const(3)  # a short average of the error, biased
_UNREST = const(4)  # a short average of the error's size
_STIFFNESS = const(5)
_DOUBTED = const(6)  # the last reading, biased, if it was not believed; otherwise 0
_NOISE = const(7)
_TREND_LIMIT = const(8)  # noise alone seldom takes the trend past this
_URGE_GAIN = const(9)  # stiffness for each unit of urge: an eighth for an urge of one noise
_SLACKEST = const(10)
_WORDS = const(11)

_BIAS = const(1 << 29)
_EDGE = const(65535 << 12)
_STIFFEST = const(5 << 27)
_AFTER_JUMP = const(1 << 27)
_SLACK = const(1 << 24)  # below this the stick is taken to be at rest


@micropython.viper
def _track(state: ptr32, sample: int) -> int:
    start = state[_POSITION] - _BIAS
    position = start + (state[_RATE] - _BIAS)
    if position > _EDGE:
        position = _EDGE
    elif position < -_EDGE:
        position = -_EDGE
    rate = position - start
    reading = sample << 12
    error = reading - position
    miss = error if error > 0 else 0 - error
    noise = state[_NOISE]

    if (miss - 3 * noise) >> 2 <= state[_UNREST]:  # an ordinary reading
        state[_DOUBTED] = 0
        state[_UNREST] += (miss - state[_UNREST]) >> 3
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
    elif output < -65535:
        output = -65535
    state[_VALUE] = output
    return output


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
        noise_q12 = noise_q4(noise) << 8
        rate_hz = sample_rate(rate_hz)
        steadiness = integer("steadiness", steadiness, 25, 400)
        noise_q12 = max(noise_q12 * steadiness // 100, 1024)  # whole counts are a noise too
        state = words(_WORDS)
        state[_NOISE] = noise_q12
        state[_TREND_LIMIT] = noise_q12 * 17 // 32
        state[_URGE_GAIN] = (1 << 27) // noise_q12
        # Slack enough to average for about 1/6 s, yet never so slack that rounding stalls it.
        slackest = (400 << 30) // ((rate_hz + 300) * steadiness)
        state[_SLACKEST] = max(12 << 15, min(slackest, _SLACK))
        super().__init__(_track, state, initial)

    def _fill(self, value: int) -> None:
        state = self._state
        state[_POSITION] = _BIAS + (value << 12)
        state[_RATE] = state[_TREND] = _BIAS
        state[_UNREST] = state[_DOUBTED] = 0
        state[_STIFFNESS] = state[_SLACKEST]
