"""The wire check. To an ADC a broken wire looks like a push, so this tests what drives each pin.

A test turns on the pad's own pull-up or pull-down, whichever pulls towards the farther rail. How
far that moves the reading is the *sag*. A pin that sags is *soft*, and one that does not is
*stiff*. Neither the pull's strength nor the track's resistance is known, so these are the signs:

    what the pin does                                             what that means
    It stays where it was pulled, in test after test.             Its wiper's wire is loose.
    It sags at a rail, and the other axis follows it.             Their shared supply is cut.
    It jumped to a rail, and sags there, which it never used to.  Its supply is cut.

No one test decides. Signs of a loose wiper add up as *strikes*, and signs of a cut supply (the
3V3 or the ground wire) add up as *doubt*. There are three lengths of pull:

    pull     time      when                         what it can move
    quick    8 µs      every 20 ms                  a loose pin that is bare (has no capacitor)
    long     0.1 ms    while still, or at a rail    a pin with 100 nF, by a little
    held     1-2 ms    in doubt, between two ticks  the other axis, through 100 nF

Nothing waits for a capacitor. Until a pull has faded, the filter is given the earlier reading.

`_tests` decides which pull to make and what the result means. It is one generator, which takes a
short step in each sample and allocates nothing. Its locals take a third of the RAM that viper's
words would. `_check` makes the pulls, in viper because they must be quick. The two talk through
the array `state`. Every number is in whole counts or µs, and below 2^30.
"""

import sys
import time
from collections.abc import Generator
from typing import Any

from ._types import Step
from ._viper import address, micropython, object, ptr32, uint
from ._words import NEXT, WRAP, words
from .faults import HIGH, OF_Y, OPEN_SUPPLY, OPEN_WIPER, report
from .filters.tracker import LEVEL, RATE, READING
from .inputs.channel import Channel, reader
from .inputs.hardware import chip, machine
from .rules import MIDDLE, RAIL, USUAL_NOISE
from .sample.frame import (
    FAULT,
    FINE_GAP_US,
    GAP_US,
    HAS_SAGGED,
    IS_RESTLESS,
    JUMP,
    JUMP_AGE_US,
    KEEPS_VALUE,
    LEAP,
    LIMIT,
    NOISE,
    NOW_US,
    OUTPUT,
    PROGRAM,
    RAW,
    STATE,
    STOPPED,
    TICK,
    WIRES_DUE_US,
    Y,
)

# The words of `state`. The first two are laid out as in a frame, so a reader can fill in READING.
# `_tests` asks for a pull with these:
_PULL = 2  # the pad's bit for the pull, which `_check` clears when the pull is over
_AXIS = 3  # 0 for x, or 1 for y
_PULL_US = 4  # how long to pull for
_WAIT_US = 5  # how long to wait before the reading
# These say how it can be made:
_HELD_FOR_US = 6  # how long the pull has been on so far
_CAN_HOLD = 7  # the next sample is sure to come soon, and no other channel shares the pin
_OWNS_PINS = 8  # 1 unless an axis is on a Mux
# `_check` answers with these, and with the pulled axis's reading in READING:
_BEFORE = 9  # the axis's reading as the pull began
_OTHER_BEFORE = 10  # the other axis's reading as the pull began
_OTHER_PULLED = 11  # the other axis's reading under the pull
# These are the verdict:
_BROKEN = 12  # a code from faults.py, or 0
_IN_DOUBT = 13  # not 0 while a cut supply is suspected
_SOUND_OUTPUT = 14  # what to give during a fault: a Knob's output at its last good test, or else 0
_CHECK_WORDS = 15

# The pulls.
_FIRST_PAD = 0x4001C004  # GP0's pad register on an RP2040, which the pico fixture imitates
_PAD_BYTES = 4
_CHIP_FIRST_PAD = 3  # where chip() gives this chip's own address for it
_PULL_DOWN, _PULL_UP = 4, 8  # bits of a pad register
_BOTH_PULLS = _PULL_DOWN | _PULL_UP
_READER = 3  # where a tuple in `pins` has the reader's state, which says which pin to read
_READS = 8  # conversions in one reading
_QUICK_US, _LONG_US, _HELD_US = 8, 100, 1000  # these include the calls and reads under the pull
_QUICK_SLEEP_US = 4  # the calls around this sleep make up the rest of a quick pull
_CHARGING_US = 40  # how long a long pull is on before its reads begin
_HOLDING_GAP_US = 2000  # no pull is held between samples that are further apart

# When to test.
_TURN_US = 20_000  # between tests, while all is well
_TURNS, _LONG_TURNS = 8, 2  # two turns in eight may be long: about every 180 ms for each axis
_STEPS_IN_A_TEST = 5  # a slow loop of update() takes them all at once
_LONGEST_FADE_US = 120_000
_ONE_CODE = 16  # of the ADC, in counts
_SURVEY_SAMPLES = 6  # open_wires() takes more samples than this, so that it tests each pin
_USUAL_LIMIT = 5 * USUAL_NOISE  # stands in for LIMIT until the noise has been measured

# Judging the wiper. A failed test adds to `strikes`, and a passed test takes 1 away.
_STRIKE, _BARE_STRIKE = 4, 6  # what a failed test adds
_LOOSE, _MOST_STRIKES = 10, 12  # on reaching the first it is a fault, and is set to the second
_BARE_SAG = 14_000  # a quick pull cannot move a pin with 1 nF so far
_BARE_RETURN_US = 80  # a sound pin with less than 1 nF has come back by then
_CLEAR_SAG = 8000  # no hand goes so far and stops, nor a quarter as far during a long watch
_SLOW = 4  # a `speed` under this allows a long pull, since conversions make a loose pin drift
_PATIENCE = 350_000  # after this × the pull's time / the sag, even 400 kΩ is bringing a pin back
# A smaller sag earns no strike. A loose pin with 100 nF goes further, and noise does not.
_LEAST_STAY, _LEAST_HELD_STAY = 100, 1000
_MOST_SLACK = 200  # allowed for noise; with more, a slow hand could pass for a pin that stays

# Judging the supply. Each test adds its evidence, in counts and of either sign, to `doubt`.
_MOST_EVIDENCE = 600  # from one test, at a fast sample rate
_SUSPECT, _CUT = 900, 2400  # a sudden jump starts the doubt at the first; the second is a fault
_LEAST_SAG = 250  # a sound source of 200 Ω sags this far
_LEAST_FOLLOW = 120  # 100 Ω in a sound supply makes the other axis follow this far
_CAPACITOR_SAG = 1600  # a long pull moves 100 nF less than this
_AT_THE_RAIL = 750  # a cut reads within this, and a large track is soft a little further out
_JUMP_US = 6000  # a cut takes 100 nF to the rail within this, and no test should be in its way
_FRESH_JUMP_US = 20_000  # an older jump does not explain reaching a rail
_FLICK_US = 3200  # the quickest hand would need this long to get there, even at its top speed


def _tests(axes: list[ptr32], state: ptr32) -> Generator[BaseException | None, None, None]:
    """Test for ever. Each `yield` waits for the next sample, and one pass of the loop is one test.

    These locals last from one test to the next:

    rail        1 if every axis is at 0 V, -1 if every axis is at 3V3, or else 0. Like `way`, it
                is the direction of a pull away from that rail.
    cut_rail    the `rail` at which a cut supply was found, until that fault is cleared
    is_sudden   whether it reached this rail in the way that a cut does
    origin      x's reading before the latest jump
    usual_sags  for each value of `rail`, a running mean of the sag there while not in doubt
    turn        a count of the tests, which chooses the axis and the length of the pull
    mean        a running mean of the tested axis's readings since its pull
    wait_us     how long after `pulled_at` the next test is due
    """
    frame, last, count = axes[0], axes[-1], len(axes)
    is_pair, errors = count == 2 and state[_OWNS_PINS], (Exception, KeyboardInterrupt)
    charging_us = _CHARGING_US * state[_OWNS_PINS]  # a Mux's reads take longer
    usual_sags = [0, 0, 0]
    turn, error = -1, None
    sag = mean = strikes = doubt = is_sudden = rail = cut_rail = origin = pulled_at = wait_us = 0
    while True:
        try:
            # 1. Notice whether it has reached or left a rail, and wait until a test is due.
            yield error
            error = None
            noise, x, y = frame[NOISE] >> 4, frame[READING], last[READING]
            edge = RAIL * count + noise - MIDDLE  # a cut stick of 100 kΩ reads a little short
            way, jump_age_us = 1 if x < MIDDLE else -1, frame[JUMP_AGE_US]
            # `(x - MIDDLE) * way - edge` is how far x is clear of the rail that it is nearer to.
            if (x - MIDDLE) * way > edge or (y - MIDDLE) * way > edge:
                if rail:
                    rail = doubt = is_sudden = state[_IN_DOUBT] = 0
            elif way != rail:  # it has just reached this rail
                if (frame[RAW] - x) * way >= LEAP and frame[STATE] != STOPPED:
                    continue  # until bursts.py has seen this step
                jump, gap_us = frame[JUMP], frame[GAP_US]
                rail, wait_us, gap_us = way, 0, gap_us if gap_us > 1000 else 1000
                # It is sudden if every axis has just jumped, from stillness and faster than a
                # hand can, to an end at which the pin has been stiff until now.
                is_sudden = (
                    jump_age_us + gap_us < _FRESH_JUMP_US
                    and not frame[IS_RESTLESS]
                    and jump >= gap_us * gap_us >> 8  # which is about a LEAP at a gap of 1 ms
                    and last[JUMP] >= LEAP
                    and jump * _FLICK_US // gap_us > (origin - x) * way
                    and usual_sags[rail] < _LEAST_SAG
                )
                doubt = state[_IN_DOUBT] = _SUSPECT * is_sudden
                yield None
            if rail and rail == cut_rail:  # no test can clear it here, since a hand could hide it
                strikes = _MOST_STRIKES  # a wire that chatters must stay mended for a while
                continue
            if strikes:
                mean += (y if turn % count else x) - mean >> 2
            due_us = wait_us - (frame[NOW_US] - pulled_at & WRAP)
            # A routine test is put off while a jump may still be on its way to a rail.
            if due_us > (-_JUMP_US if jump_age_us < _JUMP_US and wait_us else 0):
                frame[WIRES_DUE_US] = 0 if doubt else due_us
                continue

            # 2. Choose an axis and a pull, which `_check` then makes.
            # An axis that is under suspicion keeps the turn.
            if jump_age_us > _FRESH_JUMP_US:
                origin = x
            may_be_bare = sag > _BARE_SAG
            if not (strikes or may_be_bare):
                turn = (turn + 1) % _TURNS
            state[_AXIS] = number = turn % count
            axis, way = axes[number], 1 if (y if number else x) < MIDDLE else -1
            # A speed of 1 is noise / 32 + 1 counts in each sample.
            speed = 0 if strikes else abs(axis[RATE]) // (noise + 32) >> 7
            is_long_turn = strikes or (turn < _LONG_TURNS and speed < _SLOW)
            if may_be_bare or not (rail or (is_long_turn and frame[GAP_US] <= FINE_GAP_US)):
                pull_us = _QUICK_US
            elif doubt and state[_CAN_HOLD]:
                pull_us = _HELD_US << (doubt > _SUSPECT)  # twice as long once the doubt has grown
            else:
                pull_us = _LONG_US
            state[_PULL], state[_PULL_US] = _PULL_UP if way > 0 else _PULL_DOWN, pull_us
            state[_WAIT_US] = charging_us if pull_us == _LONG_US else _BARE_RETURN_US * may_be_bare
            yield None

            # 3. Measure the sag. If the axis was still, measure from its mean, which has less
            # noise. If it was moving, measure from its last reading, since a mean lags behind.
            # A sag under `floor` may be only noise.
            pulled_at, before = frame[NOW_US] - frame[GAP_US] & WRAP, state[_BEFORE]
            shown = axis[LEVEL]  # what the filter is given until the pull has faded
            floor = limit = axis[LIMIT]
            ahead = (before - (mean if strikes else shown)) * way
            # If it is further ahead than noise, a hand may be setting off the way of the pull.
            is_still = not speed and -limit < ahead < noise + _ONE_CODE
            if is_still:
                floor = noise + (noise >> 1) + _ONE_CODE
                if ahead < 0 or not strikes:
                    before -= ahead * way
            elif not strikes:
                shown = before
            sag = (state[READING] - before) * way

            # 4. Watch the pin come back, and hide its readings until it has. It earns a strike if
            # it stays beyond `stay_line`, which is about 7/8 of the sag, for the whole watch.
            strike = age_us = 0
            if may_be_bare and sag > _BARE_SAG:
                strike = _BARE_STRIKE
            elif sag > floor:
                strike, mean, most = _STRIKE, state[READING], sag + (sag >> 1) + limit
                wait_us = _PATIENCE // sag * pull_us
                stay_line = sag - (sag >> 3) - (floor if floor < _MOST_SLACK else _MOST_SLACK)
                least = _LEAST_STAY if pull_us < _HELD_US else _LEAST_HELD_STAY
                while age_us < wait_us:
                    reading = axis[READING]
                    left, age_us = (reading - before) * way, frame[NOW_US] - pulled_at & WRAP
                    # `left` is what remains of the sag. If it fades, the pull made it, not a hand.
                    if left < stay_line and stay_line > _LEAST_SAG + 2 * noise:
                        frame[HAS_SAGGED] = 1
                        if is_sudden:
                            frame[STATE] = STOPPED
                    # Give up if a hand may be moving it.
                    if not -limit < left < most or frame[GAP_US] > FINE_GAP_US:
                        strike = age_us = 0
                        break
                    axis[READING] = shown
                    mean += reading - mean >> 2
                    yield None
                    if strike and not least < stay_line < (mean - before) * way:
                        # It has not stayed. What is left shows how long it needs to fade.
                        strike, most = 0, left + limit
                        wait_us = min(age_us * (16 * left // sag), _LONGEST_FADE_US)

            # 5. Judge the wiper. Any fault, of either kind, ends once no strikes are left.
            if not strike:
                if strikes:
                    # A slow loop makes fewer tests, so each 33 ms of its gap takes one more away.
                    strikes = max(strikes - 1 - (frame[GAP_US] >> 15), 0)
                elif state[_BROKEN] and sag <= _BARE_SAG:
                    state[_BROKEN] = frame[FAULT] = cut_rail = 0
            elif sag > _CLEAR_SAG or (pull_us > _QUICK_US and (is_still or sag > _CLEAR_SAG >> 2)):
                strikes += strike
                if strikes >= _LOOSE:
                    strikes = _MOST_STRIKES
                    if not cut_rail:
                        state[_BROKEN] = OPEN_WIPER + OF_Y * number
            elif pull_us == _QUICK_US:  # a hand could have done that, so ask with a long pull
                strikes = strikes or 1

            # 6. Judge the supply. Each sign has a margin, which is positive if it points to a cut.
            # The evidence is the smallest of the margins that this test could measure.
            if rail and pull_us > _QUICK_US:
                yield None
                follow = (state[_OTHER_PULLED] - state[_OTHER_BEFORE]) * way
                # After a sudden jump, the sign is how close to the rail it reads.
                evidence = is_sudden * 3 * (_AT_THE_RAIL - MIDDLE - (before - MIDDLE) * way)
                if is_pair and state[_CAN_HOLD] and pull_us == _LONG_US:
                    evidence = 1  # so that the next pull is held
                elif is_pair and (pull_us > _LONG_US or not is_sudden or sag > _CAPACITOR_SAG):
                    # For a pair, a better sign is that the other axis follows the pull.
                    evidence = follow - _LEAST_FOLLOW - (noise >> 2)
                    if not is_sudden:  # a resistor in a sound supply makes it follow further
                        evidence = min(evidence, 3 * sag - 5 * follow)
                if not doubt:
                    usual_sags[rail] += sag - usual_sags[rail] >> 2
                most = _MOST_EVIDENCE + (frame[GAP_US] >> 4)
                # In every case, the pin itself must sag.
                doubt += min(evidence, 4 * (sag - _LEAST_SAG - noise), most)
                if doubt <= 0:
                    doubt = is_sudden = 0
                elif doubt >= _CUT + (noise * noise >> 5):
                    state[_BROKEN] = OPEN_SUPPLY + HIGH * (rail < 0)
                    cut_rail, usual_sags[rail] = rail, 0
                state[_IN_DOUBT] = doubt

            # 7. Set the time of the next test, which is soon if anything is suspected.
            if strikes or doubt or sag > _BARE_SAG:
                # The waits are uneven, so that hum cannot stay in step with the pulls.
                wait_us = _TURN_US if state[_BROKEN] else doubt and turn * 1000
            else:
                wait_us = _TURN_US + 2 * age_us  # so that most readings are not hidden
                frame[WIRES_DUE_US] = _TURN_US + age_us
                if age_us > 2 * _TURN_US:  # quick pulls would add up on so slow a pin
                    turn = -turn  # this skips the quick turns
        except errors as caught:
            # Raising it here would end the generator, so `_check` raises it. It is yielded inside
            # the `try`, since another Ctrl-C may be waiting when the generator goes on.
            error = caught


@micropython.viper
def _check(frame_at: object, parts: object, caller: int) -> bool:
    """Make the pull that `_tests` has asked for, or else let it take its next step.

    Return True if the output must not follow this sample.
    """
    state_at, step, pins, sleep_us, disable_irq, enable_irq = parts
    state = ptr32(uint(state_at))
    frame = ptr32(uint(frame_at))
    gap_us = frame[GAP_US]
    was_doubted = state[_BROKEN] | state[_IN_DOUBT]
    frame[WIRES_DUE_US] = 0
    state[_CAN_HOLD] = 0 if caller == PROGRAM or gap_us > _HOLDING_GAP_US else state[_OWNS_PINS]
    steps = _STEPS_IN_A_TEST if caller == PROGRAM and gap_us > FINE_GAP_US else 1
    while steps:
        steps -= 1
        if not state[_PULL]:
            error = step(None)
            if error:
                raise error
            if frame[WIRES_DUE_US]:
                break
            continue

        # A pull is wanted. Note the readings from before it, unless it is being held already.
        pad_at, must_select, read, own, _kept = pins[state[_AXIS]]
        other = pins[state[_AXIS] - state[_OWNS_PINS]][_READER]  # on a Mux, this is `own`
        axis = ptr32(uint(frame) + frame[NEXT] * state[_AXIS])
        pad = ptr32(pad_at)
        no_pull = (pad[0] | _BOTH_PULLS) ^ _BOTH_PULLS
        if pad[0] & state[_PULL]:
            state[_HELD_FOR_US] = state[_HELD_FOR_US] + gap_us
            axis[READING] = state[_BEFORE]
        else:
            state[_HELD_FOR_US] = _LONG_US
            state[_BEFORE] = axis[READING]
            state[_OTHER_BEFORE] = frame[READING] + frame[Y + READING] - axis[READING]
            # For a held pull, read the other axis at the same moment of a tick both times, since
            # noise from PWM may be in step with the ticks.
            if state[_PULL_US] > _LONG_US:
                read(state_at, other)
                state[_OTHER_BEFORE] = state[READING]

        # A held pull stays on until a later sample.
        if state[_PULL_US] * state[_CAN_HOLD] > state[_HELD_FOR_US]:
            pad[0] = no_pull | state[_PULL]
            break

        # Any other pull is made and read now, and so is the end of a held one.
        interrupts = disable_irq()
        try:
            if must_select:
                read(state_at, own)
            pad[0] = no_pull | state[_PULL]
            if state[_PULL_US] == _QUICK_US:
                sleep_us(_QUICK_SLEEP_US)
                pad[0] = no_pull
                sleep_us(state[_WAIT_US])
            else:
                sleep_us(state[_WAIT_US])
                read(state_at, other)
                state[_OTHER_PULLED] = state[READING]
            read(state_at, own)
            state[_PULL] = 0
        finally:
            pad[0] = no_pull
            enable_irq(interrupts)

    # Once stopped, by a soft jump or by starting at a rail, it stays so while there is doubt, and
    # for one sample more: a step and a fresh start together would take too long.
    if state[_BROKEN]:
        report(frame_at, state[_BROKEN])
        frame[WIRES_DUE_US] = 0
    elif not (was_doubted or state[_IN_DOUBT]) or frame[STATE] != STOPPED:
        if frame[WIRES_DUE_US] and frame[JUMP_AGE_US] > _FRESH_JUMP_US:
            state[_SOUND_OUTPUT] = frame[OUTPUT] * frame[KEEPS_VALUE]
        return False
    frame[STATE] = STOPPED
    frame[OUTPUT] = state[_SOUND_OUTPUT]
    return True


def open_wires(channels: list[Channel], axes: list[ptr32], read: Step, most_ms: int = 60) -> Any:
    """Set up the check, and test each pin once, or for up to `most_ms` while there is doubt.

    Return (`_check`, its `parts`, a function that turns the pulls off), or None if this is
    neither a chip whose pad registers we know nor the pico fixture.
    """
    registers, board, frame = chip(), machine(), axes[0]
    if not registers and (sys.implementation.name == "micropython" or not hasattr(board, "mem32")):
        return None
    state = words(_CHECK_WORDS)
    state[_OWNS_PINS] = not (channels[0].mux or channels[-1].mux)
    pins = []
    read[0](frame, read[1])
    for axis, channel in zip(axes, channels):
        pad = (
            registers[_CHIP_FIRST_PAD] if registers else _FIRST_PAD
        ) + _PAD_BYTES * channel.adc_pin
        # A sample leaves a Mux on the last axis's channel, so the other has to be selected again.
        must_select = channel.mux and axis is not axes[-1]
        pins.append((pad, must_select) + reader([Channel(channel.source, _READS, 0)]))
        axis[LEVEL], axis[NOISE], axis[LIMIT] = axis[READING], USUAL_NOISE << 4, _USUAL_LIMIT

    def release() -> None:
        for pin in pins:
            board.mem32[pin[0]] &= ~_BOTH_PULLS

    step = _tests(axes, state).send
    parts = (address(state), step, pins, time.sleep_us, board.disable_irq, board.enable_irq)
    frame[STATE], frame[GAP_US] = STOPPED, 1000
    try:
        for ms in range(most_ms):
            read[0](frame, read[1])
            # Move the frame's clock past any wait, so that the next test is due at once.
            frame[NOW_US] += 2 * _TURN_US if frame[WIRES_DUE_US] else 1000
            _check(address(frame), parts, TICK)
            if frame[FAULT] or (ms > _SURVEY_SAMPLES and frame[WIRES_DUE_US]):
                break
            time.sleep_us(1000)
    finally:
        release()
    return _check, parts, release
