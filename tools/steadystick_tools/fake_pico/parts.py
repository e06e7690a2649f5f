"""The pretend `machine`'s pins and timers. Each reads and writes the attributes of one `Pico`."""

import calendar
import contextlib
import errno
import time
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

from .arguments import checked_id, whole
from .clock import Alarm

if TYPE_CHECKING:
    from . import Pico

_NAMED_PINS = {"LED": 25} | {f"GP{n}": n for n in (*range(23), 25, 26, 27, 28)}
_NAMED_PINS |= {f"GPIO{n}": n for n in range(30)}
_CONVERSION_US = 4  # with its call
_FIRST_PAD = 0x4001C004
_FIRST_PWM_HZ = 125_000_000 // 65536
_SLOWEST_PWM_HZ = 8
_PWM_CHANNELS = 16  # two to a slice; the pins above these share them
_LONGEST_WATCHDOG_MS = 8388
_MOST_TIMERS = 16
_DATE_FIELDS = 8


class Part:
    pico: ClassVar["Pico"]


def pin_number(pin: Any) -> int:
    if isinstance(pin, Pin):
        return pin.number
    if isinstance(pin, str):
        if pin not in _NAMED_PINS:
            raise ValueError(f'unknown named pin "{pin}"')
        return _NAMED_PINS[pin]
    if not hasattr(pin, "__index__") or pin not in range(30):
        raise ValueError("invalid pin")
    return int(pin)


class Pin(Part):
    IN, OUT, OPEN_DRAIN, ALT = 0, 1, 2, 3
    PULL_UP, PULL_DOWN = 1, 2
    IRQ_FALLING, IRQ_RISING = 4, 8
    latches: ClassVar[dict[int, int]]  # what was last written, which only an output shows
    outputs: ClassVar[set[int]]

    def __init__(self, id: Any, *settings: Any, **more: Any) -> None:
        self.number = pin_number(id)
        if settings or more:
            self.init(*settings, **more)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pin) and other.number == self.number

    def __hash__(self) -> int:
        return self.number

    def init(
        self, mode: Any = None, pull: Any = None, *, value: Any = None, alt: Any = None
    ) -> None:
        self.pico.pulls[self.number] = None if pull is None else whole(pull)
        if mode is not None and whole(mode) in (self.OUT, self.OPEN_DRAIN):
            self.outputs.add(self.number)
            idle = mode == self.OPEN_DRAIN or self.latches.get(self.number, 0)
            self.value(idle if value is None else value)
        elif mode is not None and self.number in self.outputs:
            self.outputs.remove(self.number)
            self.pico.pins.pop(self.number, None)

    def value(self, *level: Any) -> int | None:
        if not level:
            return int(bool(self.pico.level(self.pico.pins[self.number])))
        self.latches[self.number] = int(bool(*level))
        if self.number in self.outputs:
            self.pico.pins[self.number] = self.latches[self.number]
            self.pico.circuit.rejoin()
        return None

    __call__ = value

    def on(self) -> None:
        self.value(1)

    def off(self) -> None:
        self.value(0)

    high, low = on, off

    def toggle(self) -> None:
        self.value(not self.latches.get(self.number))

    def irq(
        self, handler: Any = None, trigger: int = IRQ_FALLING | IRQ_RISING, hard: bool = False
    ) -> None:
        def on_edge(level: int) -> None:
            if handler and trigger & (self.IRQ_RISING if level else self.IRQ_FALLING):
                with contextlib.suppress(RuntimeError):  # a full queue loses the edge
                    self.pico.clock.schedule(handler, self)

        self.pico.pins.on_edge[self.number] = on_edge


class Signal(Part):
    """It takes a Pin, or a Pin's own arguments."""

    def __init__(self, pin: Any, *settings: Any, invert: bool = False, **more: Any) -> None:
        self._pin = pin if isinstance(pin, Pin) else self.pico.machine.Pin(pin, *settings, **more)
        self._invert = bool(invert)

    def value(self, *level: Any) -> int | None:
        if level:
            return self._pin.value(bool(*level) != self._invert)
        return int(self._pin.value() != self._invert)

    __call__ = value

    def on(self) -> None:
        self.value(1)

    def off(self) -> None:
        self.value(0)


class ADC(Part):
    CORE_TEMP = 4

    def __init__(self, source: Any) -> None:
        is_channel = isinstance(source, int) and 0 <= source <= self.CORE_TEMP
        self._pin = 26 + source if is_channel else pin_number(source)
        if self._pin not in self.pico.adc:
            raise ValueError("Pin doesn't have ADC capabilities")

    def __repr__(self) -> str:
        return f"<ADC channel={self._pin - 26}>"

    def read_u16(self) -> int:
        if self.pico.circuit.is_wired(self._pin):
            self.pico.clock.now_us += _CONVERSION_US  # or else no pull could move it
            return self.pico.circuit.counts(self._pin)
        return min(max(round(self.pico.level(self.pico.adc[self._pin])), 0), 65535)


class Pads(Part):
    """`mem32`, for the registers that have each pin's pulls."""

    def _pin(self, address: int) -> int:
        if address - _FIRST_PAD not in range(0, 30 * 4, 4):
            raise NotImplementedError(f"mem32 has only the pads' registers here, got {address:#x}")
        return (address - _FIRST_PAD) // 4

    def __getitem__(self, address: int) -> int:
        return self.pico.circuit.pads.get(self._pin(address), 0)

    def __setitem__(self, address: int, word: int) -> None:
        self.pico.circuit.pads[self._pin(address)] = int(word)
        self.pico.circuit.rejoin()


class PWM(Part):
    slice_hz: ClassVar[dict[int, int]]

    def __init__(self, pin: Any, *settings: Any, **more: Any) -> None:
        self._pin = pin_number(pin)
        self._slice = self._pin % _PWM_CHANNELS // 2
        self.pico.pwm.setdefault(self._pin, 0)
        self.init(*settings, **more)

    def init(
        self, freq: Any = None, duty_u16: Any = None, duty_ns: Any = None, invert: bool = False
    ) -> None:
        for setter, value in (
            (self.freq, freq),
            (self.duty_u16, duty_u16),
            (self.duty_ns, duty_ns),
        ):
            if value is not None:
                setter(value)

    def freq(self, *hz: Any) -> int | None:
        if not hz:
            return self.slice_hz.get(self._slice, _FIRST_PWM_HZ)
        if whole(*hz) < _SLOWEST_PWM_HZ:
            raise ValueError("freq too small")
        self.slice_hz[self._slice] = whole(*hz)
        return None

    def duty_u16(self, *duty: Any) -> int | None:
        if not duty:
            return self.pico.pwm[self._pin]
        self.pico.pwm[self._pin] = whole(*duty) if 0 <= whole(*duty) < 65535 else 65535  # unsigned
        return None

    def duty_ns(self, *width: Any) -> int | None:
        duty_a_ns = (self.freq() or 0) * 65535e-9
        if not width:
            return round(self.pico.pwm[self._pin] / duty_a_ns)
        return self.duty_u16(round(whole(*width) * duty_a_ns))

    def deinit(self) -> None:
        self.pico.pwm[self._pin] = 0


class Timer(Part):
    ONE_SHOT, PERIODIC = 0, 1
    _alarm: Alarm | None = None

    def __init__(self, id: int = -1, /, **settings: Any) -> None:
        if whole(id) != -1:
            raise ValueError("Timer doesn't exist")
        if settings:
            self.init(**settings)

    def init(
        self,
        *,
        callback: Any = None,
        mode: int = PERIODIC,
        freq: float | None = None,
        period: int = 0xFFFFFFFF,
        tick_hz: int = 1000,
        **more: bool,
    ) -> None:
        if set(more) - ({"hard"} if self.pico.has_hard_timers else set()):
            raise TypeError("extra keyword arguments given")
        period_us = whole(period) * 1_000_000 // whole(tick_hz) if freq is None else 1e6 / freq
        self.deinit()
        clock, period_us = self.pico.clock, max(int(period_us), 1)
        if sum(alarm is not self.pico.machine.WDT.alarm for alarm in clock.alarms) >= _MOST_TIMERS:
            raise OSError(errno.ENOMEM, "ENOMEM")
        tick = partial(callback, self) if callback else lambda: None
        again_us = period_us if whole(mode) == self.PERIODIC else 0
        self._alarm = Alarm(clock.now_us + period_us, again_us, tick, more.get("hard", False))
        clock.alarms.append(self._alarm)

    def deinit(self) -> None:
        if self._alarm in self.pico.clock.alarms:
            self.pico.clock.alarms.remove(self._alarm)


class RTC(Part):
    def datetime(self, *date: Any) -> tuple[int, ...] | None:
        """A date is (year, month, day, weekday, hours, minutes, seconds, 0)."""
        clock = self.pico.clock
        if not date:
            now = time.gmtime(clock.date_us // 10**6)
            return (*now[:3], now.tm_wday, *now[3:6], 0)
        if len(*date) != _DATE_FIELDS:
            raise ValueError(f"requested length {_DATE_FIELDS} but object has length {len(*date)}")
        fields = (*date[0][:3], *date[0][4:7])
        clock.epoch_us = 10**6 * calendar.timegm(tuple(map(whole, fields))) - clock.now_us
        return None


class WDT(Part):
    """There is one watchdog, however many of these are made."""

    timeout_ms: ClassVar[int]
    alarm: ClassVar[Alarm | None] = None

    def __init__(self, id: int = 0, timeout: int = 5000) -> None:
        checked_id("WDT", id, 1)
        if whole(timeout) not in range(_LONGEST_WATCHDOG_MS + 1):
            raise ValueError(f"timeout exceeds {_LONGEST_WATCHDOG_MS}")
        type(self).timeout_ms = timeout
        self.feed()

    def feed(self) -> None:
        clock = self.pico.clock
        if self.alarm in clock.alarms:
            clock.alarms.remove(self.alarm)
        type(self).alarm = alarm = Alarm(clock.now_us + 1000 * self.timeout_ms, 0, self._bite, True)
        clock.alarms.append(alarm)

    def _bite(self) -> None:
        raise AssertionError(f"the watchdog went unfed for {self.timeout_ms} ms")
