"""The board behind the `pico` fixture."""

import asyncio
import builtins
import gc
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from .buses import Serial
from .circuit import Circuit, Wiring
from .clock import EPOCH_US, Clock, time_functions
from .imports import SHARED_MODULES, Importer
from .inert import inert_modules
from .machine import new_machine
from .parts import Pin
from .program import PowerOff, Program
from .tasks import Loop, asyncio_names
from .usb import Usb, usb_modules

if TYPE_CHECKING:
    import pytest

    from steadystick import Calibration

Level = float | Callable[[float], float]  # or a function of the time in seconds

_FILE_FUNCTIONS = ("listdir", "mkdir", "remove", "rename", "rmdir", "stat")
_THERMOMETER = {30: 14021}  # the ADC's channel 4, at 27 °C
_FREE_BYTES = 200_000


class Pins(dict[int, Level]):
    """A pin that nothing drives follows its pull."""

    def __init__(self, pulls: dict[int, int | None]) -> None:
        self._pulls = pulls
        self.on_edge: dict[int, Callable[[int], None]] = {}

    def __missing__(self, pin: int) -> int:
        return int(self._pulls.get(pin) == Pin.PULL_UP)

    def __setitem__(self, pin: int, level: Level) -> None:
        before = self[pin]
        super().__setitem__(pin, level)
        if pin in self.on_edge and not callable(level) and bool(level) != bool(before):
            self.on_edge[pin](int(level))


class Pico:
    def __init__(self, files: Path, folders: list[Path], patch: "pytest.MonkeyPatch") -> None:
        self.files = files
        self.clock = Clock()
        self.adc: dict[int, Level] = {**dict.fromkeys(range(26, 30), 32768), **_THERMOMETER}
        self.pulls: dict[int, int | None] = {}
        self.pins = Pins(self.pulls)
        self.circuit = Circuit(lambda: self.seconds, lambda pin: bool(self.level(self.pins[pin])))
        self.pwm: dict[int, int] = {}
        self.usb = Usb(self.clock, self.wait_us)
        self.uart = (Serial(), Serial())
        self.i2c: Any = None
        self.spi: Any = None
        self.has_hard_timers = True
        self.machine = new_machine(self)
        self._folders, self._patch = folders, patch
        self._program: Program | None = None
        self._loop: Loop | None = None
        self._supplied: set[str] = set()
        self._test_thread = threading.current_thread()
        self._install()

    @property
    def seconds(self) -> float:
        return self.clock.now_us / 1e6

    @property
    def running(self) -> bool:
        """Whether a program has been started, and has not ended."""
        return bool(self._program and not self._program.ended)

    def level(self, level: Level) -> float:
        return level(self.seconds) if callable(level) else level

    def run(self, program: str | Path) -> None:
        """Start a program, which runs up to its first wait. Any earlier one loses power."""
        __tracebackhide__ = True
        path = self._find(program)
        if self._program:
            self.stop()
        self._loop = Loop(self.clock, self.wait_us)
        for name, value in asyncio_names(self._loop).items():
            self._patch.setattr(asyncio, name, value, raising=False)
        for folder in (path.parent / "lib", path.parent):
            self._patch.syspath_prepend(folder)
        self._importer = Importer([path.parent, path.parent / "lib"], self._supplied)
        self._modules_before = set(sys.modules)
        self._program = Program(path, self.clock)
        self.advance_us(0)

    def advance_ms(self, duration: float) -> None:
        """Let time pass. An error in the program, or in a timer's callback, is raised here."""
        __tracebackhide__ = True
        self.advance_us(1000 * duration)

    def advance_us(self, duration: float) -> None:
        __tracebackhide__ = True
        if duration < 0:
            raise ValueError(f"time cannot go back, got {duration} us")
        end_us, program = self.clock.now_us + round(duration), self._program
        while program and not program.ended and program.wake_us <= end_us:
            self.clock.run_until(program.wake_us)
            program.resume()
            self._raise_if_failed()
        self.clock.run_until(end_us)

    def stall_ms(self, duration: float) -> None:
        """Let time pass with interrupts off, as a write to flash does."""
        self.clock.now_us += round(1000 * duration)

    def play(self, recording: str | Path, pins: Sequence[int] = (26, 27), **layout: Any) -> float:
        """Feed a recording to `pins` from now on, and return its length in ms.

        `layout` is for what a file cannot say: `rate_hz`, `bits`, `range`, `time_unit`, `columns`.
        """
        from ..recordings import Format, read_recording

        found = read_recording(self._find(recording), Format(**layout))
        if len(pins) < len(found.axes):
            raise ValueError(f"{recording} has two axes, so pins needs two, got {pins}")
        began = self.seconds
        for pin, axis in zip(pins, found.axes, strict=False):
            self.adc[pin] = lambda now, axis=axis: found.at(axis, now - began)  # type: ignore[misc]
        return 1000 * float(found.seconds[-1])

    def stick(self, *pins: int | str, select: Sequence[int] = (), **parts: Any) -> Wiring:
        """Join real potentiometers to one pin or two, in place of `adc`, and return their wires."""
        return self.circuit.add(pins, select, **parts)

    def save(self, calibration: "Calibration", name: str = "26,27") -> None:
        """Save a calibration on the board, for some pins or for a control's `name`."""
        from steadystick.calibration import storage

        storage.save(name, calibration)

    def supply(self, name: str, stand_in: object) -> None:
        """Let a program import `name`, and get `stand_in`. That can replace one of ours."""
        self._patch.setitem(sys.modules, name, stand_in)
        self._supplied.add(name)

    def ctrl_c(self) -> None:
        __tracebackhide__ = True
        if self._program and self.running:
            self._program.resume(KeyboardInterrupt())
            self._raise_if_failed()

    def stop(self) -> None:
        """Cut the power. The files and the inputs stay."""
        __tracebackhide__ = True
        program, loop = self._program, self._loop
        for _ in range(100):  # a program may catch anything, and wait again
            if program and not program.ended:
                program.resume(PowerOff())
        self._program = self._loop = None
        self.switch_off()
        self.clock.held, self.clock.epoch_us = 0, EPOCH_US
        self.machine = new_machine(self)  # to the library, a new board
        self._patch.setitem(sys.modules, "machine", self.machine)
        if program and loop:
            loop.finish()
            for name in set(sys.modules) - self._modules_before:
                if program.owns_file(name, getattr(sys.modules[name], "__file__", None) or ""):
                    del sys.modules[name]
            if program.error:
                raise program.error

    def switch_off(self) -> None:
        """End all that the chip does by itself, as a reset does."""
        self.clock.forget_callbacks()
        self.pins.on_edge.clear()
        self.pwm.update(dict.fromkeys(self.pwm, 0))
        for pin in self.machine.Pin.outputs:
            self.pins.pop(pin, None)

    def _raise_if_failed(self) -> None:
        __tracebackhide__ = True
        assert self._program and self._loop
        error, self._program.error = self._program.error, None
        unheard = self._loop.unheard_error()
        if isinstance(error, SystemExit):
            raise AssertionError(f"the program exited: {error.code}")
        if failure := error or unheard:
            raise failure

    def _find(self, name: str | Path) -> Path:
        folders = list(dict.fromkeys([self.files, *self._folders]))
        for folder in folders:
            if (folder / name).is_file():
                return (folder / name).resolve()
        raise FileNotFoundError(f"{name} is in none of {', '.join(map(str, folders))}")

    def _in_program(self) -> bool:
        return bool(self._program and threading.current_thread() is self._program.thread)

    def wait_us(self, duration: float) -> None:
        duration = max(round(duration), 0)
        if self.clock.held:
            self.clock.now_us += duration
        elif self._program and self._in_program():
            self._program.wait_until(self.clock.now_us + max(duration, 1))
        else:
            self.advance_us(duration)

    def _install(self) -> None:
        patch, real_sleep = self._patch, time.sleep
        patch.chdir(self.files)
        for name, function in time_functions(self.clock, self.wait_us).items():
            patch.setattr(time, name, function, raising=False)

        def sleep(seconds: float) -> None:
            if self._in_program() or threading.current_thread() is self._test_thread:
                self.wait_us(1e6 * seconds)
            else:
                real_sleep(seconds)

        patch.setattr(time, "sleep", sleep)
        real_gmtime = time.gmtime

        def date(_real: object, seconds: int | None = None) -> tuple[int, ...]:
            return real_gmtime(self.clock.date_us // 10**6 if seconds is None else seconds)[:8]

        self._for_program(time, "time", lambda _: self.clock.date_us // 10**6)
        self._for_program(time, "time_ns", lambda _: 1000 * self.clock.date_us)
        for name in ("gmtime", "localtime"):  # a board has no time zone
            self._for_program(time, name, date)
        for module, name in ((builtins, "open"), *((os, name) for name in _FILE_FUNCTIONS)):
            self._for_program(module, name, self._on_board_files)

        def unchanged(value: object) -> object:
            return value

        micropython = SimpleNamespace(schedule=self.clock.schedule)
        for name in ("const", "native", "viper", "alloc_emergency_exception_buf", "kbd_intr"):
            setattr(micropython, name, unchanged)
        micropython.mem_info = lambda *_verbose: None
        patch.setattr(gc, "mem_free", lambda: _FREE_BYTES, raising=False)
        patch.setattr(gc, "mem_alloc", int, raising=False)
        patch.setattr(sys, "print_exception", traceback.print_exception, raising=False)
        patch.setattr(builtins, "const", unchanged, raising=False)
        modules: dict[str, Any] = {"machine": self.machine, "micropython": micropython}
        modules.update(usb_modules(self.usb))
        modules.update(
            {name: sys.modules.get(name, ours) for name, ours in inert_modules().items()}
        )
        modules.update({f"u{name}": __import__(name) for name in SHARED_MODULES})
        for name, stand_in in modules.items():
            self.supply(name, stand_in)
        self._for_program(builtins, "__import__", self._import)

    def _import(self, real: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        __tracebackhide__ = True
        if self._in_program():  # the test's own file may be in the program's folder too
            return self._importer.load(real, *arguments, **options)
        return real(*arguments, **options)

    def _for_program(self, module: object, name: str, instead: Callable[..., Any]) -> None:
        """Change a function for the program's own code alone. `instead` gets the real one first."""
        real = getattr(module, name)

        def either(*arguments: Any, **options: Any) -> Any:
            if self._program and self._program.owns(sys._getframe(1)):
                return instead(real, *arguments, **options)
            return real(*arguments, **options)

        self._patch.setattr(module, name, either)

    def _on_board_files(self, real: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        rooted = [
            str(self.files / each.lstrip("/"))
            if isinstance(each, str) and each[:1] == "/"
            else each
            for each in arguments
        ]
        return real(*rooted, **options)
