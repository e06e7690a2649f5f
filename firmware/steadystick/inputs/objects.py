"""Reading any object that has `read_u16()`."""

from typing import Any

from ..filters.tracker import READING
from ..support.rules import TOP
from ..support.types import Step
from ..support.viper import address, micropython, object, ptr32, uint
from ..support.words import NEXT, words
from .hardware import chip
from .registers import CONTROL, POWER_BITS, SELECT_BITS, START_ONCE

_OVERSAMPLE = 0  # at most 64, so sums stay below 2^22
_SETTLE_READS = 1
_ADC = 2  # the address of the chip's own, or 0
_WORDS = 3


@micropython.viper
def _read(axis: ptr32, parts: object) -> object:
    state_at, link = parts
    state = ptr32(uint(state_at))
    adc = ptr32(state[_ADC])
    selection = adc[CONTROL] & SELECT_BITS if state[_ADC] else 0
    oversample = state[_OVERSAMPLE]
    while True:
        read_u16, link = link
        for _ in range(state[_SETTLE_READS]):
            read_u16()
        total = oversample >> 1
        for _ in range(oversample):
            reading = int(read_u16())
            if reading > 0:
                total += min(reading, TOP)
        axis[READING] = total // oversample
        if not axis[NEXT]:
            break
        axis = ptr32(uint(axis) + axis[NEXT])
    # A source may have used `machine.ADC`, in the middle of a read of the program's own.
    if state[_ADC] and adc[CONTROL] & SELECT_BITS != selection:
        adc[CONTROL] = (adc[CONTROL] & POWER_BITS) | selection | START_ONCE


def object_reader(channels: list[Any]) -> Step:
    addresses = chip()
    state = words(_WORDS)
    state[_OVERSAMPLE], state[_SETTLE_READS] = channels[0].oversample, channels[0].settle_reads
    state[_ADC] = addresses[0] if addresses else 0
    link: object = None
    for channel in reversed(channels):
        link = (channel.adc.read_u16, link)
    return _read, (address(state), link), state
