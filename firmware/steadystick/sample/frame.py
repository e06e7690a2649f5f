"""The frame: one array that holds a sample on its way from the pins to the program.

An interrupt may not allocate anything to carry a sample from step to step, so every step reads and
writes these words. Each axis has a record, which begins with the filter's words in tracker.py.
Viper reaches the first 32 words soonest, so the busiest shared words are at the end of x's record.
"""

from .._viper import micropython, object, ptr32
from ..filters.tracker import TRACKER_WORDS

# An axis's words, with who writes each. They are in counts, unless they say otherwise.
RAW = TRACKER_WORDS  # bursts: the reading, before any was held back
JUMP = RAW + 1  # bursts: the largest step of the last jump, or 0 if it came back or was a hand's
JUMP_AGE_US = RAW + 2  # bursts
IS_RESTLESS = RAW + 3  # bursts: that jump came soon after a leap, as a keypad's do
NOISE = RAW + 4  # noise: the RMS noise, in sixteenths of a count
LIMIT = RAW + 5  # noise: how far noise alone may take a reading from the last
BAND = RAW + 6  # noise: how far it may take the level
ANCHOR = RAW + 7  # hold: the middle of that band
HELD = RAW + 8  # hold: the level, frozen once it has settled
OFFSET = RAW + 9  # hold: how far that is from where it last rested
POSITION = RAW + 10  # hold, and then each shape: -FULL..FULL
Y = 32  # the size of a record, so y's word is x's plus this

# The shared words.
OUTPUT = POSITION + 1  # x above y, 16 bits each, so that one store publishes both
STATE = OUTPUT + 1  # of the output
GAP_US = OUTPUT + 2  # since the last sample
NOW_US = OUTPUT + 3  # the sum of the gaps, which wraps
WIRES_DUE_US = OUTPUT + 4  # these two count down to a turn
JUDGE_DUE_US = OUTPUT + 5
SHAPED = Y + OUTPUT  # outline's result, which each sample or failsafe copies to OUTPUT
NEEDS_CONTROL = SHAPED + 1  # a read may have an error to raise, or sampling to start
PERIOD_US = SHAPED + 2
FAULT = SHAPED + 3  # faults.py has the codes
KEEPS_VALUE = SHAPED + 4  # a Knob has no rest
STRETCH = SHAPED + 5  # Q4: how much more than 1 the marks magnify noise, where the control is now
HAS_SAGGED = SHAPED + 6  # a pull has moved a pin, so the wire check can tell a jump from a break
UNTOLD_FAULT = SHAPED + 7  # the latest, until a read has printed it
HAS_FAILSAFE = SHAPED + 8
RESTED_US = SHAPED + 9  # failsafe: how long it has been at rest, while it waits
FIRST_TO_JUDGE = SHAPED + 10  # of the callers below: from this one on, a sample runs the judges
LONG_GAP_US = SHAPED + 11  # after such a gap, the filter has to catch up
FRAME_WORDS = SHAPED + 12

# The output's states. In all but the first, it is at rest.
FOLLOWING = 0
WAITING = 1  # for rest, under failsafe
STOPPED = 2  # or a wire is broken. The next sample that counts starts afresh.

# Who asks for a sample.
BUSY_TICK = 0  # the timer, when it has no time to spare
TICK = 1
PROGRAM = 2  # by update() or a read, so nobody knows when the next sample will come

LONGEST_GAP_US = 16_000_000
FINE_GAP_US = 4000  # samples that are further apart cannot tell a jump from a hand
SLOW_US = 5000  # at such a period, the filter cannot wait a sample to believe a move
LEAP = 4000  # a jump of this size is no radio's sag


@micropython.viper
def put_at_rest(frame: ptr32) -> object:
    frame[STATE] = STOPPED
    frame[RESTED_US] = 0
    if not frame[KEEPS_VALUE]:
        frame[OUTPUT] = 0
