"""Whether a control may nap. stages/nap.py wakes it again."""

from ..stages.bursts import ARMED_US
from ..stages.frame import BAND, JUMP_AGE_US
from ..stages.hold import SETTLING_US
from ..support.types import Records

_WIDEST_BAND = 700  # nothing measures the noise in a nap, so it must be harmless if that falls


def may_nap(axes: Records, travels: Records, guards: Records) -> bool:
    for index in range(len(axes)):  # zip() would allocate
        axis = axes[index]
        is_frozen = travels[index][SETTLING_US] <= 0 and axis[BAND] <= _WIDEST_BAND
        # An armed guard needs every sample, to tell a burst from a move.
        is_armed = guards[index][ARMED_US] > axis[JUMP_AGE_US]
        if is_armed or not is_frozen:
            return False
    return True
