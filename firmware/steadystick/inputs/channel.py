"""A control's sources, opened, and the quickest way to read them."""

from typing import TYPE_CHECKING, Any

from ..filters.tracker import READING
from ..support.numbers import is_integer
from ..support.steps import Step, records, step_of
from ..support.words import words
from .chips import Chip, pad_address, this_chip
from .hardware import machine
from .pins import FIRST_ADC_PIN, FIRST_RP2350B_ADC_PIN, open_adc, pin_of_adc
from .registers import (
    ADC,
    COMMAND,
    CONVERSIONS,
    COUNTER,
    GPIO_OUT,
    GPIO_OUT_OFFSET,
    GPIO_XOR,
    MUX_HIGH,
    MUX_PINS,
    MUX_SETTLE_US,
    OTHER_INPUT,
    OVERSAMPLE,
    SELECT_SHIFT,
    SETTLE_READS,
    SIO,
    START_ONCE,
    WORDS,
    convert,
)

if TYPE_CHECKING:
    from .mux import MuxInput


class Channel:
    """A GPIO number, a Pin, one of a Mux's inputs, a function, or anything with `read_u16()`."""

    def __init__(self, source: Any) -> None:
        self.adc = source
        self.key: str | None = None  # its name in the saved calibrations
        self.adc_pin: int | None = None  # if the chip's own registers can read it
        self.mux: MuxInput | None = None
        if hasattr(source, "select_mask"):
            self.key, self.adc_pin, self.mux = source.key, source.adc_pin, source
            return
        if hasattr(source, "read_u16"):
            source = pin_of_adc(source)
            if source is None:
                return
        elif callable(source) and not hasattr(source, "value"):  # a Pin can be called too
            if not is_integer(source()):
                raise ValueError(
                    f"a source must return an integer in 0..65535, got {repr(source())}"
                )
            return
        self.adc, self.adc_pin = open_adc(source)
        self.key = str(self.adc_pin)


def open_channels(sources: tuple[Any, ...]) -> list[Channel]:
    channels = [Channel(source) for source in sources]
    if len(channels) == 2 and channels[0].key and channels[0].key == channels[1].key:
        raise ValueError(f"x and y must be different pins, got {channels[0].key} for both")
    return channels


def are_on_pins(channels: list[Channel]) -> bool:
    return all(channel.adc_pin for channel in channels)


def labels_of(channels: list[Channel], name: str | None = None) -> list[str]:
    """Return each one's name in a message, such as "x (GP26)", "throttle (GP28)" or "GP28"."""
    if len(channels) == 1 and not name:
        return ["GP" + channels[0].key if channels[0].key else "the axis"]
    names = ["x", "y"] if len(channels) == 2 else [str(name)]
    return [name + (f" (GP{each.key})" if each.key else "") for name, each in zip(names, channels)]


def reader(channels: list[Channel], oversample: int, settle_reads: int = 0) -> Step:
    """Return the step that puts each channel's oversampled reading in its record of a frame."""
    chip = this_chip()
    if chip and are_on_pins(channels):
        return register_reader(channels, oversample, settle_reads, chip)
    from .objects import object_reader

    return object_reader([each.adc for each in channels], oversample, settle_reads, chip)


def register_reader(
    channels: list[Channel], oversample: int, settle_reads: int, chip: Chip
) -> Step:
    runs = records(len(channels), WORDS)
    for run, channel in zip(runs, channels):
        run[ADC], run[COUNTER] = chip.adc, chip.counter
        run[GPIO_XOR] = SIO + chip.gpio_xor_offset
        run[GPIO_OUT] = SIO + GPIO_OUT_OFFSET
        pin = channel.adc_pin or 0
        first_adc_pin = FIRST_RP2350B_ADC_PIN if pin >= FIRST_RP2350B_ADC_PIN else FIRST_ADC_PIN
        run[COMMAND] = (pin - first_adc_pin) << SELECT_SHIFT | START_ONCE
        run[CONVERSIONS] = run[OVERSAMPLE] = oversample
        run[SETTLE_READS] = settle_reads
        if channel.mux:
            run[MUX_PINS], run[MUX_HIGH] = channel.mux.select_mask, channel.mux.select_high
            run[MUX_SETTLE_US] = channel.mux.settle_us
    if len(runs) == 2 and not (channels[0].mux or channels[1].mux or settle_reads):
        runs[0][OTHER_INPUT] = runs[0][COMMAND] ^ runs[1][COMMAND]
        runs[0][CONVERSIONS] *= 2
    return step_of(convert, runs)


def probes(channels: list[Channel], reads: int) -> list[Any]:
    """Return a `Probe` for each channel, or none if their pins cannot be pulled."""
    if not (are_on_pins(channels) and pad_address(channels[0].adc_pin or 0)):
        return []
    from ..safety.probe import Probe

    made = [Probe() for _ in channels]
    for probe, channel in zip(made, channels):
        probe.machine, probe.pad = machine(), pad_address(channel.adc_pin or 0)
        probe.is_on_a_mux, probe.reader = bool(channel.mux), reader([channel], reads)
        probe.last = words(READING + 1)
    return made


def wire_check(channels: list[Channel]) -> Any:
    """Return a `WireCheck`, or None if their pins cannot be pulled."""
    wipers = probes(channels, 1)
    if not wipers:
        return None
    from ..safety.wires import CORNER_WORDS, FOLLOW_READS, WireCheck, notice_corner

    if len(channels) == 1 or channels[0].mux or channels[1].mux:
        return WireCheck(wipers, [], [])
    corner = step_of(notice_corner, records(1, CORNER_WORDS))
    return WireCheck(wipers, probes(channels, FOLLOW_READS), [corner])
