"""The pretend `machine` module."""

from functools import partial
from types import ModuleType
from typing import TYPE_CHECKING

from .arguments import whole
from .buses import I2C, SPI, UART, SoftI2C, SoftSPI
from .parts import ADC, PWM, WDT, Pads, Pin, Timer
from .program import PowerOff

if TYPE_CHECKING:
    from . import Pico

_PWRON_RESET, _WDT_RESET = 1, 3
_FOR_EVER_MS = 1 << 40


def new_machine(pico: "Pico") -> ModuleType:
    def disable_irq() -> int:
        pico.clock.held += 1
        return pico.clock.held - 1

    def lightsleep(duration_ms: int = _FOR_EVER_MS) -> None:
        """Any timer's tick ends it."""
        ticks_us = [alarm.due_us - pico.clock.now_us for alarm in pico.clock.alarms]
        pico.wait_us(min([1000 * whole(duration_ms), *ticks_us]))

    def reset() -> None:
        pico.switch_off()
        raise PowerOff

    shared = {"pico": pico, "latches": {}, "outputs": set(), "slice_hz": {}}
    parts = (Pin, ADC, PWM, Timer, WDT, UART, I2C, SoftI2C, SPI, SoftSPI)
    module = ModuleType("machine")
    vars(module).update(
        {part.__name__: type(part.__name__, (part,), shared) for part in parts},
        mem32=type("mem32", (Pads,), shared)(),
        disable_irq=disable_irq,
        enable_irq=partial(setattr, pico.clock, "held"),
        idle=partial(pico.wait_us, 100),
        lightsleep=lightsleep,
        deepsleep=lambda duration_ms=0: reset(),
        reset=reset,
        soft_reset=reset,
        reset_cause=lambda: _PWRON_RESET,
        PWRON_RESET=_PWRON_RESET,
        WDT_RESET=_WDT_RESET,
        freq=lambda *hz: None if hz else 125_000_000,
        unique_id=lambda: bytes(8),
    )
    return module
