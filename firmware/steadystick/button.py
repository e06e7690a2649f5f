"""`Button`."""

from ._numbers import checked_rate
from ._viper import const, micropython
from .control import Control
from .inputs.switch import Switch

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any


class Button(Control):
    """A switch from `pin` to ground. `pin` is a GPIO number, a Pin, or anything with `value()`."""

    def __init__(self, pin: "Any", rate_hz: "int | None" = None) -> None:
        super().__init__()
        self._switch = Switch(pin, checked_rate(rate_hz))
        self._was_pressed = False
        self._sample_with(self._switch.sample, rate_hz, self._switch.is_pin)

    @property
    def rate_hz(self) -> int:
        return self._job.rate_hz

    @property
    def pressed(self) -> bool:
        """Whether it is down."""
        self._before_read()
        return self._switch.is_pressed()

    @property
    def presses(self) -> int:
        """How often it has gone down, so that a slow loop misses no click."""
        self._before_read()
        return self._switch.presses()

    def edges(self) -> int:
        """Return how often it has gone down or up. It is odd while down."""
        self._before_read()
        return self._switch.edges()

    def changed(self) -> bool:
        """Whether `pressed` differs from what it was at the last call."""
        before, self._was_pressed = self._was_pressed, self.pressed
        return before != self._was_pressed

    @micropython.native
    def _rest(self) -> None:
        self._switch.stop()
