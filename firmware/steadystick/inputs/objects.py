"""Reading any object that has `read_u16()`, or a function."""

from typing import TYPE_CHECKING

from ..filters.tracker import READING
from ..support.rules import TOP
from ..support.steps import Step
from ..support.types import Readable
from ..support.viper import address, micropython, object, ptr32, uint
from ..support.words import NEXT, words
from .registers import CONTROL, POWER_BITS, SELECT_BITS, START_ONCE

if TYPE_CHECKING:
    from .chips import Chip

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


def object_reader(
    sources: list[Readable], oversample: int, settle_reads: int, chip: "Chip | None"
) -> Step:
    state = words(_WORDS)
    state[_OVERSAMPLE], state[_SETTLE_READS] = oversample, settle_reads
    state[_ADC] = chip.adc if chip else 0
    link: object = None
    for source in reversed(sources):
        link = (getattr(source, "read_u16", source), link)
    return Step(_read, (address(state), link), state)
