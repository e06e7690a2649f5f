"""A control's sources, opened, and the quickest way to read them."""

from .._viper import address, const, records
from . import hardware, pins

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from .._viper import Step

_READING = const(1)


class Channel:
    """A GPIO number, a Pin, one of a Mux's inputs, or anything else with `read_u16()`."""

    def __init__(self, source: "Any", oversample: int, settle_reads: int) -> None:
        self.oversample, self.settle_reads = oversample, settle_reads
        # A Mux's input brings its own name, and what the registers need to know of it.
        wiring: Any = getattr(source, "mux_wiring", (None, None, None))
        self.key, self.adc_pin, self.mux = wiring
        has_reader = hasattr(source, "read_u16")
        pin = pins.pin_of_adc(source) if has_reader else pins.adc_pin_number(source)
        if pin:
            self.key, self.adc_pin = pins.key_of(pin), pin
            adc = pins.open_adc(pin)
            source = source if has_reader else adc
        self.source = source
        self._frame = records(1, _READING + 1)[0]
        self.reader = reader([self])

    def read(self) -> int:
        step, state, _kept = self.reader
        step(address(self._frame), state)
        return self._frame[_READING]

    def label(self, axis: int) -> str:
        """Return its name in a message, such as "x (GP26)"."""
        return "xy"[axis] + (f" (GP{self.key})" if self.key else "")


def open_channels(sources: "tuple[Any, ...]", oversample: int, settle: int) -> "list[Channel]":
    channels = [Channel(source, oversample, settle) for source in sources]
    if len(channels) == 2 and channels[0].key and channels[0].key == channels[1].key:
        raise ValueError(f"x and y must be different pins, got {channels[0].key} for both")
    return channels


def uses_registers(channels: "list[Channel]") -> bool:
    return bool(hardware.chip()) and all(channel.adc_pin for channel in channels)


def reader(channels: "list[Channel]") -> "Step":
    """Return the step that puts each channel's oversampled reading in its record of a frame."""
    if uses_registers(channels):
        from . import registers

        return registers.reader(channels)
    from . import objects

    return objects.reader(channels)
