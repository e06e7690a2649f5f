"""A board's program, in a thread that runs only while the test waits for it."""

import runpy
import sys
import sysconfig
import threading
from collections.abc import Callable
from pathlib import Path
from types import FrameType
from typing import Any

from .clock import Clock

# A loop that never sleeps must still let time pass.
_BUSY_LINES = 200
_BUSY_US = 1000
INSTALLED = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})


class PowerOff(BaseException):
    pass


class Program:
    def __init__(self, path: Path, clock: Clock) -> None:
        self._path, self._folder, self._clock = path, str(path.parent), clock
        self.wake_us = clock.now_us
        self.ended = False
        self.error: BaseException | None = None
        self._interrupt: BaseException | None = None
        self._lines = 0
        self._its_turn, self._our_turn = threading.Semaphore(0), threading.Semaphore(0)
        self.thread = threading.Thread(target=self._main, daemon=True)
        self.thread.start()

    def owns(self, frame: FrameType) -> bool:
        """Tell whether `frame` runs the program's own code, and not a library's."""
        return self.owns_file(str(frame.f_globals.get("__name__")), frame.f_code.co_filename)

    def owns_file(self, module: str, file: str) -> bool:
        is_library = module.startswith("steadystick") or file.startswith(INSTALLED)
        return not is_library and file.startswith(self._folder)

    def resume(self, interrupt: BaseException | None = None) -> None:
        """From the test: let it run until it next waits, or ends."""
        self._interrupt = interrupt
        self._its_turn.release()
        self._our_turn.acquire()

    def wait_until(self, wake_us: int) -> None:
        """From the program: hand over to the test."""
        self.wake_us, self._lines = wake_us, 0
        self._our_turn.release()
        self._its_turn.acquire()
        if self._interrupt:
            raise self._interrupt

    def _main(self) -> None:
        self._its_turn.acquire()
        sys.settrace(self._on_call)
        try:
            runpy.run_path(str(self._path), run_name="__main__")
        except (KeyboardInterrupt, PowerOff):
            pass
        except SystemExit as error:
            self.error = error if error.code else None
        except BaseException as error:
            self.error = error
        finally:
            sys.settrace(None)
            self.ended = True
            self._our_turn.release()

    def _on_call(
        self, frame: FrameType, _event: str, _argument: object
    ) -> Callable[..., Any] | None:
        return self._on_line if self.owns(frame) else None

    def _on_line(self, _frame: FrameType, event: str, _argument: object) -> Callable[..., Any]:
        self._lines += event == "line"
        if self._lines >= _BUSY_LINES and not self._clock.held:
            self.wait_until(self._clock.now_us + _BUSY_US)
        return self._on_line
