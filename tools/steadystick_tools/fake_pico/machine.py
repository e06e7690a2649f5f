"""The pretend `machine`. Each class reads and writes the attributes of one `Pico`."""

from functools import partial
from types import ModuleType
from typing import TYPE_CHECKING, Any, ClassVar

from .clock import Alarm

if TYPE_CHECKING:
    from . import Pico

_LED = 25
_TEMPERATURE = 30  # where `Pico.adc` keeps channel 4


_CONVERSION_US = 4  # with its call
_FIRST_PAD = 0x4001C004


class Part:
    pico: ClassVar["Pico"]


class Pin(Part):
    IN, OUT, OPEN_DRAIN = 0, 1, 2
    PULL_UP, PULL_DOWN = 1, 2
    IRQ_FALLING, IRQ_RISING = 4, 8

    def __init__(
        self, id: Any, mode: int | None = None, pull: int | None = None, **more: Any
    ) -> None:
        self.number: int = id.number if isinstance(id, Pin) else _LED if id == "LED" else id
        if self.number not in range(30):
            raise ValueError("invalid pin")
        if mode is not None or pull is not None or more:
            self.init(mode, pull, **more)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pin) and other.number == self.number

    def __hash__(self) -> int:
        return self.number

    def init(self, mode: int | None = None, pull: int | None = None, value: Any = None) -> None:
        self.pico.pulls[self.number] = pull
        if value is not None:
            self.value(value)

    def value(self, level: Any = None) -> int | None:
        if level is None:
            return int(bool(self.pico.level(self.pico.pins[self.number])))
        self.pico.pins[self.number] = int(bool(level))
        self.pico.circuit.rejoin()
        return None

    __call__ = value

    def on(self) -> None:
        self.value(1)

    def off(self) -> None:
        self.value(0)

    high, low = on, off

    def toggle(self) -> None:
        self.value(not self.value())

    def irq(self, handler: Any = None, trigger: int = 12, hard: bool = False) -> None:
        def on_edge(level: int) -> None:
            if handler and trigger & (self.IRQ_RISING if level else self.IRQ_FALLING):
                self.pico.clock.schedule(handler, self)

        self.pico.pins.on_edge[self.number] = on_edge


class ADC(Part):
    CORE_TEMP = 4

    def __init__(self, source: Any) -> None:
        number = source.number if isinstance(source, Pin) else source
        self._pin = 26 + number if isinstance(source, int) and source <= 4 else number
        if self._pin not in self.pico.adc or number == _TEMPERATURE:
            raise ValueError("Pin doesn't have ADC capabilities")

    def __repr__(self) -> str:
        return f"<ADC channel={self._pin - 26}>"

    def read_u16(self) -> int:
        if self.pico.circuit.is_wired(self._pin):
            self.pico.clock.now_us += _CONVERSION_US  # or else no pull could move it
            return self.pico.circuit.counts(self._pin)
        return min(max(round(self.pico.level(self.pico.adc[self._pin])), 0), 65535)


class _Pads(Part):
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
    def __init__(self, pin: Any, **settings: int) -> None:
        self._pin, self._hz = Pin(pin).number, 1907
        self.pico.pwm.setdefault(self._pin, 0)
        self.init(**settings)

    def init(self, freq: Any = None, duty_u16: Any = None, duty_ns: Any = None) -> None:
        self.freq(freq)
        self.duty_u16(duty_u16)
        self.duty_ns(duty_ns)

    def freq(self, hz: int | None = None) -> int:
        self._hz = hz or self._hz
        return self._hz

    def duty_u16(self, duty: int | None = None) -> int:
        if duty is not None:
            if not isinstance(duty, int):
                raise TypeError(f"can't convert {type(duty).__name__} to int")
            self.pico.pwm[self._pin] = duty if 0 <= duty < 65535 else 65535  # as unsigned
        return self.pico.pwm[self._pin]

    def duty_ns(self, width: int | None = None) -> int:
        duty = self.duty_u16(None if width is None else round(width * self._hz * 65535e-9))
        return round(duty / (self._hz * 65535e-9))

    def deinit(self) -> None:
        self.pico.pwm[self._pin] = 0


class Timer(Part):
    ONE_SHOT, PERIODIC = 0, 1
    _alarm: Alarm | None = None

    def __init__(self, id: int = -1, **settings: Any) -> None:
        if settings:
            self.init(**settings)

    def init(
        self, *, callback: Any, mode: int = 1, freq: float = 0, period: int = 1000, **more: bool
    ) -> None:
        if set(more) - ({"hard"} if self.pico.has_hard_timers else set()):
            raise TypeError("extra keyword arguments given")
        self.deinit()
        clock, period_us = self.pico.clock, max(int(1e6 / freq if freq else 1000 * period), 1)
        hard = more.get("hard", False)
        self._alarm = Alarm(
            clock.now_us + period_us, period_us * mode, partial(callback, self), hard
        )
        clock.alarms.append(self._alarm)

    def deinit(self) -> None:
        if self._alarm in self.pico.clock.alarms:
            self.pico.clock.alarms.remove(self._alarm)


class WDT(Part):
    def __init__(self, id: int = 0, timeout: int = 5000) -> None:
        self._timeout_ms, self._timer = timeout, self.pico.machine.Timer()
        self.feed()

    def feed(self) -> None:
        self._timer.init(mode=Timer.ONE_SHOT, period=self._timeout_ms, callback=self._bite)

    def _bite(self, _timer: Timer) -> None:
        raise AssertionError(f"the watchdog went unfed for {self._timeout_ms} ms")


class _Bus(Part):
    """Hands every call to the test's own stand-in, which is `pico.i2c` or `pico.spi`."""

    def __init__(self, *_arguments: object, **_settings: object) -> None:
        pass

    def __getattr__(self, method: str) -> Any:
        name = type(self).__name__.lower().removeprefix("soft")
        if getattr(self.pico, name) is None:
            raise OSError(5, f"nothing is on the bus: set pico.{name} to a stand-in")
        return getattr(getattr(self.pico, name), method)


def new_machine(pico: "Pico") -> ModuleType:
    from .uart import UART

    wait_us = pico.wait_us

    def disable_irq() -> int:
        pico.clock.held += 1
        return pico.clock.held - 1

    module = ModuleType("machine")
    parts: dict[str, type] = {part.__name__: part for part in (Pin, ADC, PWM, Timer, WDT, UART)}
    parts.update(dict.fromkeys(("I2C", "SoftI2C", "SPI", "SoftSPI"), _Bus))
    vars(module).update(
        {name: type(name, (part,), {"pico": pico}) for name, part in parts.items()},
        mem32=type("mem32", (_Pads,), {"pico": pico})(),
        disable_irq=disable_irq,
        enable_irq=partial(setattr, pico.clock, "held"),
        idle=partial(wait_us, 100),
        lightsleep=lambda duration_ms: wait_us(1000 * duration_ms),
        freq=lambda hz=None: 125_000_000,
        unique_id=lambda: bytes(8),
    )
    return module
