"""A control's own guard against bursts, for readings that no control is taking.

It is always armed, since even the first dropout would be saved as an end of the travel.
"""

from ..filters.tracker import READING, prepare, settle, track
from ..judges.noise import set_noise
from ..stages.bursts import ARMED_US, BURST_WORDS, IS_HOLDING, STAYS_ARMED_US, hold_back
from ..stages.frame import FRAME_WORDS, GAP_US, RAW, Y
from ..support.numbers import USUAL_RATE_HZ, USUAL_STEADINESS
from ..support.steps import records
from .rest import Rest

_ALWAYS_ARMED_US = 4 * STAYS_ARMED_US  # more than a jump can take from it


class Guard:
    def __init__(self, rests: list[Rest]) -> None:
        self._axes = records(len(rests), Y, FRAME_WORDS)
        self._states = records(len(rests), BURST_WORDS)
        for axis, found in zip(self._axes, rests):
            axis[READING] = axis[RAW] = found.center
            prepare(axis, USUAL_RATE_HZ, USUAL_STEADINESS)
            set_noise(axis, found.noise << 4)
            settle(axis)

    def holds_back(self, gap_ms: int, x: int, y: int) -> bool:
        """Take a reading of each axis, and tell whether either may be part of a burst."""
        frame, x_state, y_state = self._axes[0], self._states[0], self._states[-1]
        self._axes[-1][READING] = y
        frame[READING] = x  # second, since a lone axis is the last one too
        frame[GAP_US] = 1000 * gap_ms
        x_state[ARMED_US] = y_state[ARMED_US] = _ALWAYS_ARMED_US
        hold_back(frame, x_state)
        track(frame, None)
        return bool(x_state[IS_HOLDING] or y_state[IS_HOLDING])
