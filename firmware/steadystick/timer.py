"""The schedulers, one hard and one soft, which run every started control.

On a Pico, each also has a slow soft timer, which runs the judges and restarts a cancelled tick.

Work runs up a debt of 4/3 of its time, and passing time pays that off. A tick that finds too much
debt does nothing, so ticks take at most three quarters of the processor, whatever happens.

Times are in µs, and wrap at 2^30, so sums stay below 2^31.
"""

import io
import os
from collections.abc import Callable
from typing import Any

from ._numbers import message
from ._viper import address, micropython, object, ptr32, uint
from ._words import WRAP, words
from .inputs.hardware import chip, clock, machine
from .messages import OVERLOADED
from .sample.frame import BUSY_TICK, TICK

# A scheduler's words.
_DUE = 0  # the next tick
_TICK_US = 1  # from one tick to the next
_LAST_TICK = 2
_DEBT = 3
_SHED = 4  # the ticks that were skipped for debt
_SCHEDULER_WORDS = 5

# A control's `_counts`. pacing.py has more words after these.
_PERIOD_US = 0
_OWED = 1  # the time since its last sample was due, plus half a tick
LATE = 2
MISSED = 3
IS_RUNNING = 4
TIMER_WORDS = 5

_MOST_DEBT_US = 2000
_SHED_TO_WARN = 40
_MESSAGE_BYTES = 128  # so that an error in a hard tick keeps its message
_FINEST_HZ = 2000
_MOST_MULTIPLES = 8
_SLOW_TICK_HZ = 10

_CTRL_C = io.BytesIO(b"\x03")

schedulers: dict[bool, Any] = {}  # the hard one and the soft one, once they are needed


def _new_tick(plan: list[Any]) -> Callable[[Any], object]:
    """Return the timer's callback. The last item of its `plan` can be replaced in one store."""
    error: Any = None  # viper cannot catch an error into a local

    @micropython.viper  # bytecode would take a pending Ctrl-C away from the program
    def tick(_timer: object) -> object:
        nonlocal error
        times_at, ticks_us, any_error, schedule, warn, link = plan
        times = ptr32(uint(times_at))
        now = int(ticks_us())
        tick_us = times[_TICK_US]
        overdue = (now - times[_DUE]) & WRAP
        if overdue > WRAP - tick_us:  # early: the backlog of a stall, which is already counted
            return None

        debt = times[_DEBT] - ((now - times[_LAST_TICK]) & WRAP)
        times[_LAST_TICK] = now
        times[_DEBT] = debt = debt if debt > 0 else 0
        if debt > _MOST_DEBT_US:
            times[_SHED] = times[_SHED] + 1
            if times[_SHED] == _SHED_TO_WARN:
                schedule(warn, None)  # since printing could block
            return None

        passed = (overdue // tick_us + 1) * tick_us
        times[_DUE] = (times[_DUE] + passed) & WRAP
        while link:
            counts_at, sample, fail, link = link
            counts = ptr32(uint(counts_at))
            owed = counts[_OWED] + passed
            periods = owed // counts[_PERIOD_US]
            counts[_OWED] = owed - periods * counts[_PERIOD_US]
            if periods * counts[IS_RUNNING]:
                if overdue + overdue > counts[_PERIOD_US]:
                    counts[LATE] = counts[LATE] + 1
                try:
                    sample(periods, BUSY_TICK if debt else TICK)
                    periods -= 1
                    if not counts[IS_RUNNING]:  # an interrupt stopped it, so undo this sample
                        fail(None)
                except any_error as error:
                    fail(error)
                counts[MISSED] = (counts[MISSED] + periods) & WRAP

        spent = (int(ticks_us()) - now) & WRAP
        times[_DEBT] = debt + spent + (spent * 11 >> 5)  # about 4/3, with no division

    return tick


def scheduler(hard: bool) -> Any:
    if hard not in schedulers or schedulers[hard].machine is not machine():  # pytest makes many
        schedulers[hard] = _Scheduler(hard)
    return schedulers[hard]


class _Scheduler:
    def __init__(self, hard: bool) -> None:
        self.machine, self.hard, self.rate_hz = machine(), hard, 0
        self.controls: list[Any] = []  # which also keeps them from being collected
        self.timers = self.machine.Timer(-1), self.machine.Timer(-1)  # for ticks, and slow ticks
        self._counts = words(_SCHEDULER_WORDS)
        micropython.alloc_emergency_exception_buf(_MESSAGE_BYTES)
        schedule = micropython.schedule
        self.plan = [address(self._counts), clock(), BaseException, schedule, self._warn, None]
        self._look_now = self._slow_tick
        self.tick = _new_tick(self.plan)

    def run(self, controls: list[Any]) -> None:
        """Sample these from now on. With no timer free, this is an OSError."""
        # Raise the tick's rate in steps of the fastest control's, until every rate divides it or it
        # is fine enough. Repeating the list checks each control again after a step.
        rate_hz = fastest = 0
        for control in controls:
            rate_hz = fastest = max(fastest, control.rate_hz)
        for control in controls * _MOST_MULTIPLES:
            if rate_hz % control.rate_hz and rate_hz + fastest <= _FINEST_HZ:
                rate_hz += fastest
        is_retimed = rate_hz != self.rate_hz
        if is_retimed:
            self.rate_hz = 0  # so that a slow tick that is already queued restarts nothing
            for timer in self.timers:
                timer.deinit()
        link: Any = None
        for control in reversed(controls):
            counts, tick_us = control._counts, 1_000_000 // rate_hz
            if is_retimed or not counts[IS_RUNNING]:
                counts[_OWED] = tick_us // 2
            counts[_PERIOD_US] = tick_us * rate_hz // control.rate_hz
            link = (address(counts), control._on_tick, control._fail, link)
        self.plan[-1], self.controls, self.rate_hz = link, controls, rate_hz
        self._counts[_SHED] = 0
        if is_retimed and controls:
            self._counts[_TICK_US] = tick_us
            self._counts[_LAST_TICK] = clock()()
            self.start(0)
            if chip():
                self.timers[1].init(freq=_SLOW_TICK_HZ, callback=self._slow_tick)

    def start(self, lost_ticks: int) -> None:
        self._counts[_DUE] = (clock()() + (1 - lost_ticks) * self._counts[_TICK_US]) & WRAP
        try:
            self.timers[0].init(freq=self.rate_hz, callback=self.tick, hard=self.hard)
        except TypeError:  # before MicroPython 1.26, every timer is soft
            self.timers[0].init(freq=self.rate_hz, callback=self.tick)

    def hurry(self) -> None:
        soon(self._look_now, None)

    def _warn(self, _unused: object) -> None:
        for control in self.controls:
            control._warn(message(OVERLOADED))

    def _slow_tick(self, _timer: object) -> None:
        """Do what would hold interrupts off for too long. This timer is a soft one."""
        try:
            # MicroPython cancels a hard timer if the stack has no room for its tick.
            last_tick = self._counts[_LAST_TICK]
            lost_ticks = ((clock()() - last_tick) & WRAP) // self._counts[_TICK_US]
            if lost_ticks > 2 and self.rate_hz:
                self.start(lost_ticks)
            for control in self.controls:
                if control._pipeline and self._counts[_DEBT] <= _MOST_DEBT_US:
                    control._pipeline.look()
        except KeyboardInterrupt:
            micropython.schedule(hand_back_ctrl_c, None)  # since leaving `except` is a jump


def hand_back_ctrl_c(_unused: object) -> None:
    """Bytecode in a callback takes a Ctrl-C that was meant for the program, at its next jump.

    MicroPython has no call to hand it back, so the key is typed again, on a terminal of our own.
    No jump may follow this in the callback. It allocates nothing.
    """
    system: Any = os
    _CTRL_C.seek(0)
    terminal = system.dupterm(_CTRL_C)
    system.dupterm_notify(None)
    system.dupterm(terminal)


def is_stack_full(error: BaseException | None) -> bool:
    """Tell whether `error` came of a timer finding the program deep in their shared stack."""
    return type(error) is RuntimeError and error.args == ("maximum recursion depth exceeded",)


def is_heap_locked() -> bool:
    """Tell whether nothing may be allocated, as in a hard interrupt."""
    micropython.heap_lock()
    return micropython.heap_unlock() > 0


def soon(function: Callable[[Any], None], argument: object) -> None:
    """Call it now, or if this is a hard interrupt, once that has returned."""
    if not is_heap_locked():
        function(argument)
        return
    try:
        micropython.schedule(function, argument)
    except RuntimeError:  # the queue is full, and whoever needs this will ask again
        pass
