"""Noticing a stick being let go, and how it rings."""

from ..stages.bursts import LONGEST_BURST_US
from .values import LONGEST_SWING_MS

_FEWEST = 2  # releases, before they are believed
_SLOWEST_RING_MS = 32
_RING_MS = 60
_LONGEST_FALL_MS = 25  # from most of the way out to the centre
_LONGEST_BURST_MS = LONGEST_BURST_US // 1000  # what is out for no longer was never pushed


class Releases:
    """Takes positions from the centre. `swings` has each release's `(ms past centre, bounce %)`."""

    def __init__(self, noise: int) -> None:
        self.swings: list[tuple[int, int]] = []
        # Positions are divided by 8, so that squares stay small integers.
        self._far_square = (max(20 * noise, 1000) >> 3) ** 2
        self._start_x = self._start_y = self._start_square = self._start_ms = 0
        self._crossed_ms = -1
        self._near_ms = 0  # when it was last near the centre
        self._deepest = self._furthest_square = 0
        self._pending: tuple[int, int] | None = None

    def add(self, now_ms: int, x: int, y: int) -> None:
        x >>= 3
        y >>= 3
        along = x * self._start_x + y * self._start_y
        if x * x + y * y < self._far_square >> 2:
            self._near_ms = now_ms
        if self._crossed_ms >= 0:
            self._ring(now_ms, along, x * x + y * y)
        elif along < 0 and now_ms - self._start_ms <= _LONGEST_FALL_MS:
            self._crossed_ms, self._deepest = now_ms, -along
        else:
            square = x * x + y * y
            is_stale = now_ms - self._start_ms > _LONGEST_FALL_MS
            if square >= self._start_square - (self._start_square >> 5) or is_stale:
                # The later swings of a ring, and small flicks, say too little.
                was_pushed = now_ms - self._near_ms > _LONGEST_BURST_MS + 1
                if was_pushed and square >= max(self._far_square, self._furthest_square >> 2):
                    self._start_x, self._start_y, self._start_square = x, y, square
                    self._start_ms = now_ms
                elif is_stale:
                    self._start_x = self._start_y = self._start_square = 0

    def _ring(self, now_ms: int, along: int, square: int) -> None:
        """Follow the first swing past centre. It counts once the stick has stayed in after it."""
        start, elapsed = self._start_square, now_ms - self._crossed_ms
        if not self._pending:
            self._deepest = max(self._deepest, -along)
            if along > -(start >> 6) and self._deepest >= start >> 4:
                self._pending = (elapsed, 100 * self._deepest // start)
            if elapsed <= _SLOWEST_RING_MS:
                return
        elif square < start - (start >> 3) and elapsed < _RING_MS:
            return
        elif elapsed >= _RING_MS and self._pending[1] < 100 and square < start >> 1:
            self.swings.append(self._pending)
            self._furthest_square = max(self._furthest_square, start)
        self._crossed_ms, self._pending = -1, None
        self._start_x = self._start_y = self._start_square = 0

    def snapback(self) -> tuple[int, int] | None:
        """Return the longest swing and the most bounce to expect, with room to spare."""
        if len(self.swings) < _FEWEST:
            return None
        swing_ms, bounce = self._most()
        return min((11 * swing_ms + 9) // 10 + 1, LONGEST_SWING_MS), min(13 * bounce // 10 + 5, 100)

    def describe(self) -> str:
        swing_ms, bounce = self._most()
        count = len(self.swings)
        seen = f"{count} releases" if count > 1 else "1 release, too few to learn from"
        return f"Saw {seen}: it swings up to {bounce}% past centre, for up to {swing_ms} ms."

    def _most(self) -> tuple[int, int]:
        return max(swing[0] for swing in self.swings), max(swing[1] for swing in self.swings)
