"""`Button`."""

from ._numbers import RATES, integer
from ._viper import const, micropython
from .control import Control
from .inputs.switch import Switch

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any


class Button(Control):
    """A switch from `pin` to ground. `pin` is a GPIO number, a Pin, or anything with `value()`."""

    def __init__(self, pin: "Any", rate_hz: int = 1000) -> None:
        super().__init__()
        rate_hz = integer("rate_hz", rate_hz, *RATES)
        self._switch = Switch(pin, rate_hz)
        self._was_pressed = False
        self._sample_with(self._switch.sample, rate_hz, lambda _missed, _may_catch_up: None)

    @property
    def rate_hz(self) -> int:
        return self._job.rate_hz

    @property
    def pressed(self) -> bool:
        """Whether it is down."""
        self._raise_error()
        return self._switch.is_pressed()

    @property
    def presses(self) -> int:
        """How often it has gone down, so that a slow loop misses no click."""
        self._raise_error()
        return self._switch.presses()

    @micropython.native
    def edges(self) -> int:
        """Return how often it has gone down or up. It is odd while down."""
        if self._error:
            self._raise_error()
        return self._switch.edges()

    def changed(self) -> bool:
        """Whether `pressed` differs from what it was at the last call."""
        before, self._was_pressed = self._was_pressed, self.pressed
        return before != self._was_pressed

    @micropython.native
    def _rest(self) -> None:
        self._switch.stop()
