"""Asking one pin's wire: a pull shows what a reading cannot.

Under a pull Rp, a source of resistance R gives way by a share R / (R + Rp) of the room that it has,
and comes back once it is let go. That share is its *sag*. There are two questions:

    is a supply open?   A wiper's R is least at an end. So a pin that sags more at a rail than it
                        did anywhere else has lost its ground or its 3V3. Both are measured with
                        the same pull for the same time, so the pull's strength cancels.
    is the wiper open?  Nudge it, and let go. With a capacitor C, that took about Rp × C / share,
                        and the weakest sound source is half way back in nine times that. A pin
                        that stays put, after a nudge up and a nudge down, has no source.

Noise always counts against a fault. Sags are in 65535ths, so at a rail they are counts too.
"""

from .._viper import const
from .probe import Probe

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from .._viper import Step

_TOP = const(65535)
_MIDDLE = const(32768)
_NEAR_RAIL = const(2048)
_CODE = const(16)  # the ADC's step, which is the least noise

LEAST_SAG = const(1000)  # under this, it could be a worn contact or an amplifier
_USUAL_PULL_US = const(600)  # enough for 10 kΩ and 100 nF
_LONGEST_QUICK_PULL_US = const(2048)
_SAG_OF_1_MEGOHM = const(33)  # for each count from its end, under the strongest pull
LONGEST_PULL_US = const(8192)
_OUTS_NEEDED = const(4)  # off a rail, or two where each takes long

_LEAST_NUDGE = const(384)
_NUDGE_NOISES = const(12)
_HAND_NOISES = const(5)
_SLOWEST_RAMP_US = const(24_000)  # twice Rp × C, for 120 kΩ and 100 nF
_WEAKEST_SOURCE = const(9)  # a 1 MΩ track behind 10 kΩ, over the strongest pull
_LONGEST_STEP_US = const(1500)  # that a nudge, or a wait for it, may hold up a sample
_SHORT_WAIT_US = const(600)
_LONGEST_WAIT_US = const(250_000)
_STAYS_NEEDED = const(4)  # a stay that was watched throughout counts twice
_SPARSE_US = const(12_000)


class Wire(Probe):
    """Each list has an entry for the high rail, and one for the low, so `is_up` chooses."""

    def __init__(self, pad: int, quick_reader: "Step", careful_reader: "Step") -> None:
        super().__init__(pad, quick_reader, careful_reader)
        self.pull_us = _USUAL_PULL_US
        self.has_capacitor = self.is_open = False
        self.first_move = 0  # in the last question at a rail
        self.residue = 0  # what a pull has left on a capacitor, while readings are to be hidden
        self._back_below = self._wait_us = self._stays = 0
        self._last_stay_was_up = False
        self.most_sag = [0, 0]  # that a sound source can have at that rail
        self.nearest = [0, 0]  # how near to it that has been measured
        self.is_known = [False, False]  # it was measured away from both ends
        self.forget()

    def forget(self) -> None:
        for rail in range(2):
            self.most_sag[rail] = self.nearest[rail] = _TOP
            self.is_known[rail] = False
        self.has_sagged = self.may_be_on_5_v = False

    def give_up(self) -> None:
        """Never ask at this rail again."""
        self.most_sag[self.is_up], self.nearest[self.is_up] = _TOP, 0
        self.is_known[self.is_up] = False

    def is_slow(self) -> bool:
        return self.pull_us > _LONGEST_QUICK_PULL_US

    def blur(self) -> int:
        """Return how far two careful readings can differ by noise alone."""
        return 2 * self.noise + _CODE

    def share(self, moved: int) -> int:
        return min((max(moved, 0) << 13) // self.room() << 3, _TOP)

    def learn(self, moved: int) -> None:
        """Take how far a sound source moved from this level, as a bound on its sag at the rail."""
        sag, level, rail = self.share(moved), self.level >> 4, self.is_up
        if level < _MIDDLE >> 4 and not rail:
            # On 5 V the reading is full before the end, where R is 0.5 / (l × (1.5 - l)) of this.
            sag = (sag << 11) // ((level * (6144 - level) >> 12) + 1)
        if self.room() > _TOP - _NEAR_RAIL:  # where R changes fast
            sag *= 2
        self.has_sagged |= moved > 3 * self.blur() and sag > LEAST_SAG
        self.may_be_on_5_v |= abs(self.level - _MIDDLE) > _TOP // 10 and not self.is_known[rail]
        most = self.most_sag[rail] if self.is_known[rail] else _TOP
        self.most_sag[rail] = min(max(sag + (sag >> 5), LEAST_SAG), most)
        self.nearest[rail], self.is_known[rail] = _TOP - self.room(), True

    def measure(self) -> None:
        """Learn from a still stick. A burst could spoil one pull, so it must come back too."""
        self.nearest[self.is_up] = _TOP - self.room()
        moved = self.pull(_TOP, self.pull_us, _TOP)
        if abs(moved) < 2 * self.blur() or (
            moved > 0 and self.comes_back(moved >> 1, self.pull_us)
        ):
            self.learn(moved + self.blur() + self.noise)
        self._let_go(moved, 0)

    def learn_stiff_end(self, is_centered: bool) -> None:
        """Note that no resistor is in series. On 5 V, a reading that is clipped is stiff too."""
        rail = self.is_up
        if rail or (is_centered and not self.may_be_on_5_v):
            most = self.most_sag[rail]
            self.most_sag[rail] = min(max(3 * most >> 3, 3 * self.first_move + LEAST_SAG), most)

    def limit(self) -> int:
        """Return the most that a sound source could move from the rail that it is at."""
        limit = self.most_sag[self.is_up] + (2 if self.is_slow() else 3) * self.noise
        if not self.is_known[self.is_up]:  # it may be a 1 MΩ track, a little short of its end
            limit += _SAG_OF_1_MEGOHM * max(_TOP - self.room() - self.noise, 0)
        return min(limit, _TOP)

    def is_stiff(self) -> bool:
        goal = min(self.most_sag[self.is_up] >> 2, LEAST_SAG)
        return self.is_known[self.is_up] and self.pull(goal, self.pull_us, _TOP) < goal

    def is_soft(self, goal: int) -> bool:
        """Tell whether it moves off its rail by `goal`, again and again, and comes back between.

        No burst keeps time with the pulls. A hand that is leaving adds to each move, but then it
        does not come all the way back.
        """
        moved = self.first_move = self.pull(goal, self.pull_us, self.blur() + 3 * _CODE)
        for _ in range(1 if self.is_slow() else _OUTS_NEEDED - 1):
            if moved < goal or not self.comes_back(moved - (3 * goal >> 2), self.pull_us):
                self._let_go(moved, 0)
                return False
            moved = self.pull(goal, self.pull_us, _TOP)
        is_soft = moved >= goal and self._returns_to_rail(moved)
        self._let_go(moved, 0)
        return is_soft

    def _returns_to_rail(self, moved: int) -> bool:
        if self.pull_us >= LONGEST_PULL_US and moved < 2 * _NEAR_RAIL:
            # With 1 µF that would take too long. But no sound end gives half of this back so soon.
            return self.comes_back(moved >> 1, LONGEST_PULL_US >> 1)
        distance = moved - (moved >> 6) - self.noise - _CODE
        return self.comes_back(distance, min(8 * self.pull_us, LONGEST_PULL_US), self.blur())

    def nudge(self, is_sparse: bool) -> None:
        """Begin to ask whether the wiper is open. `is_open` has the answer once `residue` is 0."""
        self._stays = 0
        while self._nudge_once(is_sparse) and self._count_stay(2):
            pass

    def _nudge_once(self, is_sparse: bool) -> bool:
        """Return True if it has stayed put for long enough already."""
        goal = max(_NUDGE_NOISES * self.noise, _LEAST_NUDGE)
        self.aim()
        if self._stays:  # go the other way, once there is room to
            self.is_up = not self._last_stay_was_up
            self.is_up ^= self.room() < min(8 * goal, _MIDDLE >> 1)
        most_us = min(goal * (_SLOWEST_RAMP_US >> 4) // self.room() << 4, _LONGEST_STEP_US)
        moved = self.pull(goal, max(most_us, 64), 3 * self.blur() >> 1)
        if moved < goal:
            self._let_go(moved, 0)
            return False
        return self._stays_after_nudge(moved, is_sparse)

    def _stays_after_nudge(self, moved: int, is_sparse: bool) -> bool:
        # Rp × C = time / -ln(1 - share), which is at most time × (1 - share / 2) / share.
        wait_us = _WEAKEST_SOURCE * self.spent_us()
        wait_us = wait_us * ((self.room() - (moved >> 1)) >> 4) // (moved >> 4)
        if wait_us <= _LONGEST_STEP_US:
            if not self.comes_back(moved >> 1, wait_us):
                return True
            wait_us = 0
        elif is_sparse and self.comes_back(moved >> 1, _SHORT_WAIT_US):
            wait_us = 0  # by the next sample, a hand could have done anything
        self._let_go(moved, wait_us if wait_us < _LONGEST_WAIT_US else 0)
        return False

    def _let_go(self, moved: int, wait_us: int) -> None:
        """Note what a pull has left behind. With `wait_us`, see whether that stays for so long."""
        left = self.moved(self.read()) if moved > self.blur() else 0
        self.residue = left if left > self.blur() else 0
        self._back_below = left >> 1 if wait_us and 2 * left > moved else 0
        self._wait_us = wait_us or _LONGEST_WAIT_US
        if not self._back_below:
            self.is_open = False

    def _count_stay(self, weight: int) -> bool:
        """Count a nudge that it did not come back from. Return True if another is needed."""
        if not self._stays or self.is_up != self._last_stay_was_up:
            self._stays += weight
        self._last_stay_was_up = self.is_up
        self.residue = 0
        self.is_open |= self._stays >= _STAYS_NEEDED
        return not self.is_open

    def track_residue(self, reading: int, elapsed_us: int) -> bool:
        """Take the next reading while `residue` is not 0. Return True if it shows only the pull."""
        left, reach = self.moved(reading), _HAND_NOISES * self.noise + 4 * _CODE
        self._wait_us -= elapsed_us
        is_pull = -reach < left < self.residue + reach
        if not is_pull or left < self._back_below:
            self._back_below, self.is_open = 0, False
        if not self._back_below:
            if 4 * left + reach >= self.residue:  # a slow fade is soon lost in the noise
                left = (3 * self.residue + left) >> 2
            is_pull = is_pull and left > (self.noise >> 2) + (_CODE >> 1)
            self.residue = left if is_pull and self._wait_us > 0 else 0
        elif self._wait_us <= 0:
            weight = 1 if elapsed_us > _SPARSE_US else 2
            while self._count_stay(weight) and self._nudge_once(weight == 1):
                pass
        return is_pull
