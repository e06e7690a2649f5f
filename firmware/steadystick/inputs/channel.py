"""A control's sources, opened, and the quickest way to read them."""

from typing import Any

from ..messages import NO_ADC, SAME_PIN
from ..support.numbers import message
from ..support.types import Step
from .hardware import chip, machine, pad_address
from .registers import register_reader

RADIO_PIN = 29  # sources.py finds out whether it is free


def open_adc(pin: object) -> Any:
    try:
        return machine().ADC(machine().Pin(pin))  # ADC(pin) could leave the pull-down on
    except ValueError:
        pass
    raise ValueError(message(NO_ADC, pin))


class Channel:
    """A GPIO number, a Pin, one of a Mux's inputs, or anything else with `read_u16()`."""

    def __init__(self, source: Any, oversample: int, settle_reads: int) -> None:
        self.source, self.oversample, self.settle_reads = source, oversample, settle_reads
        if isinstance(source, int) and source != RADIO_PIN:
            found: tuple[Any, ...] = (open_adc(source), str(source), source, None)
        else:
            from .sources import identify

            found = identify(source)
        # The key is its name in the saved calibrations.
        self.adc, self.key, self.adc_pin, self.mux = found

    def label(self, axis: int) -> str:
        """Return its name in a message, such as "x (GP26)"."""
        return "xy"[axis] + (f" (GP{self.key})" if self.key else "")


def open_channels(sources: tuple[Any, ...], oversample: int, settle_reads: int) -> list[Channel]:
    channels = [Channel(source, oversample, settle_reads) for source in sources]
    if len(channels) == 2 and channels[0].key and channels[0].key == channels[1].key:
        raise ValueError(message(SAME_PIN, channels[0].key))
    return channels


def are_on_pins(channels: list[Channel]) -> bool:
    return bool(channels[0].adc_pin and channels[-1].adc_pin)


def are_pullable(channels: list[Channel]) -> bool:
    return are_on_pins(channels) and bool(pad_address(channels[0].adc_pin))


def labels_of(channels: list[Channel]) -> list[str]:
    return [channel.label(axis) for axis, channel in enumerate(channels)]


def reader(channels: list[Channel]) -> Step:
    """Return the step that puts each channel's oversampled reading in its record of a frame."""
    addresses = chip()
    if addresses and are_on_pins(channels):
        return register_reader(channels, addresses)
    from .objects import object_reader

    return object_reader(channels)
