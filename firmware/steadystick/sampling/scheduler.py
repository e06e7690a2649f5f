"""One timer that runs every started control, at mixed rates."""

import time

from .._viper import address, const, micropython, words
from ..inputs import hardware
from .tick import (
    BUSY,
    COUNTER,
    DEBT,
    DUE,
    MOST_STRAIN,
    OWED,
    PERIOD,
    STRAIN,
    THEN,
    TICK,
    WORDS,
    WRAP,
    new_tick,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .task import Task

_FINEST_HZ = const(2000)
_OVERLOADED = "the started controls need over 75% of the processor: samples are shed, see `missed`"


def tick_rate(rates: "list[int]") -> int:
    """Return a multiple of the fastest rate that every rate divides, or else a fine one."""
    fastest = rate = max(rates)
    while rate + fastest <= _FINEST_HZ and any(rate % each for each in rates):
        rate += fastest
    return rate


class Scheduler:
    """There is one for the hard timer, and one for whatever has to run from a soft timer."""

    _shared: "tuple[Scheduler, ...]" = ()  # which also keeps started controls from being collected

    @staticmethod
    def shared(hard: bool) -> "Scheduler":
        machine = hardware.machine()  # under pytest, each test has a new one
        if not Scheduler._shared or Scheduler._shared[0]._machine is not machine:
            Scheduler._shared = (Scheduler(machine, False), Scheduler(machine, True))
            if hardware.chip():  # or else an error in a hard interrupt loses its message
                __import__("micropython").alloc_emergency_exception_buf(128)
        return Scheduler._shared[1 if hard else 0]

    @staticmethod
    def busy_us(since: int = 0) -> int:
        """Return the time spent sampling, as a count that wraps."""
        return sum([each._clock[BUSY] for each in Scheduler._shared], -since) & WRAP

    def __init__(self, machine: object, hard: bool) -> None:
        self._machine, self.hard = machine, hard
        self._tasks: list[Task] = []
        self._rate_hz = 0
        self._timer = hardware.new_timer()
        self._minder = hardware.new_timer() if hardware.chip() else None
        self._clock = words(WORDS)
        self._clock[COUNTER] = hardware.microsecond_counter()
        self._tick, self._use = new_tick()
        self._warn_later, self._mind_later = self._warn, self._mind  # binding them allocates

    def add(self, task: "Task") -> None:
        task.scheduler = self
        self._plan(self._tasks + [task], task)
        if sum(each.cost_us * each.rate_hz for each in self._tasks) > 750_000:
            task.warn(_OVERLOADED)

    def remove(self, task: "Task") -> None:
        self._plan([each for each in self._tasks if each is not task], None)
        task.scheduler = None

    def _plan(self, tasks: "list[Task]", newcomer: "Task | None") -> None:
        rate_hz = tick_rate([task.rate_hz for task in tasks]) if tasks else 0
        retimed = rate_hz != self._rate_hz
        if retimed and self._rate_hz:
            self._rate_hz = 0  # so that a _mind() that is already queued does nothing
            for timer in filter(None, (self._minder, self._timer)):
                timer.deinit()
        link: Any = None
        for task in reversed(tasks):
            tick_us = 1_000_000 // rate_hz
            task.counts[PERIOD] = tick_us * rate_hz // task.rate_hz
            if retimed or task is newcomer:
                task.counts[OWED] = tick_us // 2
            link = (address(task.counts), task.update, task, link)
        self._use((address(self._clock), time.ticks_us, BaseException, self, link))
        self._tasks, self._rate_hz = tasks, rate_hz
        if retimed and tasks:
            self._run()

    def _run(self, lost_ticks: int = 0) -> None:
        clock = self._clock
        clock[DEBT] = clock[STRAIN] = 0
        clock[TICK] = 1_000_000 // self._rate_hz
        now: Any = time.ticks_us()
        clock[THEN], clock[DUE] = now, (now + (1 - lost_ticks) * clock[TICK]) & WRAP
        self.hard = hardware.run_timer(self._timer, self._rate_hz, self._tick, self.hard)
        if self.hard and self._minder:
            hardware.run_timer(self._minder, 10, self._mind_later, False)

    @micropython.native  # bytecode would take a pending Ctrl-C away from the program
    def _mind(self, _timer: object) -> None:
        """Restart the hard timer, which MicroPython cancels if the stack has no room for a tick."""
        then: Any = self._clock[THEN]
        lost_ticks = time.ticks_diff(time.ticks_us(), then) // self._clock[TICK]
        if lost_ticks > 2 and self._rate_hz:
            self._run(lost_ticks)

    def _warn(self, _: None) -> None:
        for task in self._tasks:
            task.warn(_OVERLOADED)

    @micropython.native
    def overloaded(self) -> None:
        try:
            micropython.schedule(self._warn_later, None)  # printing could block an interrupt
        except RuntimeError:  # the queue is full, so try again
            self._clock[STRAIN] = MOST_STRAIN // 2
