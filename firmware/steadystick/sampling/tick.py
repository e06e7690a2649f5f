"""The timer's callback: sample whatever is due, and never starve the program.

Work runs up a debt of 4/3 of its time, and passing time pays that off. A tick that finds too much
debt does nothing, so sampling takes at most three quarters of the processor, whatever happens.
"""

from .._viper import const, micropython, object, ptr32, uint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# The clock's words, in µs. Ticks and counts wrap at 2^30, so sums stay below 2^31.
DUE = const(0)  # the next tick
TICK = const(1)
THEN = const(2)  # the last tick
DEBT = const(3)
STRAIN = const(4)  # rises when a tick is shed, and falls when one is not
BUSY = const(5)
COUNTER = const(6)  # the register behind ticks_us(), which is quicker, or 0

# A task's words.
LATE = const(0)
MISSED = const(1)
FAILED = const(2)
PERIOD = const(3)
OWED = const(4)  # time since its last sample was due, plus half a tick

WORDS = const(7)
WRAP = const(0x3FFFFFFF)
MOST_STRAIN = const(1024)  # one long sample does not reach this, but shedding 1 tick in 30 does
_MOST_DEBT_US = const(2000)


def new_tick() -> "tuple[Callable[[Any], None], Callable[[Any], None]]":
    """Return a callback, and the function that gives it its parts in one store."""
    parts: Any = None
    error: Any = None  # viper cannot catch an error into a local

    def use(new_parts: object) -> None:
        nonlocal parts
        parts = new_parts

    @micropython.viper  # bytecode would take a pending Ctrl-C away from the program
    def tick(_timer: object) -> object:
        nonlocal error
        clock_at, ticks_us, any_error, scheduler, link = parts
        clock = ptr32(uint(clock_at))
        counter = ptr32(clock[COUNTER])
        now = counter[0] & WRAP if clock[COUNTER] else int(ticks_us())
        tick_us = clock[TICK]
        overdue = (now - clock[DUE]) & WRAP
        if overdue > WRAP - tick_us:  # early: the backlog of a stall, which is already counted
            return None
        debt = clock[DEBT] - ((now - clock[THEN]) & WRAP)
        if debt < 0:
            debt = 0
        clock[THEN] = now
        clock[DEBT] = debt
        if debt > _MOST_DEBT_US:
            if clock[STRAIN] < MOST_STRAIN:
                clock[STRAIN] += 32
                if clock[STRAIN] >= MOST_STRAIN:
                    scheduler.overloaded()
            return None
        if 0 < clock[STRAIN] < MOST_STRAIN:
            clock[STRAIN] -= 1
        passed = tick_us if overdue < tick_us else (overdue // tick_us + 1) * tick_us
        clock[DUE] = (clock[DUE] + passed) & WRAP

        while link:
            counts_at, update, task, link = link
            counts = ptr32(uint(counts_at))
            period = counts[PERIOD]
            owed = counts[OWED] + passed
            if owed < period:
                counts[OWED] = owed
            elif not counts[FAILED]:
                owed -= period
                counts[OWED] = owed
                try:
                    if overdue + overdue > period:
                        counts[LATE] = (counts[LATE] + 1) & WRAP
                    if owed >= period:
                        counts[OWED] = owed % period
                        counts[MISSED] = (counts[MISSED] + owed // period) & WRAP
                        task.bridge(owed // period, debt == 0)
                    update()
                except any_error as error:
                    lost = 1
                    try:
                        lost = 1 if task.survives(error, scheduler.hard) else 0
                    except any_error:  # there is no stack left even for that
                        pass
                    counts[MISSED] = (counts[MISSED] + lost) & WRAP
        spent = ((counter[0] if clock[COUNTER] else int(ticks_us())) - now) & WRAP
        clock[DEBT] = debt + spent + spent // 3
        clock[BUSY] = (clock[BUSY] + spent) & WRAP

    return tick, use
