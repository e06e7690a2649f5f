"""Failsafe's test of one pin at a rail, for a cut that the wire check cannot prove.

A pin is *soft* if a pull moves it. At the end of its track a sound wiper is stiff, but one whose
ground or 3V3 is cut sits at the other rail, with part of the track behind it. A light sensor or a
switch with a resistor is soft there too, so softness is a sign only if the pin jumped to the rail,
or has grown softer there, as it does when the hand lets go.
"""

from ..stages.frame import RAW
from ..support.rules import MIDDLE, TOP
from ..support.viper import ptr32
from .failsafe import HAS_JUMPED, IS_NEW_TO_A_RAIL, IS_PULLABLE, IS_TOO_SOFT
from .probe import DOWN, UP, Probe
from .wires import AT_A_RAIL

_TRIES = 3  # since noise, a ripple or a hand can pass for one
_SOFT = 500  # counts, for about 500 Ω
_CLEARLY_SOFT = 1100
_SOFTER_FOR_EACH_COUNT = 4  # that a sound track of 100 kΩ goes from its end


def _softness(pin: Probe, way: int) -> int:
    """Return how far a pull this way moves it. A capacitor is left as it was, and gives about 0."""
    before = pin.read_pulled(-way, 0, 0, None)
    after = pin.read_pulled(way, 0, 0, None)
    return (after - before) * way


class SoftnessJudge:
    """`state` is this axis's record in failsafe.py."""

    def __init__(self, pin: Probe, axis: ptr32, state: ptr32, may_accuse: bool) -> None:
        self._pin = pin
        self._axis, self._state, self._may_accuse = axis, state, may_accuse
        self._first_softness = self._first_gap = 0  # at this rail
        state[IS_NEW_TO_A_RAIL] = 1

    def look(self) -> None:
        state, reading = self._state, self._axis[RAW]
        way = UP if reading < MIDDLE else DOWN
        gap = min(reading, TOP - reading)
        if gap >= AT_A_RAIL:
            state[IS_NEW_TO_A_RAIL], state[IS_TOO_SOFT] = 1, 0
            if not state[IS_PULLABLE] and self._is_softer_than(_CLEARLY_SOFT, way):
                state[IS_PULLABLE] = 1
        elif state[IS_PULLABLE]:
            if state[IS_NEW_TO_A_RAIL]:
                self._first_softness, self._first_gap = _softness(self._pin, way), gap
                state[IS_NEW_TO_A_RAIL] = 0
            if self._may_accuse:
                state[IS_TOO_SOFT] = self._is_softer_than(self._most_if_sound(gap), way)
        state[HAS_JUMPED] = 0

    def _most_if_sound(self, gap: int) -> int:
        if self._state[HAS_JUMPED] or self._state[IS_TOO_SOFT]:
            return _SOFT
        backed_off = max(gap - self._first_gap, 0)
        return self._first_softness + _CLEARLY_SOFT + _SOFTER_FOR_EACH_COUNT * backed_off

    def _is_softer_than(self, counts: int, way: int) -> bool:
        for _ in range(_TRIES):  # noqa: SIM110  # all() would allocate
            if _softness(self._pin, way) <= counts:
                return False
        return True
