"""The wire check. To an ADC a broken wire looks like a push, so this asks what is behind each pin.

It accuses only on proof. There are two questions, each asked with the pad's own pulls:

    Does the pin stay wherever it is pulled?        Nothing is behind it, so its wiper is loose.
    At one rail, does each axis follow the other?   Their tracks are joined by a wire that nothing
                                                    holds, so their ground or 3V3 is cut.

A sign must show every time, so a sound pin is soon let off. No pull lasts for much over 0.1 ms,
which is too short to move a capacitor: a pin that has one is neither tested nor disturbed.
"""

from typing import TYPE_CHECKING

from ..filters.tracker import READING
from ..stages.frame import NEEDS_LOOK, RAW, Y
from ..support.rules import TOP
from ..support.viper import micropython, object, ptr32
from .faults import HIGH, OF_Y, OPEN_SUPPLY, OPEN_WIPER
from .probe import DOWN, UP, Probe

if TYPE_CHECKING:
    from ..support.steps import Step

_LOOSE_TRIES = 2
_LOOSE_SWING = TOP * 3 // 5  # a conversion can take a third from a loose pin
_PULSE_US = 5  # with the call, about 8. That carries a bare pin from rail to rail.
_RETURN_US = 80  # a sound pin that a pulse could move has come most of the way back by then

AT_A_RAIL = 2048
_FOLLOW_TRIES = 12
FOLLOW_READS = 6
_LEAST_FOLLOW = 240  # a cut 5 kΩ stick at rest follows the weakest pull by 450 counts

_IS_IN_A_CORNER = 1  # `notice_corner`'s only word, after NEXT
CORNER_WORDS = 2


def _stays_where_it_is_pulled(pin: Probe) -> bool:
    # The second pulse also undoes the first, on a sound pin's capacitor.
    high = pin.read_pulled(UP, _PULSE_US, _RETURN_US, None)
    low = pin.read_pulled(DOWN, _PULSE_US, _RETURN_US, None)
    return high - low > _LOOSE_SWING


def _follows(pulled: Probe, other: Probe, way: int, wait_us: int) -> bool:
    """Tell whether a pull on one axis moves both of them, and its own the further."""
    pulled_before, other_before = pulled.read(), other.read()
    sag = (pulled.read_pulled(way, wait_us, 0, other) - pulled_before) * way
    follow = (other.last[READING] - other_before) * way
    return max(_LEAST_FOLLOW, sag // 8) < follow < sag


@micropython.viper
def notice_corner(frame: ptr32, state: ptr32) -> object:
    """Ask for a look at once, when both axes come to the same rail."""
    x = frame[RAW]
    y = frame[Y + RAW]
    # It must go well out again, or noise at the edge would ask in every other sample.
    edge = 2 * AT_A_RAIL if state[_IS_IN_A_CORNER] else AT_A_RAIL
    if max(x, y) >= edge and min(x, y) <= TOP - edge:
        state[_IS_IN_A_CORNER] = 0
    elif not state[_IS_IN_A_CORNER]:
        state[_IS_IN_A_CORNER] = 1
        frame[NEEDS_LOOK] = 1


class WireCheck:
    """`tracks` are a stick's two pins, if their supply can be tested. Samples run `steps`."""

    def __init__(self, wipers: list[Probe], tracks: list[Probe], steps: list["Step"]) -> None:
        self._wipers, self.tracks, self.steps = wipers, tracks, steps
        self._fault = 0

    def look(self) -> int:
        """Return the code of what is broken now, or 0."""
        self._fault = self._loose_wiper() or self._cut_supply()
        return self._fault

    def _loose_wiper(self) -> int:
        for axis in range(len(self._wipers)):
            for _ in range(_LOOSE_TRIES):
                if not _stays_where_it_is_pulled(self._wipers[axis]):
                    break
            else:
                return OPEN_WIPER + OF_Y * axis
        return 0

    def _cut_supply(self) -> int:
        if not self.tracks:
            return 0
        x, y = self.tracks[0].read(), self.tracks[1].read()
        if max(x, y) < AT_A_RAIL:
            way, cut = UP, OPEN_SUPPLY
        elif min(x, y) > TOP - AT_A_RAIL:
            way, cut = DOWN, OPEN_SUPPLY + HIGH
        else:
            return 0
        if self._fault == cut:  # a hand can hide a cut, so it lasts for as long as the corner
            return cut
        for turn in range(_FOLLOW_TRIES):
            wait_us = 5 + 13 * turn % 41  # uneven, so that a ripple cannot stay in step
            if not _follows(self.tracks[turn % 2], self.tracks[1 - turn % 2], way, wait_us):
                return 0
        return cut
