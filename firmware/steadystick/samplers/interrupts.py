"""Sharing what is the program's: its queue of callbacks, its heap, its stack and its Ctrl-C."""

import io
import os
import sys
from collections.abc import Callable
from typing import Any

from ..support.viper import micropython

# A Pico's stack has 8 kB, and a board that overruns it may hang. So with more bytes in use than
# these, work is put off. A tick needs 1.3 kB more, and the rest of a look 2.1.
TOO_DEEP_TO_TICK = 6300
TOO_DEEP_TO_LOOK = 5400
stack_use: Callable[[], int] = micropython.stack_use if sys.platform == "rp2" else lambda: 0

_CTRL_C = io.BytesIO(b"\x03")

# MicroPython's queue of eight callbacks is the program's, so at most one of ours waits in it.
# This counts down the calls that `later` refuses meanwhile, in case a full stack has lost that one.
_refusals_left = 0
_MOST_REFUSALS = 1000


def later(callback: Callable[[Any], None], argument: object) -> None:
    """Queue a callback, which must call `has_arrived()`. Ask again until it comes."""
    global _refusals_left
    if _refusals_left:
        _refusals_left -= 1
        return
    _refusals_left = _MOST_REFUSALS
    try:
        micropython.schedule(callback, argument)
    except RuntimeError:  # the queue is full
        _refusals_left = 0


def has_arrived() -> None:
    global _refusals_left
    _refusals_left = 0


def is_heap_locked() -> bool:
    """Tell whether nothing may be allocated, as in a hard interrupt."""
    micropython.heap_lock()
    return micropython.heap_unlock() > 0


def is_stack_full(error: BaseException) -> bool:
    """Tell whether `error` came of a timer finding the program deep in their shared stack."""
    return type(error) is RuntimeError and error.args == ("maximum recursion depth exceeded",)


def hand_back_ctrl_c() -> None:
    """Bytecode in a callback takes a Ctrl-C that was meant for the program, at its next jump.

    MicroPython has no call to hand it back, so the key is typed again, on a terminal of our own.
    No jump may follow this in the callback. It allocates nothing.
    """
    system: Any = os
    _CTRL_C.seek(0)
    terminal = system.dupterm(_CTRL_C)
    system.dupterm_notify(None)
    system.dupterm(terminal)
