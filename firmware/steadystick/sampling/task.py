"""One control's place on the scheduler: whether it may start, and what becomes of its errors."""

import time

from .._viper import const, micropython, words
from ..inputs import hardware
from .scheduler import Scheduler
from .tick import FAILED, LATE, MISSED, WORDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .sampled import Sampled

_OWN_WORK_US = const(20)  # of a sample's cost, this much is never held against it
_ALLOCATES = "a source or a filter allocates memory, so it runs from a soft timer"


class Task:
    _heap_is_on_trial = False

    def __init__(self, owner: "Sampled") -> None:
        self.rate_hz, self.bridge, self.warn = owner.rate_hz, owner._bridge, owner._warn
        self._set_error = owner._set_error
        self.counts = words(WORDS)
        self.scheduler: Scheduler | None = None
        self.cost_us = 0
        self._soften_later = self._soften  # binding it in an interrupt would allocate

    def start(self, update: "Callable[[], None]", hard: bool) -> None:
        self.stop()
        scheduler = Scheduler.shared(hard)
        self.update = update
        self._check_time()
        if hard and self._allocates():
            self.warn(_ALLOCATES)
            scheduler = Scheduler.shared(False)
        self.counts[LATE] = self.counts[MISSED] = self.counts[FAILED] = 0
        self._set_error(None)
        scheduler.add(self)

    def stop(self) -> None:
        if self.scheduler:
            self.scheduler.remove(self)

    def late(self) -> int:
        return self.counts[LATE]

    def missed(self) -> int:
        return self.counts[MISSED]

    def _check_time(self) -> None:
        for _ in range(3):
            others_us = Scheduler.busy_us()
            began = time.ticks_us()
            self.update()
            spent_us = time.ticks_diff(time.ticks_us(), began)
            self.cost_us = max(spent_us - Scheduler.busy_us(since=others_us), 1)
            if 2 * (self.cost_us - _OWN_WORK_US) <= 1_000_000 // self.rate_hz:
                return
        raise ValueError(
            f"rate_hz must be in 1..{500_000 // self.cost_us} for start(), "
            f"since a sample takes {self.cost_us} us, got {self.rate_hz}"
        )

    def _allocates(self) -> bool:
        Task._heap_is_on_trial = True
        micropython.heap_lock()
        try:
            self.update()
        except MemoryError:
            return True
        finally:
            micropython.heap_unlock()
            Task._heap_is_on_trial = False
        return False

    @micropython.native  # bytecode would take back the Ctrl-C that this passes on
    def survives(self, error: BaseException, hard: bool) -> bool:
        """Deal with a sample's error, in an interrupt. Return whether that sample alone is lost."""
        if isinstance(error, KeyboardInterrupt) and hardware.pass_on_ctrl_c():
            return True
        if hardware.is_stack_full(error):
            return True
        if isinstance(error, MemoryError) and (hard or Task._heap_is_on_trial):
            if hard:
                micropython.schedule(self._soften_later, None)
            return True
        self._set_error(error)  # raised again wherever the program next reads
        self.counts[FAILED] = 1
        return False

    def _soften(self, _: None) -> None:
        soft = Scheduler.shared(False)
        if self.scheduler and self.scheduler is not soft:
            self.stop()
            soft.add(self)
            self.warn(_ALLOCATES)
