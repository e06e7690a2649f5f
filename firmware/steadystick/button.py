"""A debounced switch to ground."""

from ._viper import address, const, micropython, object, ptr32, uint, words
from .inputs import hardware
from .sampling.sampled import Sampled

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_CHANGES = const(0)  # odd while pressed; wraps at 2^30
_DISAGREED = const(1)  # the samples in a row that said otherwise
_NEEDED = const(2)

_DEBOUNCE_MS = const(10)


def _debouncer(level: "Callable[[], Any]", state_at: object) -> "Callable[[], None]":
    @micropython.viper
    def sample() -> object:
        state = ptr32(uint(state_at))
        if (0 if level() else 1) == state[_CHANGES] & 1:
            state[_DISAGREED] = 0
        elif state[_DISAGREED] + 1 < state[_NEEDED]:
            state[_DISAGREED] += 1
        else:
            state[_DISAGREED] = 0
            state[_CHANGES] = (state[_CHANGES] + 1) & 0x3FFFFFFF

    return sample


class Button(Sampled):
    """A switch from `pin` to ground. `pin` is a GPIO number, a Pin, or anything with `value()`."""

    def __init__(self, pin: "Any", rate_hz: int = 1000) -> None:
        super().__init__(rate_hz)
        switch = hardware.open_switch(pin)
        self._state = words(3)
        self._state[_NEEDED] = max(self.rate_hz * _DEBOUNCE_MS // 1000, 2)
        self._was_pressed = False
        # Calling a Pin takes half the time of calling its value().
        is_pin = hardware.chip() and type(switch) is hardware.machine().Pin
        self._sample = _debouncer(switch if is_pin else switch.value, address(self._state))
        self._update_directly(Button, self._sample)

    def update(self) -> None:
        """Take one sample. It allocates nothing, so an interrupt may call it."""
        self._sample()

    @property
    def pressed(self) -> bool:
        """Whether it is down."""
        return self.edges() & 1 == 1

    @property
    def presses(self) -> int:
        """How often it has gone down, so that a slow loop misses no click."""
        edges = self.edges()
        return (edges >> 1) + (edges & 1)

    @micropython.native
    def edges(self) -> int:
        """Return how often it has gone down or up. It is odd while down."""
        if self._error:
            raise self._error
        return self._state[_CHANGES]

    def changed(self) -> bool:
        """Whether `pressed` differs from what it was at the last call."""
        before, self._was_pressed = self._was_pressed, self.pressed
        return before != self._was_pressed
