"""A debounced switch.

A change counts once it has lasted 10 ms. A sample that follows a gap reads the pin twice instead.
"""

from typing import Any

from ..samplers.job import A_NAP
from ..support.types import Sample
from ..support.viper import address, micropython, object, ptr32, uint
from ..support.words import WRAP, words

EDGES = 0  # odd while pressed
_DISAGREED = 1  # the periods for which it has said otherwise
_NEEDED = 2  # the periods that a change must last
IS_SAMPLED = 3  # 0 from stop(), until a sample is sure of the pin
_RELEASED = 4  # the pin's level while it is not pressed
SINCE_EDGE = 5  # in periods, or since sampling began again
IS_PRESSED = 6  # it is sampled, and EDGES is odd
PRESSES = 7
_TOLD = 8  # its presses, at the last was_pressed()
_WORDS = 9

_DEBOUNCE_MS = 10


class Switch:
    def __init__(self, pin: Any, rate_hz: int, pull_up: bool = True) -> None:
        """`pin` comes from `pins.open_switch`."""
        self.is_pin = hasattr(pin, "PULL_UP")
        self.state = state = words(_WORDS)
        state[_NEEDED] = max(rate_hz * _DEBOUNCE_MS // 1000, 2 if rate_hz >= 100 else 1)
        state[_RELEASED] = pull_up
        # Calling a Pin takes half the time of calling its value().
        level = pin if type(pin).__name__ == "Pin" and callable(pin) else pin.value
        state_at = address(state)

        @micropython.viper
        def sample(periods: int, _caller: object) -> int:
            """Return A_NAP, unless it is making up its mind."""
            state = ptr32(uint(state_at))
            since_edge = state[SINCE_EDGE] + periods if state[IS_SAMPLED] else 0
            state[SINCE_EDGE] = min(since_edge, WRAP)
            expected = (state[EDGES] & 1) ^ state[_RELEASED]
            if (1 if level() else 0) != expected:
                periods += state[_DISAGREED]
                if periods < state[_NEEDED]:
                    state[_DISAGREED] = periods
                    return 0
                if (1 if level() else 0) == expected:  # after a gap, one reading could be a glitch
                    return 0
                state[EDGES] = (state[EDGES] + 1) & WRAP
                state[PRESSES] = (state[EDGES] + 1) >> 1
                state[SINCE_EDGE] = state[_NEEDED]
            state[_DISAGREED] = 0
            state[IS_SAMPLED] = 1
            state[IS_PRESSED] = state[EDGES] & 1
            return A_NAP

        self.sample: Sample = sample

    def was_pressed(self) -> bool:
        state = self.state
        before, state[_TOLD] = state[_TOLD], state[PRESSES]
        return before != state[_TOLD]

    def stop(self) -> None:
        """Read as released until a sample finds it still held, which is no new press."""
        self.state[IS_SAMPLED] = self.state[IS_PRESSED] = 0
