"""The wire check. To an ADC a broken wire looks like a push, so ask the pin what is behind it.

A test turns on the pad's own pull, towards the far rail. How far the pin gives way is its *sag*.
Neither the pull's strength nor the track's resistance is known, so these are the signs:

    it stays where it was pulled, again and again          its wiper is loose
    at a rail it sags, and the other axis follows it       the supply that they share is cut
    it jumped to a rail, and sags where it never used to   its supply is cut

    pull     time      when                         what it moves
    quick    8 µs      every 20 ms                  a bare pin that is loose
    long     0.1 ms    while still, or at a rail    100 nF, by a little
    held     1-2 ms    in doubt, between two ticks  the other axis, through 100 nF

Nothing waits for a capacitor. Until a pull has faded, the filter is given the earlier reading.

Viper pulls, since that must be quick. The decisions are one generator, which takes a short step in
each sample and allocates nothing: its locals take a third of the RAM that viper's words would.
All is in whole counts and µs, and below 2^30.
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

# The check's words. The first two are a frame's, so that a reader can fill them.
_PULL = 2  # the pad's bit for the pull that is wanted, or 0,
_AXIS = 3  # on which axis,
_PULL_US = 4  # for how long,
_WAIT_US = 5  # and how long before the reading
_HELD_FOR_US = 6
_CAN_HOLD = 7  # the next sample is sure to come soon, and no other channel shares the pin
_OWNS_PINS = 8
_BEFORE = 9  # the axis's reading as the pull began,
_OTHER_BEFORE = 10  # and the other axis's, then and under the pull
_OTHER_PULLED = 11
_BROKEN = 12  # the fault
_IN_DOUBT = 13
_SOUND_OUTPUT = 14  # a Knob's, at its last good test
_CHECK_WORDS = 15

_FIRST_PAD = 0x4001C004  # an RP2040's, as the pico fixture has it
_PULL_DOWN, _PULL_UP = 4, 8
_BOTH_PULLS = _PULL_DOWN | _PULL_UP
_READER = 3  # in a pin's tuple
_READS = 8
_QUICK_US, _LONG_US, _HELD_US = 8, 100, 1000  # with the calls and reads that they span
_CHARGING_US = 40  # of a long pull, before its reads
_HOLDING_GAP_US = 2000  # the longest over which a pull is held
_TURN_US = 20_000
_TURNS, _LONG_TURNS = 8, 2  # so each axis has a long pull about every 180 ms
_STEPS_IN_A_TEST = 5  # a slow loop of update() takes them all at once
_LONGEST_FADE_US = 120_000
_SURVEY_SAMPLES = 6
_USUAL_LIMIT = 5 * USUAL_NOISE

# The wiper. A test that passes takes one strike away.
_STRIKE, _BARE_STRIKE, _LOOSE, _MOST_STRIKES = 4, 6, 10, 12
_BARE_SAG = 14_000  # a quick pull cannot move 1 nF so far,
_BARE_RETURN_US = 80  # and a sound pin with less has come back by then
_CLEAR_SAG = 8000  # no hand goes so far and stops, nor a quarter as far during a long watch
_SLOW = 4  # times what counts as still, since each conversion drains a loose capacitor
_PATIENCE = 350_000  # × the pull's time / the sag: by then, 400 kΩ has begun to bring it back
_LEAST_STAY, _LEAST_HELD_STAY = 100, 1000  # a loose 100 nF goes further, and noise does not
_MOST_SLACK = 200  # for noise; with more, a slow hand could pass for a pin that stays

# The supply. Each test adds its evidence, in counts, to the doubt.
_MOST_EVIDENCE, _SUSPECT, _CUT = 600, 900, 2400  # a jump begins as a suspect
_LEAST_SAG = 250  # 200 Ω gives as much,
_LEAST_FOLLOW = 120  # and 100 Ω in a sound supply this
_CAPACITOR_SAG = 1600  # a long pull moves 100 nF less
_AT_THE_RAIL = 750  # a cut reads within this, and a large track is soft a little further out
_JUMP_US = 6000  # a cut takes 100 nF to the rail within this, and no test should be in its way
_FRESH_JUMP_US = 20_000
_FLICK_US = 3200  # to go all the way, at the top speed of the quickest hand


def _tests(axes: list[ptr32], state: ptr32) -> Generator[BaseException | None, None, None]:
    """Test for ever. Each `yield` waits for the next sample."""
    frame, last, count = axes[0], axes[-1], len(axes)
    is_pair, errors = count == 2 and state[_OWNS_PINS], (Exception, KeyboardInterrupt)
    charging_us = _CHARGING_US * state[_OWNS_PINS]  # a Mux's reads take longer
    usual_sags = [0, 0, 0]  # by `rail`, which is the way off the rail that every axis is at, or 0
    turn = -1
    sag = mean = strikes = doubt = is_sudden = rail = cut_rail = origin = pulled_at = wait_us = 0
    while True:
        try:
            # Wait for a turn, or for a rail.
            yield None
            noise, x, y = frame[NOISE] >> 4, frame[READING], last[READING]
            edge = RAIL * count + noise - MIDDLE  # a cut stick of 100 kΩ reads a little short
            way, jump_age_us = 1 if x < MIDDLE else -1, frame[JUMP_AGE_US]
            if (x - MIDDLE) * way > edge or (y - MIDDLE) * way > edge:
                if rail:
                    rail = doubt = is_sudden = state[_IN_DOUBT] = 0
            elif way != rail:
                if (frame[RAW] - x) * way >= LEAP and frame[STATE] != STOPPED:
                    continue  # until bursts.py has seen this step
                jump, gap_us = frame[JUMP], frame[GAP_US]
                rail, wait_us, gap_us = way, 0, gap_us if gap_us > 1000 else 1000
                is_sudden = (  # from stillness, faster than a hand, to a stiff end
                    jump_age_us + gap_us < _FRESH_JUMP_US
                    and not frame[IS_RESTLESS]
                    and jump >= gap_us * gap_us >> 8  # at 1 ms, a LEAP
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
            if due_us > (-_JUMP_US if jump_age_us < _JUMP_US and wait_us else 0):
                frame[WIRES_DUE_US] = 0 if doubt else due_us
                continue

            # Choose an axis and a pull, which the next sample makes.
            if jump_age_us > _FRESH_JUMP_US:
                origin = x
            may_be_bare = sag > _BARE_SAG
            if not (strikes or may_be_bare):
                turn = (turn + 1) % _TURNS
            state[_AXIS] = number = turn % count
            axis, way = axes[number], 1 if (y if number else x) < MIDDLE else -1
            speed = 0 if strikes else abs(axis[RATE]) // (noise + 32) >> 7  # 1 is σ/32 + 1 a sample
            is_long_turn = strikes or (turn < _LONG_TURNS and speed < _SLOW)
            if may_be_bare or not (rail or (is_long_turn and frame[GAP_US] <= FINE_GAP_US)):
                pull_us = _QUICK_US
            elif doubt and state[_CAN_HOLD]:
                pull_us = _HELD_US << (doubt > _SUSPECT)
            else:
                pull_us = _LONG_US
            state[_PULL], state[_PULL_US] = _PULL_UP if way > 0 else _PULL_DOWN, pull_us
            state[_WAIT_US] = charging_us if pull_us == _LONG_US else _BARE_RETURN_US * may_be_bare
            yield None

            # Measure the sag, from a mean if it was still. A mean lags behind a hand, though.
            pulled_at, before = frame[NOW_US] - frame[GAP_US] & WRAP, state[_BEFORE]
            shown = axis[LEVEL]
            floor = limit = axis[LIMIT]
            ahead = (before - (mean if strikes else shown)) * way
            is_still = not speed and -limit < ahead < limit
            if is_still:
                floor = noise + (noise >> 1) + 16
                if ahead < 0 or not strikes:
                    before -= ahead * way
            elif not strikes:
                shown = before
            sag = (state[READING] - before) * way

            # Watch it come back, and hide it until it has.
            strike = age_us = 0
            if may_be_bare and sag > _BARE_SAG:
                strike = _BARE_STRIKE
            elif sag > floor:
                strike, mean, most = _STRIKE, state[READING], sag + (sag >> 1) + limit
                wait_us = _PATIENCE // sag * pull_us
                line = sag - (sag >> 3) - (floor if floor < _MOST_SLACK else _MOST_SLACK)
                least = _LEAST_STAY if pull_us < _HELD_US else _LEAST_HELD_STAY
                while age_us < wait_us:
                    reading = axis[READING]
                    left, age_us = (reading - before) * way, frame[NOW_US] - pulled_at & WRAP
                    if left < line and line > _LEAST_SAG + 2 * noise:  # it is soft, and no hand
                        frame[HAS_SAGGED] = 1
                        if is_sudden:
                            frame[STATE] = STOPPED
                    if not -limit < left < most or frame[GAP_US] > FINE_GAP_US:  # a hand, perhaps
                        strike = age_us = 0
                        break
                    axis[READING] = shown
                    mean += reading - mean >> 2
                    yield None
                    if strike and not least < line < (mean - before) * way:
                        # What is left shows how much longer it needs to fade.
                        strike, most = 0, left + limit
                        wait_us = min(age_us * (16 * left // sag), _LONGEST_FADE_US)

            # Judge the wiper.
            if not strike:
                if strikes:
                    strikes = max(strikes - 1 - (frame[GAP_US] >> 15), 0)  # slow loops test less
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

            # Judge the supply. The evidence is the weakest margin of those that can be had.
            if rail and pull_us > _QUICK_US:
                yield None
                follow = (state[_OTHER_PULLED] - state[_OTHER_BEFORE]) * way
                evidence = is_sudden * 3 * (_AT_THE_RAIL - MIDDLE - (before - MIDDLE) * way)
                if is_pair and state[_CAN_HOLD] and pull_us == _LONG_US:
                    evidence = 1  # so that the next pull is held
                elif is_pair and (pull_us > _LONG_US or not is_sudden or sag > _CAPACITOR_SAG):
                    evidence = follow - _LEAST_FOLLOW - (noise >> 2)
                    if not is_sudden:  # a resistor in a sound supply makes it follow further
                        evidence = min(evidence, 3 * sag - 5 * follow)
                if not doubt:
                    usual_sags[rail] += sag - usual_sags[rail] >> 2
                most = _MOST_EVIDENCE + (frame[GAP_US] >> 4)
                doubt += min(evidence, 4 * (sag - _LEAST_SAG - noise), most)
                if doubt <= 0:
                    doubt = is_sudden = 0
                elif doubt >= _CUT + (noise * noise >> 5):
                    state[_BROKEN] = OPEN_SUPPLY + HIGH * (rail < 0)
                    cut_rail, usual_sags[rail] = rail, 0
                state[_IN_DOUBT] = doubt

            if strikes or doubt or sag > _BARE_SAG:
                # Uneven waits keep a tone from keeping time with the pulls.
                wait_us = _TURN_US if state[_BROKEN] else doubt and turn * 1000
            else:
                wait_us = _TURN_US + 2 * age_us  # so that it is seldom being hidden
                frame[WIRES_DUE_US] = _TURN_US + age_us
                if age_us > 2 * _TURN_US:  # quick pulls would add up on so slow a pin
                    turn = -turn  # which skips their turns
        except errors as error:  # which would end a generator for good
            yield error


@micropython.viper
def _check(frame_at: object, parts: object, caller: int) -> bool:
    """Pull if that is wanted, or else take the next step. Return whether it must stay at rest."""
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
        pad_at, must_select, read, own, _kept = pins[state[_AXIS]]
        other = pins[state[_AXIS] - state[_OWNS_PINS]][_READER]  # on a Mux, the same
        axis = ptr32(uint(frame) + frame[NEXT] * state[_AXIS])
        pad = ptr32(pad_at)
        off = (pad[0] | _BOTH_PULLS) ^ _BOTH_PULLS
        if pad[0] & state[_PULL]:
            state[_HELD_FOR_US] = state[_HELD_FOR_US] + gap_us
            axis[READING] = state[_BEFORE]
        else:
            state[_HELD_FOR_US] = _LONG_US
            state[_BEFORE] = axis[READING]
            state[_OTHER_BEFORE] = frame[READING] + frame[Y + READING] - axis[READING]
            if state[_PULL_US] > _LONG_US:  # at the same moment of a tick, since PWM may keep time
                read(state_at, other)
                state[_OTHER_BEFORE] = state[READING]
        if state[_PULL_US] * state[_CAN_HOLD] > state[_HELD_FOR_US]:
            pad[0] = off | state[_PULL]
            break
        interrupts = disable_irq()
        try:
            if must_select:
                read(state_at, own)
            pad[0] = off | state[_PULL]
            if state[_PULL_US] == _QUICK_US:
                sleep_us(4)
                pad[0] = off
                sleep_us(state[_WAIT_US])
            else:
                sleep_us(state[_WAIT_US])
                read(state_at, other)
                state[_OTHER_PULLED] = state[READING]
            read(state_at, own)
            state[_PULL] = 0
        finally:
            pad[0] = off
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
    """Test each pin once, or for as long as there is doubt. Return (check, its state, release)."""
    row, board, frame = chip(), machine(), axes[0]
    if not row and (sys.implementation.name == "micropython" or not hasattr(board, "mem32")):
        return None
    state = words(_CHECK_WORDS)
    state[_OWNS_PINS] = not (channels[0].mux or channels[-1].mux)
    pins = []
    read[0](frame, read[1])
    for axis, channel in zip(axes, channels):
        pad = (row[3] if row else _FIRST_PAD) + 4 * channel.adc_pin
        must_select = channel.mux and axis is not axes[-1]  # which a sample reads last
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
            frame[NOW_US] += 2 * _TURN_US if frame[WIRES_DUE_US] else 1000
            _check(address(frame), parts, TICK)
            if frame[FAULT] or (ms > _SURVEY_SAMPLES and frame[WIRES_DUE_US]):
                break
            time.sleep_us(1000)
    finally:
        release()
    return _check, parts, release
