"""The pretend `machine` module."""

from functools import partial
from types import ModuleType
from typing import TYPE_CHECKING

from .arguments import whole
from .audio import I2S
from .buses import I2C, SPI, UART, SoftI2C, SoftSPI
from .parts import ADC, PWM, RTC, WDT, Pads, Pin, Signal, Timer
from .program import PowerOff

if TYPE_CHECKING:
    from . import Pico

_PWRON_RESET, _WDT_RESET = 1, 3
_FOR_EVER_MS = 1 << 40


def new_machine(pico: "Pico") -> ModuleType:
    def disable_irq() -> int:
        pico.clock.held += 1
        return pico.clock.held - 1

    def asleep_us(duration_ms: int) -> int:
        """Any timer's tick ends a sleep."""
        ticks_us = [alarm.due_us - pico.clock.now_us for alarm in pico.clock.alarms]
        return min([1000 * whole(duration_ms), *ticks_us])

    def lightsleep(duration_ms: int = _FOR_EVER_MS) -> None:
        pico.wait_us(asleep_us(duration_ms))

    def deepsleep(duration_ms: int = _FOR_EVER_MS) -> None:
        """On a Pico it is a light sleep and then a reset, which is all that a watchdog could do."""
        duration_us = asleep_us(duration_ms)
        pico.clock.forget_callbacks()
        pico.wait_us(duration_us)
        reset()

    def reset() -> None:
        pico.switch_off()
        raise PowerOff

    shared = {"pico": pico, "latches": {}, "outputs": set(), "slice_hz": {}}
    parts = (Pin, Signal, ADC, PWM, Timer, RTC, WDT, UART, I2C, SoftI2C, SPI, SoftSPI, I2S)
    module = ModuleType("machine")
    vars(module).update(
        {part.__name__: type(part.__name__, (part,), shared) for part in parts},
        mem32=type("mem32", (Pads,), shared)(),
        disable_irq=disable_irq,
        enable_irq=partial(setattr, pico.clock, "held"),
        idle=partial(pico.wait_us, 100),
        lightsleep=lightsleep,
        deepsleep=deepsleep,
        reset=reset,
        soft_reset=reset,
        reset_cause=lambda: _PWRON_RESET,
        PWRON_RESET=_PWRON_RESET,
        WDT_RESET=_WDT_RESET,
        freq=lambda *hz: None if hz else 125_000_000,
        unique_id=lambda: bytes(8),
    )
    return module
