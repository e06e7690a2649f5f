"""The arithmetic of `AdaptiveSpring`: a spring that is slack at rest and stiff in motion.

A fixed filter must choose between jitter and lag. This one predicts each reading from its own rate,
so a steady move has no lag, and corrects itself as a critically damped tracker of stiffness k.
Errors that keep to one side stiffen it, as does speed. Left alone it relaxes, like an ever longer
average. For each sample, with noise σ:

    position += rate                  error = reading - position
    trend += (error - trend) / 16
    drive = max(|trend|/σ - 17/32, 0) + |rate| / 8σ
    k += drive/8 - 3k²/8              kept between 4 / (rate_hz + 300) and 5/8
    position += (2k - k²) error       rate += k² error
    k > 1/64:  output = position + trend/4
    else:      output = position, and the rate leaks by a sixteenth

An outlier, further from the prediction than 3σ plus four times the usual error, is ignored once.
If the next reading is one too, the tracker starts afresh from those two. `steadiness` scales σ
and the slackest k, and the drive counts for at most 8.
"""

from .._viper import const, micropython, object, ptr32, uint

# The signal's record. One call tracks each record in a chain.
_NEXT = const(0)
_READING = const(1)  # in, plus the offset
_LEVEL = const(2)  # out, plus the offset
_NOISE = const(3)  # in sixteenths of a count
_EXPECTED = const(4)  # out: the next reading that it foresees, within 0..65535

# The state's words come after those, so that one record can serve as both.
# Distances are Q12 counts. Positions stay within 2^28 of zero, so rates and errors stay
# within 2^29, and their differences within 2^30. Stiffness is a Q30 fraction below 3/4.
_ESTIMATE = const(5)  # the position, biased
_RATE = const(6)  # in each sample, biased
_TREND = const(7)  # biased
_USUAL_ERROR = const(8)  # a short average of the error's size
_STIFFNESS = const(9)
_OUTLIER = const(10)  # the last reading, biased, if it was ignored; otherwise 0
_KNOWN_NOISE = const(11)  # the _NOISE from which the next three were worked out
_SIGMA = const(12)
_TREND_LIMIT = const(13)  # noise alone seldom takes the trend past this
_DRIVE_GAIN = const(14)
_SLACKEST = const(15)
_STEADINESS = const(16)
_OFFSET = const(17)  # keeps a signed signal's words positive
_LEAST_LEVEL = const(18)
_IS_WARY = const(19)  # at a low rate a move can end between samples, so never run ahead of one
WORDS = const(20)

_BIAS = const(1 << 29)
_EDGE = const(65535 << 12)
_LEAST_SIGMA = const(1 << 10)  # whole counts are a noise too
_STIFFEST = const(5 << 27)
_AFTER_JUMP = const(1 << 27)
_AT_REST = const(1 << 24)  # a stiffness of 1/64
SLOW_HZ = const(200)


@micropython.viper
def track(signal: ptr32, state: ptr32) -> object:
    while True:
        if signal[_NOISE] != state[_KNOWN_NOISE]:
            state[_KNOWN_NOISE] = signal[_NOISE]
            scaled = state[_KNOWN_NOISE] * state[_STEADINESS]  # in 1600ths of a count
            sigma = (scaled // 25 << 6) + (scaled % 25 << 6) // 25
            if sigma < _LEAST_SIGMA:
                sigma = _LEAST_SIGMA
            state[_SIGMA] = sigma
            state[_TREND_LIMIT] = (sigma + (sigma >> 4)) >> 1
            state[_DRIVE_GAIN] = (1 << 27) // sigma
        sigma = state[_SIGMA]

        start = state[_ESTIMATE] - _BIAS
        position = start + (state[_RATE] - _BIAS)
        if position > _EDGE:
            position = _EDGE
        elif position < -_EDGE:
            position = -_EDGE
        rate = position - start
        reading = (signal[_READING] - state[_OFFSET]) << 12
        error = reading - position
        distance = error if error > 0 else 0 - error

        if (distance - 3 * sigma) >> 2 <= state[_USUAL_ERROR]:
            state[_OUTLIER] = 0
            state[_USUAL_ERROR] = state[_USUAL_ERROR] + ((distance - state[_USUAL_ERROR]) >> 3)
            trend = state[_TREND] - _BIAS
            trend += (error - trend) >> 4
            state[_TREND] = trend + _BIAS

            drive = (trend if trend > 0 else 0 - trend) - state[_TREND_LIMIT]
            if drive < 0:
                drive = 0
            drive += (rate if rate > 0 else 0 - rate) >> 3
            if drive > sigma << 3:
                drive = sigma << 3
            gain = state[_STIFFNESS] >> 15
            stiffness = state[_STIFFNESS] + drive * state[_DRIVE_GAIN] - (gain * gain >> 3) * 3
            if stiffness > _STIFFEST:
                stiffness = _STIFFEST
            elif stiffness < state[_SLACKEST]:
                stiffness = state[_SLACKEST]
            state[_STIFFNESS] = stiffness

            # k * error and k² * error, each from two products that fit.
            gain = stiffness >> 15
            pull = (error >> 15) * gain + (((error & 0x7FFF) * gain + 0x4000) >> 15)
            push = (pull >> 15) * gain + (((pull & 0x7FFF) * gain + 0x4000) >> 15)
            position += pull + pull - push
            rate += push
            output = position
            if stiffness > _AT_REST:
                output += trend >> 2  # makes up some of the lag in a curve
                if state[_IS_WARY] and (rate > sigma if output > reading else 0 - rate > sigma):
                    output = reading
            else:
                rate -= (rate + 15 if rate > 0 else rate) >> 4  # leaks away, right down to 0
        elif not state[_OUTLIER]:  # perhaps a spike: coast, though not past a stick that stopped
            state[_OUTLIER] = reading + _BIAS
            output = position
            if (error ^ rate) < 0:
                output = start if ((reading - start) ^ rate) < 0 else reading
        else:
            rate = reading - (state[_OUTLIER] - _BIAS)
            speed = rate if rate > 0 else 0 - rate
            position = reading
            if speed < sigma << 2:  # the two differ only by noise
                position -= rate >> 1
                rate = 0
            output = position
            state[_OUTLIER] = 0
            state[_USUAL_ERROR] += (speed - state[_USUAL_ERROR]) >> 3
            state[_TREND] = _BIAS
            state[_STIFFNESS] = _AFTER_JUMP

        state[_ESTIMATE] = position + _BIAS
        state[_RATE] = rate + _BIAS
        level = (output + 2048) >> 12
        if level > 65535:
            level = 65535
        level += state[_OFFSET]
        signal[_LEVEL] = level if level > 0 else state[_LEAST_LEVEL]
        expected = (position + rate + 2048) >> 12
        signal[_EXPECTED] = (0 if expected < 0 else 65535) if expected >> 16 else expected

        if not signal[_NEXT]:
            break
        signal = ptr32(uint(signal) + signal[_NEXT])
        state = ptr32(uint(state) + state[_NEXT])


def prepare(state: ptr32, rate_hz: int, steadiness: int, offset: int = 0) -> None:
    # Slack enough to average for about 1/6 s, yet never so slack that rounding stalls it.
    slackest = (400 << 30) // ((rate_hz + 300) * steadiness)
    state[_SLACKEST] = max(12 << 15, min(slackest, _AT_REST))
    state[_KNOWN_NOISE] = _BIAS  # no noise is this, so the first sample works out σ
    state[_IS_WARY] = rate_hz <= SLOW_HZ
    state[_STEADINESS] = steadiness
    state[_OFFSET], state[_LEAST_LEVEL] = offset, 1 if offset else 0


def settle(state: ptr32, value: int) -> None:
    """Put it at rest on `value`."""
    state[_ESTIMATE] = _BIAS + (value << 12)
    state[_RATE] = state[_TREND] = _BIAS
    state[_USUAL_ERROR] = state[_OUTLIER] = 0
    state[_STIFFNESS] = state[_SLACKEST]
