"""A switch to ground, debounced: it has changed once every sample for 10 ms has said so."""

from collections.abc import Callable
from typing import Any

from .._numbers import is_integer
from .._types import Sample
from .._viper import address, micropython, object, ptr32, uint
from .._words import WRAP, words
from .hardware import chip, machine

EDGES = 0  # odd while pressed
_DISAGREED = 1  # the periods for which it has said otherwise
_NEEDED = 2
IS_SAMPLED = 3
_WORDS = 4

_DEBOUNCE_MS = 10


def _debouncer(level: Callable[[], Any], state_at: uint) -> Sample:
    @micropython.viper
    def sample(periods: int, _caller: object) -> object:
        state = ptr32(uint(state_at))
        was_down = state[EDGES] & 1
        if (0 if level() else 1) == was_down:
            state[_DISAGREED] = 0
            state[IS_SAMPLED] = 1
        elif state[_DISAGREED] + periods < state[_NEEDED]:
            state[_DISAGREED] += periods
        elif (0 if level() else 1) != was_down:  # after a gap, one reading could be a glitch
            state[_DISAGREED] = 0
            state[EDGES] = (state[EDGES] + 1) & WRAP
            state[IS_SAMPLED] = 1

    return sample


class Switch:
    def __init__(self, pin: Any, rate_hz: int) -> None:
        if is_integer(pin):
            pin = machine().Pin(pin)
        if not callable(getattr(pin, "value", None)):
            raise ValueError(
                f"button must be a GPIO number or have a value() method, got {repr(pin)}"
            )
        if hasattr(pin, "PULL_UP"):
            pin.init(pin.IN, pin.PULL_UP)
        self._state = words(_WORDS)
        self._state[_NEEDED] = max(rate_hz * _DEBOUNCE_MS // 1000, 2 if rate_hz >= 100 else 1)
        # Calling a Pin takes half the time of calling its value().
        is_pin = chip() and type(pin) is machine().Pin
        self.is_pin = hasattr(pin, "PULL_UP")
        self.state_at = address(self._state)
        self.sample = _debouncer(pin if is_pin else pin.value, self.state_at)

    def edges(self) -> int:
        return self._state[EDGES]

    def presses(self) -> int:
        edges = self._state[EDGES]
        return (edges >> 1) + (edges & 1)

    def is_pressed(self) -> bool:
        return bool(self._state[EDGES] & self._state[IS_SAMPLED])

    def stop(self) -> None:
        """Read as released until a sample finds it still held, which is no new press."""
        self._state[IS_SAMPLED] = 0
