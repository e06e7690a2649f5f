"""Asking one pin's wire: its pad's own pull resistor shows what a reading cannot.

Under a pull Rp, a source of resistance R gives way by a share R / (R + Rp) of the room that it has,
and comes back once it is let go. That share is its *sag*. There are two questions:

    is it cut?      A wiper's R is highest at the centre, and least at an end. So a pin that sags
                    more at a rail than it did at rest has lost its other supply wire. Both are
                    measured with the same pull for the same time, so the pull's strength cancels.
    is it loose?    Nudge it, and let go. A capacitor C made the nudge take about Rp × C / share,
                    and the weakest sound source is half way back in nine times that. A pin that
                    stays put, after a nudge up and a nudge down, has no source.

A pull is on only inside `drive`, with interrupts off. Noise always counts against a fault.
"""

from .._viper import address, const, micropython, object, ptr32, uint, words
from ..rules import RAIL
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
_MIDDLE = const(32768)

_LOOK_US = const(32)  # the least that a careful reading takes
_USUAL_PULL_US = const(600)  # enough for 10 kΩ and 100 nF
_QUICK_US = const(1500)  # a question that needs no longer than this delays no move
_SHORT_WAIT_US = const(600)
_SLOWEST_RAMP_US = const(24_000)  # twice Rp × C, for 120 kΩ and 100 nF
_LONGEST_WAIT_US = const(250_000)
_WEAKEST_SOURCE = const(9)  # a 1 MΩ track behind 10 kΩ, over the strongest pull
_LEAST_NUDGE = const(384)
_NUDGE_NOISES = const(12)
_HAND_NOISES = const(5)
_STAYS_NEEDED = const(4)  # a stay that was watched throughout counts twice
_SPARSE_US = const(12_000)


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


class Wire:
    """One pin, or one of a multiplexer's channels. Nothing here allocates.

    A sag is in 65535ths. The lists have an entry for a pull down, and one for a pull up.
    """

    def __init__(self, pad: int, quick_reader: "Step", careful_reader: "Step") -> None:
        machine = hardware.machine()
        chip = (machine.mem32, pad, hardware.clock(), machine.disable_irq, machine.enable_irq)
        self._probe, quick_probe = words(_WORDS), words(_WORDS)
        self._careful = (address(self._probe),) + careful_reader[:2] + chip
        self.quick = (address(quick_probe),) + quick_reader[:2] + chip
        self._kept = (quick_probe, quick_reader, careful_reader)
        self.most_sag = [_TOP, _TOP]  # that a sound source has at a rail
        self.pull_us = [_USUAL_PULL_US, _USUAL_PULL_US]
        self.learned_at = [0, 0]  # the level at which that was measured
        self.has_capacitor = self.is_loose = False
        self.noise = self.level = self.sag = 0
        self.is_up = False  # the last pull
        self.offset = 0  # what is left of that, while readings are to be hidden
        self._half = self._wait_us = self._stays = 0
        self._last_stay_was_up = False

    def look(self) -> int:
        """Take a careful reading, as the level that the next pull starts from."""
        self._careful[1](self._careful[0], self._careful[2])
        self.level = self._probe[_READING]
        return self.level

    def spent_us(self) -> int:
        return self._probe[_SPENT_US]

    def room(self, is_up: bool) -> int:
        return (_TOP - self.level if is_up else self.level) or 1

    def pull(self, goal: int, most_us: int, slack: int) -> int:
        probe = self._probe
        probe[_START], probe[_GOAL] = self.level, goal
        probe[_MOST_US], probe[_SLACK] = most_us, slack
        if self.is_up:
            return drive(self._careful, _PULL_UP, 1)
        return drive(self._careful, _PULL_DOWN, -1)

    def comes_back(self, distance: int, most_us: int) -> bool:
        probe = self._probe
        probe[_START], probe[_GOAL] = probe[_READING], distance
        probe[_MOST_US], probe[_SLACK] = most_us, _TOP
        return drive(self._careful, 0, -1 if self.is_up else 1) >= distance

    def share(self, moved: int) -> int:
        return min((max(moved, 0) << 13) // self.room(self.is_up) << 3, _TOP)

    def learn(self, moved: int) -> None:
        """Take how far a sound source moved at this level, as the most that it has at a rail."""
        sag, level = self.share(moved), self.level
        if level < _MIDDLE and not self.is_up:  # on 5 V, the reading is full before the end is
            sag = (sag << 11) // (((level >> 4) * (6144 - (level >> 4)) >> 12) + 1)
        self.most_sag[self.is_up] = min(max(sag + (sag >> 5), RAIL), _TOP)
        self.learned_at[self.is_up] = level

    def relearn(self) -> None:
        """Measure the sag again, if this level is much nearer the middle than the last was."""
        is_up = self.is_up = abs(self.learned_at[1] - _MIDDLE) > abs(self.learned_at[0] - _MIDDLE)
        if 2 * abs(self.level - _MIDDLE) + 8192 < abs(self.learned_at[is_up] - _MIDDLE) * 2 - 8192:
            moved = self.pull(_TOP, self.pull_us[is_up], _TOP)
            if moved < 4 * self.noise + 64 or self.comes_back(moved >> 1, self.pull_us[is_up]):
                self.learn(moved + 2 * self.noise)
            self._let_go(moved, 0)

    def is_slow(self) -> bool:
        return self.pull_us[self.level < _MIDDLE] > _QUICK_US

    def limit(self) -> int:
        """Return the most that a sound source could move from the rail that it is at."""
        is_up = self.level < _MIDDLE
        limit = self.most_sag[is_up] + 2 * self.noise
        if not RAIL < self.learned_at[is_up] < _TOP - RAIL:  # it may be a 1 MΩ track
            limit += 16 * max(self.room(not is_up) - self.noise, 0)
        return min(limit, _TOP)

    def lower_limit(self) -> None:
        """Note that this end is stiff. So no resistor is in series, and less sag shows a cut.

        That matters because a real pull weakens at a rail, where it has more volts across it.
        """
        if abs(self.learned_at[self.is_up] - _MIDDLE) < _MIDDLE // 5:  # or else it may be on 5 V
            most = self.most_sag[self.is_up]
            self.most_sag[self.is_up] = min(max(3 * most >> 3, 3 * self.sag + RAIL), most)

    def is_stiff(self) -> bool:
        self.is_up = self.level < _MIDDLE
        goal = min(self.most_sag[self.is_up] >> 2, RAIL)
        return self.pull(goal, self.pull_us[self.is_up], _TOP) < goal

    def is_soft(self, goal: int) -> bool:
        """Tell whether it moves off its rail by `goal`, again and again, and comes back between.

        Neither a hand nor a burst keeps time with the pulls. `sag` is how far it went at first.
        """
        self.is_up = self.level < _MIDDLE
        most_us = self.pull_us[self.is_up]
        moved = self.sag = self.pull(goal, most_us, 2 * self.noise + 64)
        for _ in range(1 if most_us > _QUICK_US else 3):
            if moved < goal or not self.comes_back(moved - (3 * goal >> 2), most_us):
                self._let_go(moved, 0)
                return False
            moved = self.pull(goal, most_us, _TOP)
        self._let_go(moved, 0)
        return moved >= goal

    def nudge(self, is_sparse: bool) -> None:
        """Begin to ask whether it is loose. The answer is in `is_loose` once `offset` is 0."""
        self._stays = 0
        while self._nudge_once(is_sparse) and self._stayed(2):
            pass

    def _nudge_once(self, is_sparse: bool) -> bool:
        """Return True if it has stayed put for long enough already."""
        goal = max(_NUDGE_NOISES * self.noise, _LEAST_NUDGE)
        self.look()
        if not self._stays:
            self.is_up = self.level < _MIDDLE
        elif self.room(not self.is_up) > min(8 * goal, _MIDDLE >> 1):
            self.is_up = not self.is_up
        most_us = min(goal * (_SLOWEST_RAMP_US >> 4) // self.room(self.is_up) << 4, _QUICK_US)
        moved = self.pull(goal, max(most_us, 2 * _LOOK_US), 3 * self.noise + 64)
        return self._is_put(moved, moved >= goal, is_sparse)

    def _is_put(self, moved: int, is_clear: bool, is_sparse: bool) -> bool:
        # Rp × C = time / -ln(1 - share), which is at most time × (1 - share / 2) / share.
        wait_us = _WEAKEST_SOURCE * self.spent_us()
        wait_us = wait_us * ((self.room(self.is_up) - (moved >> 1)) >> 4) // max(moved >> 4, 1)
        if is_clear and wait_us <= _QUICK_US:
            if not self.comes_back(moved >> 1, wait_us):
                return True
            is_clear = False
        elif is_clear and is_sparse:  # by the next sample, a hand could have done anything
            is_clear = not self.comes_back(moved >> 1, _SHORT_WAIT_US)
        self._let_go(moved, wait_us if is_clear and wait_us < _LONGEST_WAIT_US else 0)
        return False

    def _let_go(self, moved: int, wait_us: int) -> None:
        """Note what a pull has left behind. With `wait_us`, it is to be watched for that long."""
        level = self.level
        left = (self.look() - level) * (1 if self.is_up else -1)
        self.level = level
        self.offset = left if min(left, moved) > 2 * self.noise + 16 else 0
        self._half = left >> 1 if wait_us and 2 * left > moved else 0
        self._wait_us = wait_us or _LONGEST_WAIT_US
        if not self._half:
            self.is_loose = False

    def _stayed(self, weight: int) -> bool:
        """Count a nudge that it did not come back from. Return True if another is needed."""
        if not self._stays or self.is_up != self._last_stay_was_up:
            self._stays += weight
        self._last_stay_was_up = self.is_up
        self.offset = 0
        self.is_loose |= self._stays >= _STAYS_NEEDED
        return not self.is_loose

    def follow(self, reading: int, elapsed_us: int) -> bool:
        """Take the next reading while `offset` is not 0. Return True if it shows only the pull."""
        offset = reading - self.level if self.is_up else self.level - reading
        self._wait_us -= elapsed_us
        reach = _HAND_NOISES * self.noise + 64
        is_pull = -reach < offset < self.offset + reach
        if not is_pull or offset < self._half:
            self._half, self.is_loose = 0, False
        if not self._half:
            # What is left of a slow fade is soon smaller than the noise, so it is averaged.
            left = offset if 4 * offset + reach < self.offset else (3 * self.offset + offset) >> 2
            is_pull = is_pull and left > (self.noise >> 2) + 8
            self.offset = left if is_pull and self._wait_us > 0 else 0
        elif self._wait_us <= 0:
            weight = 1 if elapsed_us > _SPARSE_US else 2
            while self._stayed(weight) and self._nudge_once(weight == 1):
                pass
        return is_pull
