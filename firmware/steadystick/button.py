"""A debounced switch to ground."""

from . import hardware
from ._viper import const, micropython, ptr32, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_CHANGES = const(0)  # odd while pressed; wraps at 2^30
_DISAGREED = const(1)  # the samples in a row that said otherwise
_NEEDED = const(2)
_WORDS = const(3)

_DEBOUNCE_MS = const(10)


@micropython.viper
def debounce(state: ptr32, level: int):  # type: ignore[no-untyped-def]
    if (0 if level else 1) == state[_CHANGES] & 1:
        state[_DISAGREED] = 0
    elif state[_DISAGREED] + 1 < state[_NEEDED]:
        state[_DISAGREED] += 1
    else:
        state[_DISAGREED] = 0
        state[_CHANGES] = (state[_CHANGES] + 1) & 0x3FFFFFFF


class Button:
    """The pin's `level()` and the memory of `debounce`. With no pin it is never pressed."""

    def __init__(self, pin: "Any", rate_hz: int) -> None:
        self.level = None if pin is None else hardware.open_switch(pin).value
        self.state = words(_WORDS)
        self.state[_NEEDED] = max(rate_hz * _DEBOUNCE_MS // 1000, 2)

    def pressed(self) -> bool:
        return self.state[_CHANGES] & 1 == 1

    def presses(self) -> int:
        return (self.state[_CHANGES] >> 1) + (self.state[_CHANGES] & 1)
