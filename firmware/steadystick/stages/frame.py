"""The frame: one array that holds a sample on its way from the pins to the program.

An interrupt may not allocate anything to carry a sample from step to step, so every step reads and
writes these words. Each axis has a record, which begins with the filter's words in tracker.py.
Viper reaches the first 32 words soonest, so the busiest shared words are at the end of x's record.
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
OUTPUT = DRIFT + 1  # y above x, 16 bits each, so that one store publishes both
STATE = OUTPUT + 1  # of the output
GAP_US = OUTPUT + 2  # since the last sample
NOW_US = OUTPUT + 3  # the sum of the gaps, which wraps
NEEDS_LOOK = OUTPUT + 4  # a step sets this, to have the judges and the wire check look at once
SINCE_TURN_US = OUTPUT + 6  # these two belong to the sums
SUMS_DUE_US = Y + OUTPUT + 12
IS_BROKEN = OUTPUT + 5  # the wire check has proved a fault, so the readings mean nothing
SHAPED = Y + OUTPUT  # outline's result, which the pipeline copies to OUTPUT
STILL_LOOKS = SHAPED + 1  # in a row, at which it could have napped
PERIOD_US = SHAPED + 2
FAULT = SHAPED + 3  # safety/faults.py has the codes
KEEPS_VALUE = SHAPED + 4  # a Knob has no rest
STRETCH = SHAPED + 5  # Q4: how much more than 1 the marks magnify noise, where the control is now
UNTOLD_FAULT = SHAPED + 6  # the latest, until a read has printed it
HAS_FAILSAFE = SHAPED + 7
RESTED_US = SHAPED + 8  # failsafe: how long it has been at rest, while it waits
READS = SHAPED + 9  # by its followers, which wraps
LONG_GAP_US = SHAPED + 10  # after such a gap, the filter has to catch up
RESTS_ANYWHERE = SHAPED + 11  # as a knob or a fader does, and not only at 0
FRAME_WORDS = SHAPED + 13

# The output's states, and failsafe's verdicts, from the best to the worst.
FOLLOWING = 0
FROZEN = 1  # a verdict only: this sample is in doubt, so the output stays as it was
WAITING = 2  # at rest, until failsafe has seen the control rest
STOPPED = 3  # at rest, and the next sample that counts starts afresh

LONGEST_GAP_US = 16_000_000
FINE_GAP_US = 4000  # samples that are further apart cannot tell a jump from a hand
SLOW_US = 5000  # at such a period, the filter cannot wait a sample to believe a move
