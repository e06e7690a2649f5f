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

from ..support.viper import micropython, object, ptr32, uint
from ..support.words import NEXT

# One call tracks each record in a chain. These two are in whole counts:
READING = 1
LEVEL = 2
# Distances are Q12 counts. Positions stay within 2^28 of zero, so rates and errors stay
# within 2^29, and their differences within 2^30. Stiffness is a Q30 fraction below 3/4.
ESTIMATE = 3  # the position
RATE = 4  # in each sample
TREND = 5
USUAL_ERROR = 6  # a short average of the error's size
STIFFNESS = 7
OUTLIER = 8  # 1 + the last reading, if it was ignored; otherwise 0
_SIGMA = 9
_DRIVE_GAIN = 10
_SLACKEST = 11
_STEADINESS = 12
IS_WARY = 13  # at a low rate a move can end between samples, so never run ahead of one
TRACKER_WORDS = 14

FRACTION_BITS = 12
SLOW_HZ = 200
_LARGEST = 65535
_EDGE = _LARGEST << FRACTION_BITS
_LEAST_SIGMA = 1 << 10  # whole counts are a noise too
_STIFFEST = 5 << 27
_AFTER_JUMP = 1 << 27
_AT_REST = 1 << 24  # a stiffness of 1/64


@micropython.viper
def track(state: ptr32, _unused: object) -> object:
    while True:
        sigma = state[_SIGMA]
        start = state[ESTIMATE]
        position = start + state[RATE]
        if position > _EDGE:
            position = _EDGE
        elif position < -_EDGE:
            position = -_EDGE
        rate = position - start
        reading = state[READING] << FRACTION_BITS
        error = reading - position
        distance = abs(error)

        if (distance - 3 * sigma) >> 2 <= state[USUAL_ERROR]:
            state[OUTLIER] = 0
            state[USUAL_ERROR] = state[USUAL_ERROR] + ((distance - state[USUAL_ERROR]) >> 3)
            trend = state[TREND] + ((error - state[TREND]) >> 4)
            state[TREND] = trend

            drive = abs(trend) - ((sigma + (sigma >> 4)) >> 1)
            if drive < 0:
                drive = 0
            drive += abs(rate) >> 3
            if drive > sigma << 3:
                drive = sigma << 3
            gain = state[STIFFNESS] >> 15
            stiffness = state[STIFFNESS] + drive * state[_DRIVE_GAIN] - (gain * gain >> 3) * 3
            if stiffness > _STIFFEST:
                stiffness = _STIFFEST
            elif stiffness < state[_SLACKEST]:
                stiffness = state[_SLACKEST]
            state[STIFFNESS] = stiffness

            # k * error and k² * error, each from two products that fit.
            gain = stiffness >> 15
            pull = (error >> 15) * gain + (((error & 0x7FFF) * gain + 0x4000) >> 15)
            push = (pull >> 15) * gain + (((pull & 0x7FFF) * gain + 0x4000) >> 15)
            position += pull + pull - push
            rate += push
            output = position
            if stiffness > _AT_REST:
                output += trend >> 2  # makes up some of the lag in a curve
                if state[IS_WARY] and (rate if output > reading else 0 - rate) > sigma:
                    output = reading
            else:
                rate -= (rate + 15 if rate > 0 else rate) >> 4  # leaks away, right down to 0
        elif not state[OUTLIER]:  # perhaps a spike: coast, though not past a stick that stopped
            state[OUTLIER] = reading + 1
            output = position
            if (error ^ rate) < 0:
                output = start if ((reading - start) ^ rate) < 0 else reading
        else:
            rate = reading + 1 - state[OUTLIER]
            speed = abs(rate)
            position = reading
            if speed < sigma << 2:  # the two differ only by noise
                position -= rate >> 1
                rate = 0
            output = position
            state[OUTLIER] = state[TREND] = 0
            state[USUAL_ERROR] = state[USUAL_ERROR] + ((speed - state[USUAL_ERROR]) >> 3)
            state[STIFFNESS] = _AFTER_JUMP

        state[ESTIMATE] = position
        state[RATE] = rate
        state[LEVEL] = (output + 2048) >> FRACTION_BITS  # which may pass an end
        if not state[NEXT]:
            break
        state = ptr32(uint(state) + state[NEXT])


def tune(state: ptr32, noise: int) -> None:
    """Tell it the RMS noise, in sixteenths of a count."""
    scaled = noise * state[_STEADINESS]  # in 1600ths of a count
    sigma = state[_SIGMA] = max((scaled // 25 << 6) + (scaled % 25 << 6) // 25, _LEAST_SIGMA)
    state[_DRIVE_GAIN] = (1 << 27) // sigma


def settle(state: ptr32) -> None:
    """Put it at rest on its reading."""
    state[ESTIMATE] = state[READING] << FRACTION_BITS
    state[RATE] = state[TREND] = state[USUAL_ERROR] = state[OUTLIER] = 0
    state[STIFFNESS] = state[_SLACKEST]


def prepare(state: ptr32, rate_hz: int, steadiness: int) -> None:
    # Slack enough to average for about 1/6 s, yet never so slack that rounding stalls it.
    slackest = (400 << 30) // ((rate_hz + 300) * steadiness)
    state[_SLACKEST] = max(12 << 15, min(slackest, _AT_REST))
    state[_STEADINESS] = steadiness
