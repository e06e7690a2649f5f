"""`Button`: a debounced switch, which counts its presses."""

from typing import Any

from .control import Control, is_pressed, make_way
from .inputs.switch import EDGES, Switch
from .samplers.job import Job
from .support.numbers import FASTEST_RATE_HZ, USUAL_RATE_HZ, integer

_NAP_US = 5000  # half of the debounce


class Button(Control):
    """A switch from `pin` to ground, or with `pull_up=False`, to 3V3.

    `pin` is a GPIO number, a Pin, or anything with `value()`.
    """

    def __init__(self, pin: Any, rate_hz: int | None = None, *, pull_up: bool = True) -> None:
        if pull_up not in (True, False):
            raise ValueError(f"pull_up must be True or False, got {repr(pull_up)}")
        given = USUAL_RATE_HZ if rate_hz is None else rate_hz
        self._rate_hz = integer("rate_hz", given, 1, FASTEST_RATE_HZ)
        self._switch = Switch(pin, self._rate_hz, bool(pull_up))
        keys: list[object] = [str(pin)]
        make_way(keys)
        self.warnings = []
        self._is_on_pins = self._switch.is_pin
        self._is_rate_given = rate_hz is not None
        self._needs_trial = self._is_rate_given or not self._is_on_pins
        self._was_pressed = False
        nap_us = 0 if self._is_rate_given else _NAP_US
        super().__init__(Job(self._rate_hz, nap_us, self._switch.sample, None))
        self._job.keys = keys

    @property
    def rate_hz(self) -> int:
        return self._rate_hz

    pressed = property(is_pressed)

    @property
    def presses(self) -> int:
        """How often it has gone down, so that a slow loop misses no click."""
        self._job.before_read()
        return self._switch.presses()

    def edges(self) -> int:
        """Return how often it has gone down or up. It is odd while down."""
        self._job.before_read()
        return self._switch.state[EDGES]

    def changed(self) -> bool:
        """Whether `pressed` differs from what it was at the last call."""
        before, self._was_pressed = self._was_pressed, self.pressed
        return before != self._was_pressed

    def _rest(self) -> None:
        self._switch.stop()
