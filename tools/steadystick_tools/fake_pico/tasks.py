"""MicroPython's asyncio: CPython's own, on the pretend board's clock."""

import asyncio
import selectors
from collections.abc import Callable
from typing import Any

from .arguments import whole
from .clock import Clock

_POLL_US = 1000  # a timer's callback may set a flag at any time
_TURN_US = 20  # so that tasks which only yield still let time pass


class _Selector(selectors.SelectSelector):
    def __init__(self, wait_us: Callable[[float], None]) -> None:
        super().__init__()
        self._wait_us = wait_us
        self._turns = 0

    def select(self, timeout: float | None = None) -> list[Any]:
        self._turns = self._turns + 1 if timeout == 0 else 0
        if timeout != 0:
            self._wait_us(_POLL_US if timeout is None else min(max(1e6 * timeout, 1), _POLL_US))
        elif self._turns > 10:
            self._wait_us(_TURN_US)
        return []


class Loop(asyncio.SelectorEventLoop):
    def __init__(self, clock: Clock, wait_us: Callable[[float], None]) -> None:
        self._board_clock = clock
        self._tasks: list[asyncio.Task[Any]] = []
        super().__init__(_Selector(wait_us))

    def time(self) -> float:
        return self._board_clock.now_us / 1e6 + 1e-7  # past a deadline that rounded down

    def create_task(self, coro: Any, **options: Any) -> "asyncio.Task[Any]":
        self._tasks.append(super().create_task(coro, **options))
        return self._tasks[-1]

    def unheard_error(self) -> BaseException | None:
        """Return the error of a task that died with nothing awaiting it."""
        dead = [task for task in self._tasks if getattr(task, "_log_traceback", False)]
        self._tasks = [task for task in self._tasks if not task.done()]
        errors = [task.exception() for task in dead]
        return next((error for error in errors if isinstance(error, Exception)), None)

    def finish(self) -> None:
        for task in self._tasks:
            task._log_destroy_pending = False  # type: ignore[attr-defined]
            task.get_coro().close()
        self.close()


class ThreadSafeFlag(asyncio.Event):
    async def wait(self) -> Any:
        await super().wait()
        self.clear()


def asyncio_names(loop: Loop) -> dict[str, Any]:
    """Return what to change in `asyncio`, which on a board has one loop that always exists."""
    return {
        "run": loop.run_until_complete,
        "create_task": loop.create_task,
        "get_event_loop": lambda: loop,
        "new_event_loop": lambda: loop,
        "sleep_ms": lambda duration: asyncio.sleep(whole(duration) / 1000),
        "wait_for_ms": lambda awaitable, timeout: asyncio.wait_for(awaitable, timeout / 1000),
        "ThreadSafeFlag": ThreadSafeFlag,
    }
