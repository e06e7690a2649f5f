"""The frame: one array that holds a sample on its way from the pins to the program.

An interrupt may not allocate anything to carry a sample from step to step, so every step reads and
writes these words. Each axis has a record, which begins with the filter's words in tracker.py.
Viper reaches the first 32 words soonest, so the busiest shared words are at the end of x's record.

    │ x's words │ shared, from OUTPUT │ y's words │ shared, from SHAPED │
    0                                 32

The first 32 are full. To add an axis's word, first move a shared one to after SHAPED.
"""

from ..filters.tracker import TRACKER_WORDS

# An axis's words, with who writes each. They are in counts, unless they say otherwise.
RAW = TRACKER_WORDS  # bursts: the reading, before any was held back
JUMP = RAW + 1  # bursts: the largest step of the last jump, or 0 if it came back or was a hand's
JUMP_AGE_US = RAW + 2  # bursts
NOISE = RAW + 3  # noise: the RMS noise, in sixteenths of a count
LIMIT = RAW + 4  # noise: how far noise alone may take a reading from the last
BAND = RAW + 5  # noise: how far it may take the level
ANCHOR = RAW + 6  # hold: the middle of that band
HELD = RAW + 7  # hold: the level, frozen once it has settled
OFFSET = RAW + 8  # hold: how far that is from where it last rested
POSITION = RAW + 9  # hold, and then each shape: -FULL..FULL
DRIFT = RAW + 10  # nap
Y = 32  # the size of a record, so y's word is x's plus this

# The shared words.
# OUTPUT has y above x, 16 bits each, so that one store publishes both. y is `word >> 16`, and x is
# `((word & 0xFFFF) ^ 0x8000) - 0x8000`, which extends its sign.
OUTPUT = DRIFT + 1
STATE = OUTPUT + 1  # of the output
GAP_US = OUTPUT + 2  # since the last sample
NOW_US = OUTPUT + 3  # the sum of the gaps, which wraps
SINCE_TURN_US = OUTPUT + 4  # these two belong to the sums
SUMS_DUE_US = OUTPUT + 5
USUAL_GAP_US = OUTPUT + 6  # one period
SHAPED = Y + OUTPUT  # outline's result, which the pipeline copies to OUTPUT
NEEDS_LOOK = SHAPED + 1  # a step sets this, to have the judges and the wire check look at once
STILL_LOOKS = SHAPED + 2  # in a row, at which it could have napped
IS_BROKEN = SHAPED + 3  # the wire check has proved a fault, so the readings mean nothing
FAULT = SHAPED + 4  # safety/faults.py has the codes
UNTOLD_FAULT = SHAPED + 5  # the latest, until a read has printed it
RESTED_US = SHAPED + 6  # failsafe: how long it has been at rest, while it waits
STRETCH = SHAPED + 7  # Q4: the factor by which the marks magnify noise, where the control is now
READS = SHAPED + 8  # by its followers, which wraps
# These are set when the control is made.
LONG_GAP_US = SHAPED + 9  # after such a gap, the filter has to catch up
HAS_FAILSAFE = SHAPED + 10
KEEPS_VALUE = SHAPED + 11  # while it is stopped, as a Knob does
RESTS_ANYWHERE = SHAPED + 12  # as a knob or a fader does, and not only at 0
FRAME_WORDS = SHAPED + 13

# The output's states, and failsafe's verdicts, from the best to the worst.
FOLLOWING = 0
FROZEN = 1  # a verdict only: this sample is in doubt, so the output stays as it was
WAITING = 2  # at rest, until failsafe has seen the control rest
HALTED = 3  # at rest, and the next sample that counts starts afresh

LOOKS_TO_NAP = 2  # so that after a false alarm, the filter has a whole look in which to be sure
LONGEST_GAP_US = 16_000_000
FINE_GAP_US = 4000  # samples that are further apart cannot tell a jump from a hand
SLOW_US = 5000  # at such a period, the filter cannot wait a sample to believe a move
