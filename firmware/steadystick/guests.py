"""What a timer needs before it may run a control that is not plain pins at the usual rate.

Such a sample may be too slow for its rate. It may also run the program's own code, as a source or a
filter, which can allocate memory.
"""

from typing import Any

from ._viper import micropython
from ._words import WRAP
from .control import Control
from .sample.frame import BUSY_TICK
from .timer import IS_RUNNING, scheduler

_OWN_WORK_US = 20  # of a sample's cost, this much is never held against it
_TRIES = 12  # since a tick may interrupt one, and some test a wire
_HOPELESS_US = 2000  # over its period, which neither of those explains
_ALLOCATES = "a source or a filter allocates memory, so it runs from a soft timer"


def _move_to_soft_timer(control: Any) -> None:
    if control.running and control._is_hard:
        control._halt(control._sampler)
        control._is_hard = False
        soft = scheduler(False)
        if control._pipeline:
            control._pipeline.hurry = soft.hurry
        soft.run(soft.controls + [control])
        control._counts[IS_RUNNING] = 1
        control._warn(_ALLOCATES)


class _Guest:
    is_on_trial = False  # so the heap is locked, even for the soft timer's other controls

    def __init__(self, control: Any) -> None:
        self._control = control

    def fail(self, error: BaseException | None) -> None:
        """Take an error from a tick, unless it costs only that sample."""
        control = self._control
        if isinstance(error, MemoryError) and control._is_hard:
            micropython.schedule(_move_to_soft_timer, control)
            return
        if isinstance(error, MemoryError) and _Guest.is_on_trial:
            return
        Control._fail(control, error)  # last, since it may hand back a Ctrl-C


def _allocates(control: Any) -> bool:
    _Guest.is_on_trial = True
    micropython.heap_lock()
    try:
        control._sample_afresh()
    except MemoryError:
        return True
    finally:
        micropython.heap_unlock()
        _Guest.is_on_trial = False
    return False


def try_out(control: Any) -> None:
    """Take a few samples, and make the control ready for a timer, unless they are too slow."""
    control._expect_gaps()
    control._fail = _Guest(control).fail
    if type(control).update is not Control.update:  # a subclass's own is to be called too
        control._on_tick = lambda _periods, _caller: control.update()
    if control._is_hard and _allocates(control):
        control._is_hard = False
        control._warn(_ALLOCATES)
    if not control._is_hard:
        control._sample_afresh()
    for _ in range(_TRIES):
        began = control._ticks_us()
        control._sample(1, BUSY_TICK)
        cost_us = (control._ticks_us() - began) & WRAP
        if 2 * (cost_us - _OWN_WORK_US) <= 1_000_000 // control.rate_hz:
            return
        if cost_us > _HOPELESS_US + 1_000_000 // control.rate_hz:
            break
    raise ValueError(
        f"rate_hz must be in 1..{500_000 // cost_us} for start(), "
        f"since a sample takes {cost_us} us, got {control.rate_hz}"
    )
