"""Filling in the words that each of the default stages works on."""

from ..settings import Settings
from ..stages.hold import (
    FEWEST_HOLD_SAMPLES,
    HIGH_END,
    HOLD_US,
    LOW_END,
    REST,
    TRAVEL_WORDS,
    ZERO_HIGH,
    ZERO_LOW,
)
from ..stages.outline import (
    CURVE,
    DEADZONE,
    LEAST,
    LIVE_ZONE,
    LONGEST,
    OUTLINE_WORDS,
    WHOLE,
    X_SIGN,
    Y_SIGN,
    outline,
)
from ..stages.snapback import (
    BOUNCE,
    LAST_RAW,
    SIDE,
    SNAPBACK_WORDS,
    SWING_US,
    TOLERANCE,
    TOLERANCES_IN_THE_RANGE,
    USUAL_BOUNCE_PERCENT,
    USUAL_SWING_MS,
    hide_swing,
)
from ..stages.sums import SERIES_WORDS, SPAN_WORDS, add_to_sums
from ..support.numbers import FULL
from ..support.rules import HOLD_MS, TOP
from ..support.steps import Step, records, step_of
from ..support.types import Records, Travel
from ..support.viper import address


def travel_records(travels: list[Travel], period_us: int) -> Records:
    each_axis = records(len(travels), TRAVEL_WORDS)
    for travel, (low, rest, high) in zip(each_axis, travels):
        travel[ZERO_LOW] = travel[ZERO_HIGH] = travel[REST] = rest
        # An uncentred control has no side beyond its zero, wherever that moves to. So that end
        # goes at the far rail, and hold.py gives 0 for a side whose length is negative.
        travel[LOW_END] = TOP if rest == low else low
        travel[HIGH_END] = 0 if rest == high else high
        travel[HOLD_US] = max(1000 * HOLD_MS, FEWEST_HOLD_SAMPLES * period_us)
    return each_axis


def snapback_step(travels: list[Travel], release: tuple[int, int] | None) -> Step:
    swing_ms, bounce = release or (USUAL_SWING_MS, USUAL_BOUNCE_PERCENT)
    each_axis = records(len(travels), SNAPBACK_WORDS)
    for state, (low, rest, high) in zip(each_axis, travels):
        state[SIDE], state[SWING_US], state[BOUNCE] = 1, 1000 * swing_ms, (bounce << 8) // 100
        state[LAST_RAW], state[TOLERANCE] = rest, (high - low) // TOLERANCES_IN_THE_RANGE
    return step_of(hide_swing, each_axis)


def outline_step(settings: Settings, flips_x: bool) -> Step:
    shared = records(1, OUTLINE_WORDS)
    state = shared[0]
    deadzone, margin = round(100 * settings.deadzone), round(100 * settings.margin)
    state[DEADZONE] = deadzone * FULL // WHOLE
    state[LIVE_ZONE] = (WHOLE - margin) * FULL // WHOLE - state[DEADZONE]
    state[CURVE] = settings.curve
    state[LEAST] = (round(100 * settings.anti_deadzone) << 15) // WHOLE
    state[LONGEST] = FULL if settings.shape == "circle" else 2 * FULL + 1
    state[X_SIGN] = -1 if flips_x else 1
    state[Y_SIGN] = -1 if settings.invert_y else 1
    return step_of(outline, shared)


def sums_step(axes: int) -> Step:
    """It keeps each axis's record in the quick series, in the slow one, and of the spans."""
    kept = records(axes, SERIES_WORDS), records(axes, SERIES_WORDS), records(axes, SPAN_WORDS)
    return Step(add_to_sums, (address(kept[0][0]), address(kept[1][0]), address(kept[2][0])), kept)
