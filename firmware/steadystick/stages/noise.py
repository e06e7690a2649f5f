"""Noise: gather sums every few samples, and turn them into NOISE and BAND at each block's end.

A *bend*, a second difference of the readings, shows white noise and hardly any of a hand.
A *step*, from one turn's reading to the next, shows hum. The *spread* of RAW and the *sway* of
LEVEL, about where the axis has been, show slower noise. noise_estimate.py decides what to believe.
"""

from .._numbers import noise_q4
from .._viper import address, const, micropython, object, ptr32, uint, words
from . import LANE_WORDS, RAW, each_axis
from . import noise_estimate as estimate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..sampling.pipeline import Stage
    from ..sampling.settings import Settings

_LANE = const(64)
_LEVEL = const(2)
_NOISE = const(3)
_LANES = const(4)
_BAND = const(5)
_MEAN = const(15)
_TURN = const(20)
_RECENT = const(23)

# Whole counts. A block has at most 80 turns, so no sum passes 2^25.
# Steps and spreads wrap at 4096, which tames a spike. A move that large shows in the offsets.
_BENDS = const(0)  # in pairs
_CURVES = const(1)  # the pairs that went the same way, as a hand's do
_BEND_CAP = const(2)  # so that a spike or a step counts for little
_HOME = const(3)
_OFFSETS = const(4)  # biased
_SPREADS = const(5)
_SWAY = const(6)  # the furthest
_LAST = const(7)
_FINEST = const(8)  # the smallest step seen, and a little: a coarse source's grain
_FLICKERS = const(9)  # steps of that size in a row that each undid the last
_STEPS = const(10)
_REVERSALS = const(11)  # the steps that went against the one before
_FELL = const(12)
_LEFT = const(13)
_BLOCK = const(14)
_STRIDE = const(15)

_TOTAL = const(0)  # the results in noise_estimate's memory
_WANDER = const(1)

_BIAS = const(1 << 27)
_LEAST_CAP = const(300)
COARSEST = const(264)  # the step of an 8-bit source


@micropython.viper
def _gather(frame_at: uint, parts: object) -> object:
    first, decide, rest = parts
    sums_at = uint(first)
    frame = ptr32(frame_at)
    lane = frame[_LANES]
    while lane:
        lane -= _LANE
        sums = ptr32(sums_at + lane)
        recent = ptr32(frame_at + ((lane >> 2) + 4 * _RECENT))
        raw = recent[0]
        second = recent[1]
        third = recent[2]
        bend = raw - second - second + third
        earlier_bend = second - third - third + recent[3]
        recent[1] = raw  # for when the next turn is the very next sample
        recent[2] = second
        recent[3] = third
        size = (bend if bend > 0 else 0 - bend) + (
            earlier_bend if earlier_bend > 0 else 0 - earlier_bend
        )
        if size > sums[_BEND_CAP]:
            size = sums[_BEND_CAP]
        sums[_BENDS] = sums[_BENDS] + size
        if bend and earlier_bend and not (bend ^ earlier_bend) >> 31:
            sums[_CURVES] = sums[_CURVES] + size

        step = raw - sums[_LAST]
        sums[_LAST] = raw
        size = step if step > 0 else 0 - step
        sums[_STEPS] = sums[_STEPS] + (size & 0xFFF)
        is_reversal = (step >> 31 & 1) ^ sums[_FELL] if step else 0
        if is_reversal:
            sums[_FELL] = sums[_FELL] ^ 1
            sums[_REVERSALS] = sums[_REVERSALS] + (size & 0xFFF)
        if size <= sums[_FINEST] and size:
            if size + 4 < sums[_FINEST]:
                sums[_FINEST] = size + 2
                sums[_FLICKERS] = 0
            if sums[_FLICKERS] < 4:
                sums[_FLICKERS] = sums[_FLICKERS] + 1 if is_reversal else 0

        size = raw - sums[_HOME]
        sums[_OFFSETS] = sums[_OFFSETS] + size
        sums[_SPREADS] = sums[_SPREADS] + ((size if size > 0 else 0 - size) & 0xFFF)
        size = ptr32(frame_at + lane)[_LEVEL] - sums[_HOME]
        size = size if size > 0 else 0 - size
        if size > sums[_SWAY]:
            sums[_SWAY] = size
        sums[_LEFT] = sums[_LEFT] - 1
        if not sums[_LEFT]:
            sums[_LEFT] = sums[_BLOCK]
            decide(frame_at + lane, sums_at + lane, lane, rest)
    # Uneven strides, so that no hum keeps in step with them.
    frame[_TURN] = sums[_STRIDE] + (sums[_LEFT] * 11 >> 2 & 3) if sums[_STRIDE] else 1


@micropython.viper
def _decide(axis_at: uint, sums_at: uint, lane: int, parts: object) -> object:
    judge_white, judge_hum, judge_slow, memory_at, _kept = parts
    memory = uint(memory_at) + (lane << 1)
    sums = ptr32(sums_at)
    block = sums[_BLOCK]
    offset = (sums[_OFFSETS] - _BIAS) // block
    # Each mean becomes an RMS in Q4: bends as for white noise, and the others as for a sine.
    bend = (sums[_BENDS] * 4 + (sums[_BENDS] >> 3)) // block
    spread = sums[_SPREADS] * 18 // block
    if bend * 5 > spread * 8:  # noise that alternates bends far more than white noise does
        bend = spread
    mean = sums[_HOME] + offset
    white = int(judge_white(memory, bend, sums[_CURVES] * 3 > sums[_BENDS], mean))
    judge_hum(memory, sums[_STEPS] * 10 // block, sums[_REVERSALS] * 5 > sums[_STEPS] * 3)
    home = sums[_HOME] + int(judge_slow(memory, offset, spread, sums[_SWAY]))
    sums[_HOME] = home if home > 0 else 0

    grain = sums[_FINEST] << 4 if sums[_FLICKERS] >= 4 else 0
    noise = ptr32(memory)[_TOTAL]
    band = (noise if noise > grain else grain) * 5 >> 6
    wander = ptr32(memory)[_WANDER]
    ptr32(axis_at)[_NOISE] = noise if noise > grain >> 1 else grain >> 1
    ptr32(axis_at)[_BAND] = band if band > wander else wander
    ptr32(axis_at)[_MEAN] = mean if wander > band and mean > 0 else 0

    sums[_BEND_CAP] = white + _LEAST_CAP  # 16 times the noise
    sums[_OFFSETS] = _BIAS
    sums[_BENDS] = sums[_CURVES] = sums[_STEPS] = sums[_REVERSALS] = 0
    sums[_SPREADS] = sums[_SWAY] = 0


def build(settings: "Settings", frame: ptr32) -> "Stage":
    rate_hz, noise = settings.rate_hz, noise_q4(settings.calibration.noise or 0)
    stride = rate_hz // 160 if rate_hz >= 640 else 0  # at a low rate, every sample has a turn
    turns_in_2_s = 4 * rate_hz // (2 * stride + 3) if stride else 2 * rate_hz
    block = max(turns_in_2_s // 16, 16)
    sums = words(settings.axes * LANE_WORDS)
    for axis, raw in enumerate(each_axis(frame, RAW)):
        lane = axis * LANE_WORDS
        sums[lane + _LAST] = sums[lane + _HOME] = raw
        sums[lane + _OFFSETS] = _BIAS
        sums[lane + _BEND_CAP] = noise + _LEAST_CAP
        sums[lane + _FINEST] = COARSEST
        sums[lane + _BLOCK], sums[lane + _STRIDE] = block, stride
        sums[lane + _LEFT] = block + axis  # so that no sample decides for both
        frame[lane + _NOISE], frame[lane + _BAND] = noise, noise * 5 >> 6
    memory = estimate.new_memory(settings.axes, noise, max((turns_in_2_s // block + 2) // 4, 1))
    judges = (estimate.judge_white, estimate.judge_hum, estimate.judge_slow)
    return _gather, (address(sums), _decide, judges + (address(memory), (sums, memory)))
