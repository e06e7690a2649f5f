"""Pulling on a pin with its pad's own resistor, and watching how its level moves.

A pull is on only inside `drive`, with interrupts off, so no other read ever finds it on.
"""

from .._viper import address, const, micropython, object, ptr32, uint, words
from . import hardware

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from .._viper import Step

# A probe's words. Its first two are a frame's, so that a reader can fill it.
_READING = const(1)
_START = const(2)  # the level that a move is measured from
_GOAL = const(3)  # how far it is to move; at most 2^16
_MOST_US = const(4)  # at most 2^13, so products stay below 2^31; or 0 for one reading
_SLACK = const(5)  # how far it may fall behind an even pace to the goal
_SPENT_US = const(6)
_WORDS = const(7)

_PULL_DOWN = const(4)  # a pad's bits, the same on the RP2040 and the RP2350
_PULL_UP = const(8)
_WRAP = const(0x3FFFFFFF)
_TOP = const(65535)
_LOOK_US = const(32)  # the least that a careful reading takes


@micropython.viper
def drive(parts: object, pull: int, sign: int) -> int:
    """Apply `pull`, or none if it is 0, and return how far the level moved towards `sign`.

    A capacitor charges ever more slowly. So a level that is behind an even pace will never reach
    the goal in time, and the pull ends there.
    """
    probe_at, read, reader, mem32, pad, ticks_us, disable_irq, enable_irq = parts
    probe = ptr32(uint(probe_at))
    most_us = probe[_MOST_US]
    spent_us = 0
    interrupts = disable_irq()
    found = mem32[pad]
    try:
        began_us = int(ticks_us()) if most_us else 0
        if pull:
            mem32[pad] = int(found) & (0xFFFF ^ _PULL_UP ^ _PULL_DOWN) | pull
        while True:
            read(probe_at, reader)
            moved = (probe[_READING] - probe[_START]) * sign
            if not most_us:
                break
            by_clock_us = (int(ticks_us()) - began_us) & _WRAP
            spent_us = by_clock_us if by_clock_us > spent_us else spent_us + _LOOK_US
            if moved >= probe[_GOAL] or spent_us >= most_us:
                break
            if (moved + probe[_SLACK]) * most_us < probe[_GOAL] * spent_us:
                break
    finally:
        mem32[pad] = found
        enable_irq(interrupts)
    probe[_SPENT_US] = spent_us
    return moved


class Probe:
    """One pin, or one of a multiplexer's channels. Nothing here allocates.

    A pull starts from `level`, and goes up if `is_up`. `quick` is what `drive` needs to take one
    conversion. All else uses careful readings, which have half of a sample's `noise`.
    """

    def __init__(self, pad: int, quick_reader: "Step", careful_reader: "Step") -> None:
        machine = hardware.machine()
        chip = (machine.mem32, pad, hardware.clock(), machine.disable_irq, machine.enable_irq)
        self._words, quick_words = words(_WORDS), words(_WORDS)
        self._careful = (address(self._words),) + careful_reader[:2] + chip
        self.quick = (address(quick_words),) + quick_reader[:2] + chip
        self._kept = (quick_words, quick_reader[2], careful_reader[2])
        self.noise = self.level = 0
        self.is_up = False

    def read(self) -> int:
        self._careful[1](self._careful[0], self._careful[2])
        return self._words[_READING]

    def aim(self) -> int:
        """Take the present level, and aim the next pull at the further rail."""
        self.level = self.read()
        self.is_up = self.level <= _TOP >> 1
        return self.level

    def room(self) -> int:
        return (_TOP - self.level if self.is_up else self.level) or 1

    def moved(self, reading: int) -> int:
        return reading - self.level if self.is_up else self.level - reading

    def spent_us(self) -> int:
        return self._words[_SPENT_US]

    def pull(self, goal: int, most_us: int, slack: int) -> int:
        """Return how far it moved. With a `slack` of 65535, it never gives up early."""
        probe = self._words
        probe[_START], probe[_GOAL] = self.level, goal
        probe[_MOST_US], probe[_SLACK] = most_us, slack
        if self.is_up:
            return drive(self._careful, _PULL_UP, 1)
        return drive(self._careful, _PULL_DOWN, -1)

    def comes_back(self, distance: int, most_us: int, slack: int = _TOP) -> bool:
        probe = self._words
        probe[_START], probe[_GOAL] = probe[_READING], distance
        probe[_MOST_US], probe[_SLACK] = most_us, slack
        return drive(self._careful, 0, -1 if self.is_up else 1) >= distance
