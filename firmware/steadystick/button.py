"""`Button`: a debounced switch, which counts its presses."""

from collections.abc import Coroutine
from typing import Any

from .assembly.job import new_job
from .control import Control
from .inputs.pins import open_switch
from .inputs.switch import EDGES, Switch
from .support.numbers import FASTEST_RATE_HZ, USUAL_RATE_HZ, integer
from .support.types import SwitchSource

_NAP_US = 5000  # half of the debounce
_PULLS = (1, 2)  # the values of Pin.PULL_UP and Pin.PULL_DOWN
_SLOWEST_RATE_HZ = 3


class Button(Control):
    """A switch from `pin` to ground, or with `pull_up=False`, to 3V3.

    `pin` is a GPIO number, a Pin, or anything with `value()`.
    """

    _switch: Switch

    def __init__(
        self, pin: SwitchSource, rate_hz: int | None = None, *, pull_up: bool = True
    ) -> None:
        if pull_up not in (True, False):
            raise ValueError(f"pull_up must be True or False, got {repr(pull_up)}")
        if rate_hz in _PULLS:
            raise ValueError(
                f"rate_hz={rate_hz} would miss most presses. If you meant a pull, leave it out: "
                "the pin is pulled up, or with pull_up=False, down"
            )
        given = USUAL_RATE_HZ if rate_hz is None else rate_hz
        self._rate_hz = integer("rate_hz", given, _SLOWEST_RATE_HZ, FASTEST_RATE_HZ)
        self._switch = Switch(open_switch(pin, bool(pull_up)), self._rate_hz, bool(pull_up))
        is_rate_given = rate_hz is not None
        job = new_job(self._rate_hz, 0 if is_rate_given else _NAP_US, self._switch.sample, None)
        job.keys, job.is_on_pins = [str(pin)], self._switch.is_pin
        job.is_rate_given, job.needs_trial = is_rate_given, is_rate_given or not job.is_on_pins
        self._pin, self._warnings, self._seen = pin, [], [False]
        super().__init__(job)

    @property
    def rate_hz(self) -> int:
        """Samples a second. It is fixed."""
        return self._rate_hz

    def edges(self) -> int:
        """Return how often it has gone down or up. It is odd if it was down at the last sample."""
        self._job.before_read()
        return self._switch.state[EDGES]

    def wait_for_change(self) -> Coroutine[Any, Any, None]:
        """Await this, until it next goes down or up."""
        from .waiting import until_changed

        return until_changed(Button.edges, self)

    def changed(self) -> bool:
        """Whether `pressed` differs from what it was at the last call."""
        before, self._seen[0] = self._seen[0], self.pressed
        return before != self._seen[0]

    def _rest(self) -> None:
        self._switch.stop()
