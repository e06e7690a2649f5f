"""Noise: keep measuring each axis's noise, since the filter and the hold are tuned by it.

Noise changes, as when a motor starts. But stillness is easy to buy by taking a hand for noise.
So an estimate rises only on what no hand does, and falls whenever a quieter time is seen.

The stage takes a turn every few samples, and adds to some sums. A *block* of turns lasts about an
eighth of a second, and a *window* of blocks half a second. With r for a reading:

    white noise    0.52 × mean |r[n] - 2 r[n-1] + r[n-2]|, over a block. These second differences
                   keep changing sign under noise. A hand's keep their sign, and are not believed.
                   It follows by an eighth in each block, or at once after two blocks that are
                   1.5 times as loud, or three that are 0.6 times.
    hum            0.63 × mean |r - r at the last turn|, in three blocks in a row in which those
                   first differences mostly reverse. It is forgotten when they fall to a third.
    slow noise     1.12 × mean |r - baseline|, in five windows in a row that are alike, and stay
                   centred on the baseline. This is 1/f noise, or aliased PWM. Over 250 is a tremor.
    quantization   half of the smallest step, once it has been undone four times in a row.

The noise is the largest of these. The hold's band is 1.25 times the noise. Slow noise gets through
the filter, so under it the band is 2.5 times the level's usual excursion from the baseline.
"""

from .._numbers import noise_q4
from .._viper import const, micropython, object, ptr32, uint
from ..rules import COARSEST, NOISIEST, RAIL
from .core import Stage

# The frame's words, as core.py has them.
_NEXT = const(0)
_READING = const(1)
_LEVEL = const(2)
_NOISE = const(3)
_RECENT = const(15)
_BAND = const(8)
_MEAN = const(11)
_NOISE_LIMIT = const(6)
_PERIODS = const(40)
_LONGEST_BURST = const(53)
_ALERT = const(44)
_UNSETTLED = const(46)
_TURN = const(47)

# A block's sums, in whole counts. It has at most 80 turns, so none passes 2^25.
_SECOND_DIFFERENCES = const(1)  # their sizes, a pair at each turn
_SAME_SIGN = const(2)  # those pairs that went the same way
_FIRST_DIFFERENCES = const(3)  # their sizes
_REVERSALS = const(4)  # those that went against the one before
_OFFSETS = const(5)  # from the baseline; biased
_DEVIATIONS = const(6)  # their sizes
_EXCURSION = const(7)  # the level's furthest from the baseline, in the whole window
# What the sums are taken with.
_TURNS_LEFT = const(8)
_TURNS = const(9)  # in a block
_STRIDE = const(10)  # the least samples between turns, or 0 if every sample has one
_BASELINE = const(11)
_LAST_READING = const(12)
_WAS_FALLING = const(13)
_PAIR_CAP = const(14)  # so that a spike or a step counts for little
_SMALLEST_STEP = const(15)  # and a little more
_FLICKERS = const(16)  # steps of that size in a row that each undid the last
# What a block has shown.
_BLOCK_OFFSET = const(17)  # its mean, biased; 0 once the window has counted it
_AT_RAIL = const(18)
# The estimates. Noises are in sixteenths of a count, at most 8000 counts, so below 2^17.
_WHITE = const(19)
_LAST_WHITE = const(20)  # as the last odd block measured it
_ODD_BLOCKS = const(21)  # in a row, that were far louder (+) or quieter (-); biased
_COLORED = const(22)  # hum or slow noise, or 0
_COLORED_STEP = const(23)  # the first difference when that was learned
_LARGER = const(24)  # of the white and the colored
_SLOW_BAND = const(25)  # in whole counts
_HUM_BLOCKS = const(26)
_HUM_SUM = const(27)
# A window's sums, and what the steady windows have shown.
_BLOCKS_DONE = const(28)
_BLOCKS = const(29)  # in a window
_WINDOW_OFFSET = const(30)  # biased
_WINDOW_DEVIATION = const(31)
_WINDOW_STEP = const(32)
_HAS_MOVED = const(33)
_STEADY_WINDOWS = const(34)
_ONE_SIDED_WINDOWS = const(35)
_USUAL_DEVIATION = const(36)
_USUAL_EXCURSION = const(37)
_RAIL = const(38)  # these two are from rules.py
_NOISIEST = const(39)
_IS_MEASURED = const(40)
_WORDS = const(41)

_BIAS = const(1 << 27)
_SIZE_MASK = const(0xFFF)  # a quick bound on a spike; a real move that large shows in the offsets
_LEAST_CAP = const(300)
_LARGEST = const(8000 << 4)
_FLICKERS_NEEDED = const(4)
_LOUD_BLOCKS_NEEDED = const(2)
_QUIET_BLOCKS_NEEDED = const(3)
_HUM_BLOCKS_NEEDED = const(3)
_WINDOWS_NEEDED = const(5)
_HAND = const(400)  # counts: no slow noise moves a block's mean this far
_TREMOR = const(250 << 4)  # a slow wobble of more than this RMS is a hand's
_LIMIT_OF_NOISE_X32 = const(9)  # 4.5, from sixteenths to counts
_LEAST_LIMIT = const(64)
_WIDEST_BAND = const(1000)
# From a mean size in counts to an RMS in sixteenths.
_PAIR_TO_RMS_X8 = const(33)  # as for white noise
_STEP_TO_RMS = const(10)  # as for a sine
_DEVIATION_TO_RMS = const(18)
_BAND_OF_NOISE_X64 = const(5)  # 1.25, from sixteenths to counts
_TURNS_A_SECOND = const(160)  # at most, where there are strides


@micropython.viper
def _estimate_white_and_hum(state: ptr32, loudest_hum: int) -> object:
    turns = state[_TURNS]
    measured = (state[_SECOND_DIFFERENCES] * _PAIR_TO_RMS_X8 >> 3) // turns
    deviation = state[_DEVIATIONS] * _DEVIATION_TO_RMS // turns
    if measured * 5 > deviation * 8:  # a ripple that alternates is no larger than it deviates
        measured = deviation
    if measured > _LARGEST:
        measured = _LARGEST
    white = state[_WHITE]
    offset = (state[_OFFSETS] - _BIAS) // turns
    mean = state[_BASELINE] + offset
    margin = state[_RAIL] + (white >> 3)  # twice the noise
    is_clear = margin <= mean <= 65535 - margin and margin <= state[_LAST_READING] <= 65535 - margin
    state[_AT_RAIL] = 0 if is_clear else 1

    odd_blocks = state[_ODD_BLOCKS] - _BIAS
    is_hand = state[_SAME_SIGN] * 3 > state[_SECOND_DIFFERENCES]
    is_too_high = is_hand and measured > white
    is_clipped = state[_AT_RAIL] != 0 and measured <= white
    is_odd = measured * 2 > white * 3 or measured * 5 < white * 3
    if is_too_high or is_clipped:
        odd_blocks = 0
    elif not state[_IS_MEASURED]:
        white = measured
        state[_IS_MEASURED] = 1
    elif is_odd:
        side = 1 if measured > white else -1
        odd_blocks = odd_blocks + side if odd_blocks * side > 0 else side
        if odd_blocks == _LOUD_BLOCKS_NEEDED or odd_blocks == -_QUIET_BLOCKS_NEEDED:
            white = (measured + state[_LAST_WHITE]) >> 1
            odd_blocks = state[_STEADY_WINDOWS] = 0
        state[_LAST_WHITE] = measured
    else:
        white += (measured - white + 4) >> 3
        odd_blocks = 0
    state[_ODD_BLOCKS] = odd_blocks + _BIAS
    state[_WHITE] = white
    state[_PAIR_CAP] = white + _LEAST_CAP  # 16 times the noise

    step = state[_FIRST_DIFFERENCES] * _STEP_TO_RMS // turns
    if step * 3 < state[_COLORED_STEP] and not state[_AT_RAIL]:  # it is gone; seen even in a move
        state[_COLORED] = state[_SLOW_BAND] = state[_COLORED_STEP] = state[_STEADY_WINDOWS] = 0
    is_reversing = state[_REVERSALS] * 5 > state[_FIRST_DIFFERENCES] * 3
    is_unexplained = step * 3 >= state[_LARGER] * 4
    if is_reversing and is_unexplained and step <= loudest_hum:
        state[_HUM_BLOCKS] += 1
        state[_HUM_SUM] += step
        if state[_HUM_BLOCKS] == _HUM_BLOCKS_NEEDED:
            state[_COLORED] = state[_COLORED_STEP] = state[_HUM_SUM] // _HUM_BLOCKS_NEEDED
            state[_HUM_BLOCKS] = state[_HUM_SUM] = 0
    else:
        state[_HUM_BLOCKS] = state[_HUM_SUM] = 0

    state[_BLOCK_OFFSET] = offset + _BIAS
    state[_WINDOW_DEVIATION] += deviation
    state[_WINDOW_STEP] += step
    state[_OFFSETS] = _BIAS
    state[_SECOND_DIFFERENCES] = state[_SAME_SIGN] = 0
    state[_FIRST_DIFFERENCES] = state[_REVERSALS] = state[_DEVIATIONS] = 0


@micropython.viper
def _estimate_slow(axis: ptr32, state: ptr32) -> object:
    offset = state[_BLOCK_OFFSET] - _BIAS
    mean = state[_BASELINE] + offset
    state[_BLOCK_OFFSET] = 0
    state[_WINDOW_OFFSET] += offset
    if offset > _HAND or offset < -_HAND:
        state[_HAS_MOVED] = 1
    state[_BLOCKS_DONE] += 1
    blocks = state[_BLOCKS_DONE]
    if blocks == state[_BLOCKS]:
        shift = offset if state[_HAS_MOVED] else (state[_WINDOW_OFFSET] - _BIAS) // blocks
        deviation = state[_WINDOW_DEVIATION] // blocks
        excursion = state[_EXCURSION]
        steady_windows = state[_STEADY_WINDOWS]
        # A window spent to one side may be a slow hand, so it counts for nothing either way.
        is_one_sided = (shift if shift > 0 else 0 - shift) * 2 > excursion + (deviation >> 6)
        state[_ONE_SIDED_WINDOWS] = state[_ONE_SIDED_WINDOWS] + 1 if is_one_sided else 0
        if deviation * 2 < state[_COLORED] and not state[_AT_RAIL]:
            state[_COLORED] = state[_SLOW_BAND] = 0
        if state[_HAS_MOVED]:  # a wide band costs most in motion, where it cannot be checked
            state[_SLOW_BAND] -= state[_SLOW_BAND] >> 4

        if (
            state[_HAS_MOVED]
            or state[_ONE_SIDED_WINDOWS] > 2
            or deviation > state[_WHITE] + _TREMOR
        ):
            steady_windows = state[_ONE_SIDED_WINDOWS] = 0
        elif is_one_sided:
            shift >>= 1 if steady_windows else 0
        else:
            usual = state[_USUAL_DEVIATION]
            furthest = state[_USUAL_EXCURSION]
            is_alike = deviation <= usual * 2 and usual <= deviation * 2
            if not is_alike or excursion > furthest * 5 // 2 + 16:
                steady_windows = 0
            if steady_windows < _WINDOWS_NEEDED:
                steady_windows += 1
            shift //= steady_windows + 1
            usual += (deviation - usual) // steady_windows
            furthest -= furthest >> 4
            if excursion > furthest or steady_windows == 1:
                furthest = excursion
            state[_USUAL_DEVIATION] = usual
            state[_USUAL_EXCURSION] = furthest
            if steady_windows == _WINDOWS_NEEDED:
                state[_COLORED] = usual if usual > state[_WHITE] else 0
                state[_COLORED_STEP] = state[_WINDOW_STEP] // blocks
                slow_band = furthest * 5 >> 1
                state[_SLOW_BAND] = slow_band if slow_band < _WIDEST_BAND else _WIDEST_BAND
        state[_STEADY_WINDOWS] = steady_windows
        state[_BASELINE] = state[_BASELINE] + shift if state[_BASELINE] + shift > 0 else 0
        state[_WINDOW_OFFSET] = _BIAS
        state[_WINDOW_DEVIATION] = state[_EXCURSION] = state[_WINDOW_STEP] = 0
        state[_BLOCKS_DONE] = state[_HAS_MOVED] = 0

    noise = state[_COLORED] if state[_COLORED] > state[_WHITE] else state[_WHITE]
    state[_LARGER] = noise
    quantum = state[_SMALLEST_STEP] << 4 if state[_FLICKERS] == _FLICKERS_NEEDED else 0
    band = (noise if noise > quantum else quantum) * _BAND_OF_NOISE_X64 >> 6
    axis[_NOISE] = noise if noise > quantum >> 1 else quantum >> 1
    axis[_NOISE_LIMIT] = (axis[_NOISE] * _LIMIT_OF_NOISE_X32 >> 5) + _LEAST_LIMIT
    axis[_BAND] = band if band > state[_SLOW_BAND] else state[_SLOW_BAND]
    axis[_MEAN] = mean if state[_SLOW_BAND] > band and mean > 0 else 0


@micropython.viper
def _take_turn(axis: ptr32, state: ptr32) -> object:
    frame = axis
    first = state
    while True:
        # The rest of a block's work waits for the next turn, so that no one sample takes long.
        if state[_BLOCK_OFFSET]:
            _estimate_slow(axis, state)
            frame[_UNSETTLED] = 1

        reading = axis[_RECENT]
        previous = axis[_RECENT + 1]
        earlier = axis[_RECENT + 2]
        newer = reading - previous - previous + earlier
        older = previous - earlier - earlier + axis[_RECENT + 3]
        axis[_RECENT + 1] = reading  # for when the next turn is the very next sample
        axis[_RECENT + 2] = previous
        axis[_RECENT + 3] = earlier
        pair = (newer if newer > 0 else 0 - newer) + (older if older > 0 else 0 - older)
        if pair > state[_PAIR_CAP]:
            pair = state[_PAIR_CAP]
        state[_SECOND_DIFFERENCES] = state[_SECOND_DIFFERENCES] + pair
        if newer and older and not (newer ^ older) >> 31:
            state[_SAME_SIGN] = state[_SAME_SIGN] + pair

        difference = reading - state[_LAST_READING]
        if difference:
            state[_LAST_READING] = reading
            is_falling = (difference >> 31) & 1
            step = 0 - difference if is_falling else difference
            is_reversal = is_falling ^ state[_WAS_FALLING]
            state[_WAS_FALLING] = is_falling
            state[_FIRST_DIFFERENCES] = state[_FIRST_DIFFERENCES] + (step & _SIZE_MASK)
            if is_reversal:
                state[_REVERSALS] = state[_REVERSALS] + (step & _SIZE_MASK)
            if step <= state[_SMALLEST_STEP]:
                if step + 4 < state[_SMALLEST_STEP]:  # widened codes are a count or two uneven
                    state[_SMALLEST_STEP] = step + 2
                    state[_FLICKERS] = 0
                if state[_FLICKERS] < _FLICKERS_NEEDED:
                    state[_FLICKERS] = state[_FLICKERS] + 1 if is_reversal else 0

        offset = reading - state[_BASELINE]
        state[_OFFSETS] = state[_OFFSETS] + offset
        state[_DEVIATIONS] = state[_DEVIATIONS] + (
            (offset if offset > 0 else 0 - offset) & _SIZE_MASK
        )
        excursion = axis[_LEVEL] - state[_BASELINE]
        if excursion < 0:
            excursion = 0 - excursion
        if excursion > state[_EXCURSION]:
            state[_EXCURSION] = excursion

        state[_TURNS_LEFT] = state[_TURNS_LEFT] - 1
        if not state[_TURNS_LEFT]:
            state[_TURNS_LEFT] = state[_TURNS]
            # To turns that are far apart, a hand's tremor can look like hum.
            is_sparse = frame[_PERIODS] > frame[_LONGEST_BURST]
            _estimate_white_and_hum(state, _HAND << 4 if is_sparse else state[_NOISIEST])
        if not axis[_NEXT]:
            break
        axis = ptr32(uint(axis) + axis[_NEXT])
        state = ptr32(uint(state) + state[_NEXT])
    if first[_TURNS_LEFT] == first[_TURNS] >> 1:  # the stages that look at jumps keep time by this
        frame[_ALERT] = 1
    # Each stride gets 0 to 3 more samples, unevenly, so that no hum keeps in step with the turns.
    frame[_TURN] = first[_STRIDE] + (first[_TURNS_LEFT] * 11 >> 2 & 3) if first[_STRIDE] else 1


class Noise(Stage):
    made_from = ("axes", "rate_hz", "noise")

    def __init__(self, axes: int, rate_hz: int, noise: float) -> None:
        super().__init__(_take_turn, axes, _WORDS)
        # A turn looks at four samples in a row, so a shorter stride is no stride at all.
        stride = rate_hz // _TURNS_A_SECOND if rate_hz >= 4 * _TURNS_A_SECOND else 0
        turns_in_2_s = 4 * rate_hz // (2 * stride + 3) if stride else 2 * rate_hz
        turns = max(turns_in_2_s // 16, 16)
        for state in self.records:
            for word in (_LARGER, _WHITE, _COLORED, _COLORED_STEP):
                state[word] = noise_q4(noise)
            state[_PAIR_CAP] = state[_WHITE] + _LEAST_CAP
            state[_ODD_BLOCKS] = state[_WINDOW_OFFSET] = _BIAS
            state[_SMALLEST_STEP] = COARSEST
            state[_TURNS], state[_STRIDE] = turns, stride
            state[_BLOCKS] = max((turns_in_2_s // turns + 2) // 4, 1)
            state[_RAIL], state[_NOISIEST] = RAIL, NOISIEST << 4

    def reset(self, state: ptr32, axis: ptr32, frame: ptr32) -> None:
        """Begin a new block, and keep what has been learned."""
        for word in range(_SECOND_DIFFERENCES, _EXCURSION + 1):
            state[word] = 0
        state[_OFFSETS], state[_BLOCK_OFFSET] = _BIAS, 0
        state[_TURNS_LEFT] = state[_TURNS] + (0 if axis is frame else 2)  # so that they take turns
        state[_BASELINE] = state[_LAST_READING] = axis[_READING]
        for word in range(_RECENT, _RECENT + 4):
            axis[word] = axis[_READING]
        axis[_NOISE] = state[_LARGER]
        axis[_BAND] = axis[_NOISE] * _BAND_OF_NOISE_X64 >> 6
        axis[_NOISE_LIMIT] = (axis[_NOISE] * _LIMIT_OF_NOISE_X32 >> 5) + _LEAST_LIMIT
        frame[_TURN] = 1
