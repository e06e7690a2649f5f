"""Catching up: extra passes through the filter, when one would leave it behind.

A filter counts time in samples, and the default one believes a jump only when a second reading
agrees. After a gap, neither can wait for the next sample. So the filter gets a pass for each period
of the gap, though the default one needs only nine.

    after                             the passes follow     fresh readings
    a gap in the timer's ticks        a line                none, since other controls are waiting
    a gap of up to nine periods       a line                for each pass
    a longer gap                      the present reading   for the last eight
    a 2σ surprise, at a low rate      the present reading   for eight more passes

A line runs from the last sample's reading to this one's, and keeps the filter's sense of speed.

Fresh readings come too close together for a hand to jump between them. So of two that disagree, the
one further from the last sample is a spike or a break. Some sources give the same reading until
they have a new one. That is no evidence, so the default filter then catches up only with a jump.
"""

from .._viper import const, micropython, object, ptr32, uint

# The frame's words, as core.py has them.
_READING = const(1)
_LEVEL = const(2)
_NOISE = const(3)
_NOISE_LIMIT = const(6)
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
_MOST_USEFUL_PASSES = const(FRESH_READINGS + 1)  # and the most that a tick may ask for
_SURPRISE = const(4)  # in halves of σ
_JUMP = const(7)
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
    x_off = x - frame[_LEVEL]
    y_off = y - frame[_Y + _LEVEL]
    x_half_sigmas = ((x_off if x_off > 0 else 0 - x_off) << 5) // (frame[_NOISE] + 1)
    y_half_sigmas = ((y_off if y_off > 0 else 0 - y_off) << 5) // (frame[_Y + _NOISE] + 1)
    half_sigmas = x_half_sigmas if x_half_sigmas > y_half_sigmas else y_half_sigmas

    is_clear_of_bursts = (frame[_HELD_BACK] | frame[_Y + _HELD_BACK]) == 0
    is_line = passes <= _MOST_USEFUL_PASSES or most_passes <= _MOST_USEFUL_PASSES
    may_read = is_clear_of_bursts and most_passes > _MOST_USEFUL_PASSES
    if frame[_IS_ADAPTIVE]:
        if frame[_IS_SLOW] and half_sigmas >= _SURPRISE and is_clear_of_bursts:
            passes = _MOST_USEFUL_PASSES
            is_line = False
            may_read = True
        if most_passes > _MOST_USEFUL_PASSES:
            most_passes = _MOST_USEFUL_PASSES
    if passes > most_passes:
        passes = most_passes
    x_limit = frame[_NOISE_LIMIT]
    y_limit = frame[_Y + _NOISE_LIMIT]
    x_moved = x - frame[_LAST] if is_line else 0
    y_moved = y - frame[_Y + _LAST] if is_line else 0
    if may_read and 0 - x_limit < x_moved * 2 < x_limit:  # a line would only add noise
        x_moved = 0
    if may_read and 0 - y_limit < y_moved * 2 < y_limit:
        y_moved = 0

    read, reader, smooth, smoother, ticks_us = parts
    gap_us = frame[_PERIODS] * frame[_PERIOD_US]
    began_us = int(ticks_us())
    reading_us = fresh = 0
    left = passes - 1
    while left:
        x_pass = x - x_moved * left // passes
        y_pass = y - y_moved * left // passes
        now_us = int(ticks_us())
        if may_read and left <= FRESH_READINGS:
            read(frame_at, reader)
            reading_us += (int(ticks_us()) - now_us) & _WRAP
            may_read = reading_us < _READING_US
            x_step = frame[_READING] - x
            y_step = frame[_Y + _READING] - y
            if not x_step | y_step | fresh and gap_us < _LONG_GAP_US:
                if frame[_IS_ADAPTIVE] and half_sigmas < _JUMP:
                    return None
                may_read = False
            else:
                fresh += 1
                if left <= 4:
                    frame[_RECENT + left - 1] = frame[_READING]
                    frame[_Y + _RECENT + left - 1] = frame[_Y + _READING]
                is_nearer = (x_step ^ (x - frame[_LAST] + (x_step >> 1))) < 0
                if is_nearer or -2 * x_limit <= x_step <= 2 * x_limit:
                    x += x_step
                is_nearer = (y_step ^ (y - frame[_Y + _LAST] + (y_step >> 1))) < 0
                if is_nearer or -2 * y_limit <= y_step <= 2 * y_limit:
                    y += y_step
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
