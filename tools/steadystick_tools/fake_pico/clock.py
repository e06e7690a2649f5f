"""The pretend board's time, which passes only when something waits."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from .arguments import whole

TICKS = 1 << 30
_SOFT_QUEUE = 8
EPOCH_US = 1_609_459_200_000_000  # where a Pico's calendar starts


@dataclass(eq=False)
class Alarm:
    due_us: int
    period_us: int  # 0 for a one-shot
    callback: Callable[[], None]
    hard: bool


class Clock:
    def __init__(self) -> None:
        self.now_us = 0
        self.epoch_us = EPOCH_US  # the date at time 0, which RTC sets
        self.alarms: list[Alarm] = []
        self.held = 0  # while a callback runs, or interrupts are off
        self._scheduled: deque[Callable[[], None]] = deque()

    @property
    def date_us(self) -> int:
        return self.epoch_us + self.now_us

    def schedule(self, function: Callable[[Any], None], argument: object) -> None:
        if len(self._scheduled) >= _SOFT_QUEUE:
            raise RuntimeError("schedule queue full")
        self._scheduled.append(partial(function, argument))

    def forget_callbacks(self) -> None:
        self.alarms.clear()
        self._scheduled.clear()

    def call(self, callback: Callable[[], None]) -> None:
        self.held += 1
        try:
            callback()
        finally:
            self.held -= 1

    def run_until(self, end_us: int) -> None:
        """Let time pass, running each callback that comes due."""
        while not self.held:
            if self._scheduled:
                self.call(self._scheduled.popleft())
                continue
            alarm = min(self.alarms, key=lambda each: each.due_us, default=None)
            if alarm is None or alarm.due_us > end_us:
                break
            self.now_us = max(self.now_us, alarm.due_us)
            if not alarm.period_us:
                self.alarms.remove(alarm)
            else:  # a hard timer makes up every tick that it lost, and a soft one only a few
                behind = 0 if alarm.hard else (self.now_us - alarm.due_us) // alarm.period_us
                alarm.due_us += alarm.period_us * (1 + max(behind + 1 - _SOFT_QUEUE, 0))
            self.call(alarm.callback)
        self.now_us = max(self.now_us, end_us)


def _ticks_add(ticks: int, delta: int) -> int:
    if not -TICKS // 2 < whole(delta) < TICKS // 2:
        raise OverflowError("ticks interval overflow")
    return (whole(ticks) + delta) % TICKS


def time_functions(clock: Clock, wait_us: Callable[[float], None]) -> dict[str, Callable[..., Any]]:
    return {
        "sleep_us": lambda duration: wait_us(whole(duration)),
        "sleep_ms": lambda duration: wait_us(1000 * whole(duration)),
        "ticks_us": lambda: clock.now_us % TICKS,
        "ticks_cpu": lambda: clock.now_us % TICKS,
        "ticks_ms": lambda: clock.now_us // 1000 % TICKS,
        "ticks_add": _ticks_add,
        "ticks_diff": lambda end, start: (end - start + TICKS // 2) % TICKS - TICKS // 2,
    }
