"""Whether a control may nap. stages/nap.py wakes it again."""

from ..stages.bursts import ARMED_US
from ..stages.frame import BAND, JUMP_AGE_US, LOOKS_TO_NAP, RESTS_ANYWHERE, STILL_LOOKS
from ..stages.hold import SETTLING_US
from ..support.viper import ptr32

_WIDEST_BAND = 700  # nothing measures the noise in a nap, so it must be harmless if that falls


class NapJudge:
    def __init__(self, axes: list[ptr32], travels: list[ptr32], guards: list[ptr32]) -> None:
        self.axes, self.travels, self.guards = axes, travels, guards

    def look(self) -> None:
        frame = self.axes[0]
        for index in range(len(self.axes)):
            axis = self.axes[index]
            is_frozen = self.travels[index][SETTLING_US] <= 0 and axis[BAND] <= _WIDEST_BAND
            # An armed guard would take the first sample of a flick, after a nap, for a burst.
            is_armed = self.guards[index][ARMED_US] > axis[JUMP_AGE_US]
            if not is_frozen or (is_armed and not frame[RESTS_ANYWHERE]):
                frame[STILL_LOOKS] = 0
                return
        if frame[STILL_LOOKS] < LOOKS_TO_NAP:
            frame[STILL_LOOKS] += 1
