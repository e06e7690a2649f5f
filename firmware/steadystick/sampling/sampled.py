"""What everything that can be started has in common."""

from .._numbers import sample_rate
from .._viper import micropython

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .task import Task


class Sampled:
    def __init__(self, rate_hz: int) -> None:
        self.warnings: list[str] = []
        self._rate_hz = sample_rate(rate_hz)
        self._task: Task | None = None
        self._error: BaseException | None = None

    def update(self) -> None:
        raise NotImplementedError

    def start(self, *, hard: bool = True) -> None:
        """Sample in the background until `stop()`. With `hard=False`, from a soft timer."""
        from .task import Task  # a program that calls update() itself needs no scheduler

        self._task = self._task or Task(self)
        self._task.start(self.update, hard)

    def stop(self) -> None:
        """Stop sampling in the background, and raise any error that it met."""
        self._pause()
        error = self._error
        self._stopped(error is not None)
        self._set_error(None)
        if error:
            raise error

    @property
    def rate_hz(self) -> int:
        return self._rate_hz

    @property
    def running(self) -> bool:
        """Whether it has been started, and not stopped."""
        return bool(self._task and self._task.scheduler)

    @property
    def late(self) -> int:
        """Samples since `start()` that were taken more than half a period late."""
        return self._task.late() if self._task else 0

    @property
    def missed(self) -> int:
        """Samples since `start()` that were never taken."""
        return self._task.missed() if self._task else 0

    def _update_directly(self, kind: "type[Sampled]", sample: "Callable[[], None]") -> None:
        """Let `sample` be `update`, which saves a call in each, unless a subclass has its own."""
        if type(self).update is kind.update:
            setattr(self, "update", sample)  # noqa: B010

    def _pause(self) -> "Callable[[], None]":
        """Leave the scheduler, and return the function that undoes that."""
        task = self._task
        scheduler = task and task.scheduler
        if not (task and scheduler):
            return lambda: None
        task.stop()
        return lambda: scheduler.add(task)

    def _raise_if_failed(self) -> None:
        if self._error:
            raise self._error

    def _warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)
            print("steadystick:", message)

    @micropython.native
    def _set_error(self, error: "BaseException | None") -> None:
        self._error = error

    def _bridge(self, missed: int, may_catch_up: bool) -> None:
        """Hear, in an interrupt, that the next sample comes after some that were missed."""

    def _stopped(self, failed: bool) -> None:
        pass
