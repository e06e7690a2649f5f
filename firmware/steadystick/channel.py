"""Reading: one analog input, oversampled."""

from . import hardware
from ._checks import integer
from ._viper import const, micropython, ptr32, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_LAST = const(0)
_OVERSAMPLE = const(1)  # at most 64, so sums stay below 2^22
_SETTLE_READS = const(2)
_ADDRESS = const(3)
_SELECT = const(4)
_WORDS = const(5)

# The ADC's registers and bits, the same on the RP2040 and the RP2350.
_CONTROL = const(0)
_RESULT = const(1)
_POWER_BITS = const(0x3)
_START_ONCE = const(0x4)
_READY = const(0x100)
_SELECT_BITS = const(0xF000)


@micropython.viper
def _read_registers(state: ptr32) -> int:
    # Gives what read_u16() gives, without the cost of a call for each conversion.
    adc = ptr32(state[_ADDRESS])
    wanted = state[_OVERSAMPLE] + state[_SETTLE_READS]
    command = (adc[_CONTROL] & _POWER_BITS) | state[_SELECT] | _START_ONCE
    code = 0
    total = 0
    while wanted:
        adc[_CONTROL] = command
        if wanted < state[_OVERSAMPLE]:  # adds the last code while the next one converts
            total += code << 4 | code >> 8
        code = 0
        while not adc[_CONTROL] & _READY:
            pass
        result = adc[_RESULT]
        if not (adc[_CONTROL] ^ command) & _SELECT_BITS:  # or else an interrupt read another pin
            code = result
            wanted -= 1
    total += code << 4 | code >> 8
    oversample = state[_OVERSAMPLE]
    total += oversample >> 1
    mean = total // oversample
    state[_LAST] = mean
    return mean


@micropython.viper
def _read_source(parts) -> int:  # type: ignore[no-untyped-def]
    read_u16, settings = parts
    state = ptr32(settings)
    for _ in range(state[_SETTLE_READS]):
        read_u16()
    oversample = state[_OVERSAMPLE]
    total = oversample >> 1
    for _ in range(oversample):
        reading = int(read_u16())
        if reading > 65535:
            reading = 65535
        if reading > 0:
            total += reading
    mean = total // oversample
    state[_LAST] = mean
    return mean


class Channel:
    """A GPIO number, a Pin or anything with `read_u16()`. `step(state)` reads it."""

    def __init__(self, source: "Any", oversample: int, settle_reads: int) -> None:
        settings = self._settings = words(_WORDS)
        settings[_OVERSAMPLE] = integer("oversample", oversample, 1, 64)
        settings[_SETTLE_READS] = integer("settle_reads", settle_reads, 0, 8)
        self.pin: int | None = None
        if not hasattr(source, "read_u16"):
            self.pin = hardware.adc_pin_number(source)
            source = hardware.open_adc(self.pin)
            settings[_ADDRESS] = hardware.adc_registers()
            settings[_SELECT] = (self.pin - (40 if self.pin >= 40 else 26)) << 12
        direct = settings[_ADDRESS] != 0
        self.step: Callable[[Any], int] = _read_registers if direct else _read_source
        self.state: Any = settings if direct else (source.read_u16, settings)

    def read(self) -> int:
        return self.step(self.state)

    def last(self) -> int:
        return self._settings[_LAST]
