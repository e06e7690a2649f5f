"""What to believe about an axis's noise. Stillness is easy to buy by taking a hand for noise.

So an estimate falls as soon as a quieter spell is seen, and rises only on what no hand does:
white noise and hum on readings that keep turning back, and slow noise on 2.5 s that go nowhere.
"""

from .._viper import const, micropython, object, ptr32, uint, words
from ..calibration.rest import NOISIEST, RAIL
from . import LANE_WORDS

# Noises are Q4 counts, at most 8000 counts, so nothing here passes 2^22.
_TOTAL = const(0)  # the result: the RMS noise,
_WANDER = const(1)  # and in whole counts, how far slow noise takes the smoothed level
_WHITE = const(2)
_ODD_BLOCKS = const(3)  # in a row, that were far louder (above _NEITHER) or quieter (below)
_LAST_WHITE = const(4)
_IS_MEASURED = const(6)
_AT_RAIL = const(7)
_RAIL = const(8)
_NOISIEST = const(9)
_LOUD = const(10)  # the total, when slow noise makes it more than the white
_USUAL_STEP = const(11)  # when that was learned
_HUMMING = const(12)  # blocks in a row
_HUM_SUM = const(13)
_SPELL = const(14)  # blocks in a spell of about half a second
_BLOCKS = const(15)
_OFFSET_SUM = const(16)  # the sums of this spell; this one is biased
_SPREAD_SUM = const(17)
_SWAY = const(18)
_STEP_SUM = const(19)
_MOVED = const(20)
_STEADY_SPELLS = const(21)
_USUAL_SPREAD = const(22)
_USUAL_SWAY = const(23)
_LEANING_SPELLS = const(24)

_NEITHER = const(64)
_BIAS = const(1 << 22)
_LARGEST = const(8000 << 4)
_HAND = const(400)  # counts: no slow noise moves a block's mean this far
_WIDEST_WANDER = const(1000)
_SPELLS_NEEDED = const(5)


@micropython.viper
def judge_white(memory_at: uint, measured: int, is_curved: bool, level: int) -> int:
    memory = ptr32(memory_at)
    white = memory[_WHITE]
    margin = memory[_RAIL] + (white >> 3)
    at_rail = level < margin or level > 65535 - margin
    memory[_AT_RAIL] = 1 if at_rail else 0
    if measured > _LARGEST:
        measured = _LARGEST
    odd = memory[_ODD_BLOCKS] - _NEITHER

    if is_curved if measured > white else at_rail:  # a hand adds to it, and a rail clips it
        odd = 0
    elif not memory[_IS_MEASURED]:  # the first measure
        white = measured
        memory[_IS_MEASURED] = 1
    elif measured * 2 > white * 3 or measured * 5 < white * 3:
        side = 1 if measured > white else -1
        odd = odd + side if odd * side > 0 else side
        if odd == 2 or odd == -3:
            white = (measured + memory[_LAST_WHITE]) >> 1
            odd = memory[_STEADY_SPELLS] = 0
    else:
        white += (measured - white + 4) >> 3
        odd = 0
    memory[_ODD_BLOCKS] = odd + _NEITHER
    memory[_LAST_WHITE] = measured
    memory[_WHITE] = white
    return white


@micropython.viper
def judge_hum(memory_at: uint, step: int, is_reversing: bool) -> object:
    memory = ptr32(memory_at)
    memory[_STEP_SUM] += step
    if step * 3 < memory[_USUAL_STEP] and not memory[_AT_RAIL]:  # seen even while it moves
        memory[_LOUD] = memory[_WANDER] = memory[_USUAL_STEP] = memory[_STEADY_SPELLS] = 0
    if not is_reversing or step * 3 < memory[_TOTAL] * 4 or step > memory[_NOISIEST]:
        memory[_HUMMING] = memory[_HUM_SUM] = 0
    else:
        memory[_HUMMING] += 1
        memory[_HUM_SUM] += step
        if memory[_HUMMING] == 3:
            memory[_LOUD] = memory[_USUAL_STEP] = memory[_HUM_SUM] // 3
            memory[_HUMMING] = memory[_HUM_SUM] = 0


@micropython.viper
def judge_slow(memory_at: uint, offset: int, spread: int, sway: int) -> int:
    """Take a block's figures about its home, and return how far to move that home."""
    memory = ptr32(memory_at)
    memory[_OFFSET_SUM] += offset
    memory[_SPREAD_SUM] += spread
    if sway > memory[_SWAY]:
        memory[_SWAY] = sway
    memory[_BLOCKS] += 1
    if offset > _HAND or offset < -_HAND:
        memory[_MOVED] = 1
    shift = 0
    blocks = memory[_BLOCKS]
    if blocks == memory[_SPELL]:
        shift = offset if memory[_MOVED] else (memory[_OFFSET_SUM] - _BIAS) // blocks
        spread = memory[_SPREAD_SUM] // blocks
        sway = memory[_SWAY]
        usual = memory[_USUAL_SPREAD]
        most = memory[_USUAL_SWAY]
        spells = memory[_STEADY_SPELLS]
        # A spell spent to one side of home may be a creep, so it counts for nothing either way.
        leans = (shift if shift > 0 else 0 - shift) * 2 > sway + (spread >> 6)
        memory[_LEANING_SPELLS] = memory[_LEANING_SPELLS] + 1 if leans else 0
        is_steady = False
        if memory[_MOVED] or memory[_LEANING_SPELLS] > 2 or spread > memory[_NOISIEST]:
            spells = memory[_LEANING_SPELLS] = 0
        elif leans:
            shift >>= 1 if spells else 0
        else:
            is_steady = True
            if spread > usual * 2 or usual > spread * 2 or sway > most * 5 // 2 + 16:
                spells = 0
            spells += 1 if spells < _SPELLS_NEEDED else 0
            shift //= spells + 1
            usual += (spread - usual) // spells
            most -= most >> 4
            memory[_USUAL_SPREAD] = usual
            memory[_USUAL_SWAY] = sway if sway > most or spells == 1 else most
        memory[_STEADY_SPELLS] = spells

        if spread * 2 < memory[_LOUD] and not memory[_AT_RAIL]:
            memory[_LOUD] = memory[_WANDER] = 0
        if memory[_MOVED]:  # a wide band costs most in motion, where it cannot be checked
            memory[_WANDER] -= memory[_WANDER] >> 4
        if is_steady and spells == _SPELLS_NEEDED:
            memory[_LOUD] = usual if usual > memory[_WHITE] else 0
            memory[_USUAL_STEP] = memory[_STEP_SUM] // blocks
            wander = memory[_USUAL_SWAY] * 5 >> 1
            memory[_WANDER] = wander if wander < _WIDEST_WANDER else _WIDEST_WANDER
        memory[_OFFSET_SUM] = _BIAS
        memory[_SPREAD_SUM] = memory[_SWAY] = memory[_STEP_SUM] = 0
        memory[_BLOCKS] = memory[_MOVED] = 0
    memory[_TOTAL] = memory[_LOUD] if memory[_LOUD] > memory[_WHITE] else memory[_WHITE]
    return shift


def new_memory(axes: int, noise: int, spell: int) -> ptr32:
    memory = words(2 * axes * LANE_WORDS)
    for lane in range(0, len(memory), 2 * LANE_WORDS):
        for word in (_TOTAL, _WHITE, _LOUD, _USUAL_STEP):
            memory[lane + word] = noise
        memory[lane + _ODD_BLOCKS], memory[lane + _OFFSET_SUM] = _NEITHER, _BIAS
        memory[lane + _RAIL], memory[lane + _NOISIEST] = RAIL, NOISIEST << 4
        memory[lane + _SPELL] = spell
    return memory
