"""The scheduler: one timer that runs every started control, and never starves the program.

Work runs up a debt of 4/3 of its time, and passing time pays that off. A tick that finds too much
debt does nothing, so sampling takes at most three quarters of the processor, whatever happens.

A program may do the sampling itself instead. Its calls are then paced by the same clock.
"""

import time

from ._numbers import checked_rate
from ._viper import address, const, micropython, object, ptr32, uint, words
from .inputs import hardware

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Sample = Callable[[int, int], None]  # takes the periods since the last, and the most passes
    Link = tuple[uint, Sample, "Job", "Link | None"]
    Plan = tuple[uint, Callable[[], Any], type[BaseException], "_Scheduler", Link | None]

# A scheduler's words. Times are in µs, and wrap at 2^30 as counts do, so sums stay below 2^31.
_DUE = const(0)  # the next tick
_TICK = const(1)  # from one tick to the next
_LAST_TICK = const(2)
_DEBT = const(3)
_OVERLOAD = const(4)  # a score: shed ticks raise it and others lower it, until it has warned
_BUSY = const(5)  # all the time spent sampling
_COUNTER = const(6)  # the register behind ticks_us(), which is quicker to read, or 0
_CLOCK_WORDS = const(7)

# A job's words.
_PERIOD = const(0)
_OWED = const(1)  # the time since its last sample was due, plus half a tick
_LATE = const(2)
_MISSED = const(3)
_IS_RUNNING = const(4)
_IS_PACED = const(5)  # the program's own calls of update() sample it, by these:
_LAST_CALL = const(6)
_CALLS_OWED = const(7)  # the time since a sample was due, plus half a period
_EXACT_PERIOD = const(8)
_MAY_SKIP = const(9)  # an early call does nothing
_CALL_COUNTER = const(10)
_JOB_WORDS = const(11)

_WRAP = const(0x3FFFFFFF)
_MOST_DEBT_US = const(2000)
_SHED_TICK_SCORE = const(32)
_WARNING_SCORE = const(1024)  # one long sample does not reach this, but shedding 1 tick in 30 does
_BUDGET_US = const(750_000)  # in each second
_OWN_WORK_US = const(20)  # of a sample's cost, this much is never held against it
_MOST_PASSES = const(4096)  # of a filter, to catch up with a program: the longest average
_MOST_PASSES_IN_A_TICK = const(9)  # by which stages/catch_up.py knows a tick
_FINEST_HZ = const(2000)
_RESTART_HZ = const(10)
_SOFT = const(0)  # the scheduler for whatever allocates, or is too slow for a hard timer
_HARD = const(1)

_OVERLOADED = "the started controls need over 75% of the processor: samples are shed, see `missed`"
_ALLOCATES = "a source or a filter allocates memory, so it runs from a soft timer"


def _new_update(parts: "tuple[Any, ...]") -> "Callable[[], None]":
    """Return a job's `update`, which works out from the clock how many periods have passed."""

    @micropython.viper
    def update() -> object:
        counts_at, sample, ticks_us, take_over, rest = parts
        counts = ptr32(uint(counts_at))
        may_skip = counts[_MAY_SKIP] & counts[_IS_PACED]  # the first call is never early
        if not counts[_IS_PACED]:
            take_over()
        periods = 1
        if counts[_IS_PACED]:
            counter = ptr32(counts[_CALL_COUNTER])
            now = counter[0] & _WRAP if counts[_CALL_COUNTER] else int(ticks_us())
            period = counts[_EXACT_PERIOD]
            # With no clock, or one that has not moved, each call is one period.
            owed = counts[_CALLS_OWED] + (((now - counts[_LAST_CALL]) & _WRAP) or period)
            counts[_LAST_CALL] = now
            if owed < period:
                if may_skip:
                    counts[_CALLS_OWED] = owed
                    return None
                owed = period + (period >> 1)
            if owed >= period + period:
                periods = owed // period
            counts[_CALLS_OWED] = owed - periods * period
        is_done = False
        try:
            sample(periods, _MOST_PASSES)
            is_done = True
        finally:
            if not is_done:
                rest()

    return update


class Job:
    """When a control is sampled: by the timer, or by the program's own calls of `update`.

    `take_over` is asked before the first of those calls. An interrupt may call `fail` and `rest`.
    """

    heap_is_locked = False  # by start(), to try a sample

    def __init__(
        self,
        rate_hz: "int | None",
        sample: "Sample",
        take_over: "Callable[[], None]",
        rest: "Callable[[], None]",
        fail: "Callable[[BaseException], None]",
        warn: "Callable[[str], None]",
    ) -> None:
        self.rate_hz = checked_rate(rate_hz)
        self.sample = self.on_tick = sample
        self.fail, self.warn = fail, warn
        self.cost_us, self.hard = 0, True
        self.counts = counts = words(_JOB_WORDS)
        counts[_EXACT_PERIOD] = 1_000_000 // self.rate_hz
        counts[_MAY_SKIP] = rate_hz is None
        counts[_CALL_COUNTER] = hardware.microsecond_counter()
        self.update = _new_update((address(counts), sample, hardware.clock(), take_over, rest))
        self.restart_clock()

    def restart_clock(self) -> None:
        self.counts[_LAST_CALL] = hardware.clock()()
        self.counts[_CALLS_OWED] = self.counts[_EXACT_PERIOD] >> 1

    def pace(self, is_paced: bool) -> None:
        self.counts[_IS_PACED] = is_paced

    def sample_now(self, more_ms: int = 0) -> None:
        """Take a sample that covers the time since the last, and `more_ms` too."""
        counts = self.counts
        counts[_CALLS_OWED] += 1000 * more_ms
        may_skip = counts[_MAY_SKIP]
        counts[_IS_PACED], counts[_MAY_SKIP] = True, False
        try:
            self.update()
        finally:
            counts[_IS_PACED], counts[_MAY_SKIP] = False, may_skip

    def start(self, hard: bool, instead: "Sample | None") -> None:
        """Try a sample or two, and then take one each period, or call `instead` for it."""
        self.stop()
        machine = hardware.machine()
        if not _schedulers or _schedulers[0].machine is not machine:  # each pytest test has its own
            _schedulers[:] = [_Scheduler(False), _Scheduler(True)]
            micropython.alloc_emergency_exception_buf(128)  # so that an error keeps its message
        self.hard = bool(hard) and not _allocates(self)
        if not self.hard:
            self.sample_now()
        _check_cost(self)
        if hard and not self.hard:
            self.warn(_ALLOCATES)
        self.on_tick = instead or self.sample
        self.counts[_LATE] = self.counts[_MISSED] = 0
        _schedulers[_HARD if self.hard else _SOFT].add(self)

    def stop(self) -> None:
        if self.is_running():
            self.restart_clock()
        self.pace(False)
        for scheduler in _schedulers:
            scheduler.remove(self)

    def is_running(self) -> bool:
        return self.counts[_IS_RUNNING] != 0

    def late(self) -> int:
        return self.counts[_LATE]

    def missed(self) -> int:
        return self.counts[_MISSED]


def _new_tick() -> "tuple[Callable[[Any], None], Callable[[Plan], None]]":
    """Return the timer's callback, and the function that gives it a plan in one store."""
    plan: Plan
    error: BaseException  # viper cannot catch an error into a local

    def use(new_plan: "Plan") -> None:
        nonlocal plan
        plan = new_plan

    @micropython.viper  # bytecode would take a pending Ctrl-C away from the program
    def tick(_timer: object) -> object:
        nonlocal error
        clock_at, ticks_us, any_error, scheduler, link = plan
        clock = ptr32(uint(clock_at))
        counter = ptr32(clock[_COUNTER])
        now = counter[0] & _WRAP if clock[_COUNTER] else int(ticks_us())
        tick_us = clock[_TICK]
        overdue = (now - clock[_DUE]) & _WRAP
        if overdue > _WRAP - tick_us:  # early: the backlog of a stall, which is already counted
            return None

        debt = clock[_DEBT] - ((now - clock[_LAST_TICK]) & _WRAP)
        if debt < 0:
            debt = 0
        clock[_LAST_TICK] = now
        clock[_DEBT] = debt
        if debt > _MOST_DEBT_US:
            if clock[_OVERLOAD] < _WARNING_SCORE:
                clock[_OVERLOAD] += _SHED_TICK_SCORE
                if clock[_OVERLOAD] >= _WARNING_SCORE:
                    scheduler.overloaded()
            return None
        if 0 < clock[_OVERLOAD] < _WARNING_SCORE:
            clock[_OVERLOAD] -= 1

        passed = tick_us if overdue < tick_us else (overdue // tick_us + 1) * tick_us
        clock[_DUE] = (clock[_DUE] + passed) & _WRAP
        while link:
            counts_at, sample, job, link = link
            counts = ptr32(uint(counts_at))
            period = counts[_PERIOD]
            owed = counts[_OWED] + passed
            if owed < period:
                counts[_OWED] = owed
            elif counts[_IS_RUNNING]:
                owed -= period
                counts[_OWED] = owed
                try:
                    if overdue + overdue > period:
                        counts[_LATE] = (counts[_LATE] + 1) & _WRAP
                    missed = 0
                    if owed >= period:
                        missed = owed // period
                        counts[_OWED] = owed - missed * period
                        counts[_MISSED] = (counts[_MISSED] + missed) & _WRAP
                    sample(missed + 1, 1 if missed and debt else _MOST_PASSES_IN_A_TICK)
                except any_error as error:
                    try:
                        if not scheduler.can_go_on(job, error):
                            job.fail(error)
                            counts[_IS_RUNNING] = 0
                    except (
                        any_error
                    ):  # there is no stack left even for that, so the next tick tries
                        pass
                    counts[_MISSED] = (counts[_MISSED] + counts[_IS_RUNNING]) & _WRAP

        spent = ((counter[0] if clock[_COUNTER] else int(ticks_us())) - now) & _WRAP
        clock[_DEBT] = debt + spent + spent // 3
        clock[_BUSY] = (clock[_BUSY] + spent) & _WRAP

    return tick, use


def _tick_rate(rates: "list[int]") -> int:
    """Return a multiple of the fastest rate that every rate divides, or else a fine one."""
    fastest = rate = max(rates)
    while rate + fastest <= _FINEST_HZ and any(rate % each for each in rates):
        rate += fastest
    return rate


class _Scheduler:
    def __init__(self, hard: bool) -> None:
        self.machine, self._hard = hardware.machine(), hard
        self.jobs: list[Job] = []  # which also keeps started controls from being collected
        self._rate_hz = 0
        self._timer, self._restarter = self.machine.Timer(-1), self.machine.Timer(-1)
        self.clock = words(_CLOCK_WORDS)
        self.clock[_COUNTER] = hardware.microsecond_counter()
        self._tick, self._use = _new_tick()
        self._restart_later = self._restart_timer  # bound once, since binding allocates

    def add(self, job: Job) -> None:
        self._plan(self.jobs + [job])
        job.counts[_IS_RUNNING] = 1
        if sum(each.cost_us * each.rate_hz for each in self.jobs) > _BUDGET_US:
            job.warn(_OVERLOADED)

    def remove(self, job: Job) -> None:
        if job in self.jobs:
            job.counts[_IS_RUNNING] = 0
            self._plan([each for each in self.jobs if each is not job])

    def _plan(self, jobs: "list[Job]") -> None:
        rate_hz = _tick_rate([job.rate_hz for job in jobs]) if jobs else 0
        is_retimed = rate_hz != self._rate_hz
        if is_retimed:
            self._rate_hz = 0  # so that a _restart_timer() that is already queued does nothing
            self._restarter.deinit()
            self._timer.deinit()
        link: Link | None = None
        for job in reversed(jobs):
            tick_us = 1_000_000 // rate_hz
            if is_retimed or not job.is_running():
                job.counts[_OWED] = tick_us // 2
            job.counts[_PERIOD] = tick_us * rate_hz // job.rate_hz
            link = (address(job.counts), job.on_tick, job, link)
        self._use((address(self.clock), time.ticks_us, BaseException, self, link))
        self.jobs, self._rate_hz = jobs, rate_hz
        if is_retimed and jobs:
            self._run(0)

    def _run(self, lost_ticks: int) -> None:
        clock = self.clock
        clock[_DEBT] = clock[_OVERLOAD] = 0
        clock[_TICK] = 1_000_000 // self._rate_hz
        now: Any = time.ticks_us()
        clock[_LAST_TICK], clock[_DUE] = now, (now + (1 - lost_ticks) * clock[_TICK]) & _WRAP
        self._hard = hardware.run_timer(self._timer, self._rate_hz, self._tick, self._hard)
        if self._hard and hardware.chip():
            hardware.run_timer(self._restarter, _RESTART_HZ, self._restart_later, False)

    @micropython.native  # bytecode would take a pending Ctrl-C away from the program
    def _restart_timer(self, _timer: object) -> None:
        """Restart the hard timer, which MicroPython cancels if the stack has no room for a tick."""
        last_tick: Any = self.clock[_LAST_TICK]
        lost_ticks = time.ticks_diff(time.ticks_us(), last_tick) // self.clock[_TICK]
        if lost_ticks > 2 and self._rate_hz:
            self._run(lost_ticks)

    @micropython.native  # bytecode would take back the Ctrl-C that this passes on
    def can_go_on(self, job: Job, error: BaseException) -> bool:
        """Tell whether a sample's error costs only that sample."""
        if isinstance(error, KeyboardInterrupt):
            return hardware.pass_on_ctrl_c()
        if isinstance(error, MemoryError) and self._hard:
            micropython.schedule(_move_to_soft_timer, job)
            return True
        if isinstance(error, MemoryError):
            return Job.heap_is_locked
        return hardware.is_stack_full(error)

    @micropython.native
    def overloaded(self) -> None:
        try:
            micropython.schedule(_warn_of_overload, self)  # printing could block an interrupt
        except RuntimeError:  # the queue is full, so try again
            self.clock[_OVERLOAD] = _WARNING_SCORE // 2


_schedulers: "list[_Scheduler]" = []


def _warn_of_overload(scheduler: _Scheduler) -> None:
    for job in scheduler.jobs:
        job.warn(_OVERLOADED)


def _move_to_soft_timer(job: Job) -> None:
    if job.is_running() and job.hard:
        job.stop()
        job.hard = False
        _schedulers[_SOFT].add(job)
        job.warn(_ALLOCATES)


def _busy_us() -> int:
    return sum(scheduler.clock[_BUSY] for scheduler in _schedulers)


def _check_cost(job: Job) -> None:
    for _ in range(3):
        busy_before_us, began = _busy_us(), time.ticks_us()
        job.sample(1, 2)
        spent_us = time.ticks_diff(time.ticks_us(), began)
        job.cost_us = max(spent_us - ((_busy_us() - busy_before_us) & _WRAP), 1)
        if 2 * (job.cost_us - _OWN_WORK_US) <= 1_000_000 // job.rate_hz:
            return
    raise ValueError(
        f"rate_hz must be in 1..{500_000 // job.cost_us} for start(), "
        f"since a sample takes {job.cost_us} us, got {job.rate_hz}"
    )


def _allocates(job: Job) -> bool:
    Job.heap_is_locked = True
    micropython.heap_lock()
    try:
        job.sample_now()
    except MemoryError:
        return True
    finally:
        micropython.heap_unlock()
        Job.heap_is_locked = False
    return False
