"""The stages of a sample. sampling/pipeline.py lists them in order.

Each module has a `build(settings, frame)`, which returns `(step, state)`. The step is a viper
function, `step(frame_at, state)`, that does every axis, allocates nothing, and may be called by
an interrupt. A state that is an array arrives as its address.

Frames and states have a *lane* of 16 words for each axis. Viper cannot import a constant, so a
stage repeats the numbers of the words that it uses. A test holds them to the list below.
"""

from .._viper import const, ptr32, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LANE_WORDS = const(16)
ZERO = const(32768)  # the bias of a VALUE

# In every lane of the frame:
RAW = const(1)  # the reading
LEVEL = const(2)  # the reading, smoothed
NOISE = const(3)  # its RMS noise, in sixteenths of a count
BAND = const(5)  # how far noise alone may move LEVEL
VALUE = const(6)  # LEVEL, held; and from `scale` on, -FULL..FULL, biased
MEAN = const(15)  # under slow noise, of the latest readings; 0 once `hold` has seen it
# In the first lane alone:
OUTPUT = const(0)  # x above y, 16 bits each, so that one store publishes both
LANES = const(4)  # their size in bytes, which tells one axis from two
VETO = const(7)  # FREEZE or MUTE
RESTING = const(8)  # whether the last muted sample was at rest
STAND_IN = const(9)  # this sample was not read, but stands in for a missed one
SKIPPED = const(10)  # the samples missed since the last real one
FAULT = const(11)
RAISED = const(12)  # a source raised an error in this sample
STEP = const(13)  # a knob's output
SEEN = const(14)  # the output at the last changed()
# In the words that the second lane has to spare:
FAILED = const(16)  # an error has ended sampling
TURN = const(20)  # samples until the noise is next looked at
RECENT = const(23)  # x's four readings up to that turn, newest first, and then y's

FREEZE = const(1)  # keep the last output
MUTE = const(2)  # put out 0


def new_frame(readings: "list[int]") -> ptr32:
    frame = words(2 * LANE_WORDS)
    frame[LANES] = 4 * LANE_WORDS * len(readings)
    frame[TURN] = 1
    frame[VALUE] = frame[LANE_WORDS + VALUE] = ZERO
    for axis, reading in enumerate(readings):
        lane = axis * LANE_WORDS
        frame[lane + RAW] = frame[lane + LEVEL] = reading
        for place in range(4):
            frame[RECENT + 4 * axis + place] = reading
    return frame


def each_axis(frame: ptr32, word: int) -> "list[int]":
    return [frame[lane + word] for lane in range(0, frame[LANES] // 4, LANE_WORDS)]


def stage_module(name: str) -> "Any":
    """Import a stage. Until one is used, it costs no memory."""
    return __import__(__name__ + "." + name, None, None, ("build",))
