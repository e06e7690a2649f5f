"""Naps: a control that is frozen at rest takes fewer samples, and only peeks in each.

A peek changes no output. It ends the nap if the reading is further from the level than noise could
take it, or if the last eight or so have kept to one side. The same sample then goes on in full.
"""

from ..filters.tracker import LEVEL, READING
from ..support.viper import micropython, ptr32, uint
from ..support.words import NEXT
from .frame import BAND, DRIFT, LIMIT, RAW

_DRIFT_BITS = 3
_LEAST_DRIFT = 4  # counts, since rounding adds some


@micropython.viper
def is_undisturbed(axis: ptr32) -> bool:
    while True:
        away = axis[READING] - axis[LEVEL]
        drift = axis[DRIFT] + away - (axis[DRIFT] >> _DRIFT_BITS)
        if abs(away) > axis[LIMIT] or abs(drift) >> _DRIFT_BITS > axis[BAND] + _LEAST_DRIFT:
            axis[DRIFT] = 0
            return False
        axis[DRIFT] = drift
        axis[RAW] = axis[READING]
        if not axis[NEXT]:
            return True
        axis = ptr32(uint(axis) + axis[NEXT])
