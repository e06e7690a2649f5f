"""Catching up: extra passes through the filter, when one would leave it behind.

A filter counts time in samples, and the default one believes a jump only when a second reading
agrees. After a gap, neither can wait for the next sample. So the filter gets a pass for each period
of the gap, and the last eight passes get fresh readings. The default filter needs only nine.

Across a short gap the passes follow a straight line, which keeps the filter's sense of speed:

    reading of a pass = a fresh one - (first fresh one - last sample's) × passes left / passes

After a long gap only the present matters, so they are all fresh readings as they come. A control
with a low rate does the same when a reading is over twice the noise from the level. The timer
bridges its own gaps with the line alone, since the other controls are waiting.

Some sources give the same reading again until they have a new one, and so does a recording. That
is no more evidence, so the default filter then catches up only with a jump.
"""

from .._viper import const, micropython, object, ptr32, uint

# The frame's words, as core.py has them.
_READING = const(1)
_LEVEL = const(2)
_NOISE = const(3)
_CALM = const(6)
_LAST = const(5)
_RECENT = const(15)
_HELD_BACK = const(14)
_Y = const(19)
_PERIODS = const(40)
_PERIOD_US = const(52)
_IS_SLOW = const(54)
_IS_ADAPTIVE = const(55)
_OWES_A_PASS = const(45)
_TURN = const(47)

FRESH_READINGS = const(8)
_READING_US = const(1000)  # a slow source gives fewer
_LONG_GAP_US = const(35_000)  # readings that are further apart show more of a hand than of noise
_WRAP = const(0x3FFFFFFF)


@micropython.viper
def catch_up(frame_at: object, parts: object, most_passes: int) -> object:
    """Run all passes but the last, and leave that one's reading in the frame."""
    frame = ptr32(uint(frame_at))
    passes = frame[_PERIODS] + frame[_OWES_A_PASS]
    frame[_OWES_A_PASS] = 0
    if passes < 2 and not frame[_IS_SLOW]:
        return None
    x = frame[_READING]
    y = frame[_Y + _READING]
    # How far the further axis is from its level, in halves of its noise.
    x_off = (x - frame[_LEVEL]) << 5
    y_off = (y - frame[_Y + _LEVEL]) << 5
    x_off = (x_off if x_off > 0 else 0 - x_off) // (frame[_NOISE] + 1)
    y_off = (y_off if y_off > 0 else 0 - y_off) // (frame[_Y + _NOISE] + 1)
    half_noises = x_off if x_off > y_off else y_off

    is_in_a_tick = most_passes <= FRESH_READINGS + 1
    is_line = passes <= FRESH_READINGS + 1 or is_in_a_tick
    is_in_a_burst = frame[_HELD_BACK] | frame[_Y + _HELD_BACK] > 0
    may_read = False if is_in_a_tick or is_in_a_burst else True  # noqa: SIM211
    if frame[_IS_ADAPTIVE] and passes > FRESH_READINGS:
        passes = FRESH_READINGS + 1
    if frame[_IS_ADAPTIVE] and frame[_IS_SLOW] and half_noises >= 4 and not is_in_a_burst:
        passes = FRESH_READINGS + 1
        is_line = False
        may_read = True
    if passes > most_passes:
        passes = most_passes
    x_moved = x - frame[_LAST] if is_line else 0
    y_moved = y - frame[_Y + _LAST] if is_line else 0
    if may_read and 0 - frame[_CALM] < x_moved * 2 < frame[_CALM]:  # a line would only add noise
        x_moved = 0
    if may_read and 0 - frame[_Y + _CALM] < y_moved * 2 < frame[_Y + _CALM]:
        y_moved = 0

    read, reader, smooth, smoother, ticks_us = parts
    gap_us = frame[_PERIODS] * frame[_PERIOD_US]
    began_us = int(ticks_us())
    reading_us = 0
    fresh = 0
    left = passes - 1
    while left:
        x_pass = x - x_moved * left // passes
        y_pass = y - y_moved * left // passes
        now_us = int(ticks_us())
        if may_read and left <= FRESH_READINGS:
            read(frame_at, reader)
            reading_us += (int(ticks_us()) - now_us) & _WRAP
            may_read = reading_us < _READING_US
            is_same = x == frame[_READING] and y == frame[_Y + _READING]
            if is_same and not fresh and gap_us < _LONG_GAP_US:
                if frame[_IS_ADAPTIVE] and half_noises < 7:
                    return None
                may_read = False
            else:
                x = frame[_READING]
                y = frame[_Y + _READING]
                fresh += 1
                if left <= 4:
                    frame[_RECENT + left - 1] = x
                    frame[_Y + _RECENT + left - 1] = y
        elif (now_us - began_us) & _WRAP > (gap_us >> 2) + 2 * _READING_US:
            break  # a slow filter of the user's own must not make the next gap longer still
        frame[_READING] = 0 if x_pass < 0 else 65535 if x_pass > 65535 else x_pass
        frame[_Y + _READING] = 0 if y_pass < 0 else 65535 if y_pass > 65535 else y_pass
        smooth(frame_at, smoother)
        left -= 1
    frame[_READING] = x
    frame[_Y + _READING] = y
    if may_read and fresh >= 4:  # four readings in a row show the noise, and nothing of a hand
        frame[_TURN] = 1
