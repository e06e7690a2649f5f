"""Reading an rp2's ADC through its registers, without the cost of a call for each conversion.

A *run* is the conversions for one reading: switch any multiplexer and let it settle, throw away
the settling reads, and average the rest. Each conversion is started the moment the last one ends,
and the arithmetic is done while it is under way.

Two plain pins share one run, and take turns: x, y, x, y. That spreads each axis's conversions
over more of the supply's ripple, which then averages out better.

Interrupts cut both ways. This code may have interrupted the program's own `ADC.read_u16()`, so a
run ends by selecting what it found selected, and converting that again. And an interrupt may select
something else during a run, so such a conversion is thrown away, and the run takes up again.
"""

from typing import TYPE_CHECKING, Any

from ..filters.tracker import READING
from ..support.steps import Step, records, step_of
from ..support.viper import micropython, object, ptr32, uint
from ..support.words import NEXT

if TYPE_CHECKING:
    from .chips import Chip

# A run's record.
_COMMAND = 1  # selects the input, and starts a conversion
_OTHER_INPUT = 2  # the bits that turn x's command into y's, if the two take turns
_CONVERSIONS = 3
_OVERSAMPLE = 4  # at most 64, so sums stay below 2^22
_SETTLE_READS = 5
_MUX_PINS = 6  # a multiplexer's select pins as a mask,
_MUX_HIGH = 7  # which of them are high,
_MUX_SETTLE_US = 8
_ADC = 9  # the addresses of registers
_GPIO_OUT = 10
_GPIO_XOR = 11
_COUNTER = 12
_WORDS = 13

# The ADC's registers and their bits, the same on the RP2040 and the RP2350.
CONTROL = 0
_RESULT = 1
_ENABLE = 0x1
POWER_BITS = 0x3
START_ONCE = 0x4
_READY = 0x100
_SELECT_SHIFT = 12
SELECT_BITS = 0xF << _SELECT_SHIFT
_SETTING_BITS = 0x1FFF00B  # those, and the ones for free-running mode

_SIO = 0xD0000000 - (1 << 32)  # as a signed word
_GPIO_OUT_OFFSET = 0x10


@micropython.viper
def _convert(axis: ptr32, run: ptr32) -> object:
    adc = ptr32(run[_ADC])
    found = adc[CONTROL] & _SETTING_BITS
    power = found & POWER_BITS | _ENABLE
    while True:
        command = run[_COMMAND] | power
        is_started = 0
        wanted = run[_CONVERSIONS]
        unsettled = run[_SETTLE_READS]
        total = other_total = run[_OVERSAMPLE] >> 1
        while wanted:
            if not is_started:
                adc[CONTROL] = power  # one that is off or free-running would never be ready
                if run[_MUX_PINS]:
                    wrong_pins = (ptr32(run[_GPIO_OUT])[0] ^ run[_MUX_HIGH]) & run[_MUX_PINS]
                    ptr32(run[_GPIO_XOR])[0] = wrong_pins
                    switched_us = ptr32(run[_COUNTER])[0]
                    while ptr32(run[_COUNTER])[0] - switched_us <= run[_MUX_SETTLE_US]:
                        pass
                while not adc[CONTROL] & _READY:
                    pass
                adc[CONTROL] = command
                is_started = 1
            following = command ^ run[_OTHER_INPUT]
            if unsettled + wanted == 1:
                following = found | START_ONCE
            while not adc[CONTROL] & _READY:
                pass
            code = adc[_RESULT]
            control = adc[CONTROL]
            adc[CONTROL] = following
            changed = (control ^ command) & SELECT_BITS
            if run[_MUX_PINS]:
                changed |= (ptr32(run[_GPIO_OUT])[0] ^ run[_MUX_HIGH]) & run[_MUX_PINS]
            if changed:  # an interrupt came between
                is_started = 0
                unsettled = run[_SETTLE_READS]
            elif unsettled:
                unsettled -= 1
            else:
                wanted -= 1
                total += (code << 4) | (code >> 8)  # widened as read_u16() does it
                if run[_OTHER_INPUT]:
                    total, other_total = other_total, total
                    command = following
        axis[READING] = total // run[_OVERSAMPLE]
        if not axis[NEXT]:
            return None
        axis = ptr32(uint(axis) + axis[NEXT])
        if run[_OTHER_INPUT]:
            axis[READING] = other_total // run[_OVERSAMPLE]
            return None
        run = ptr32(uint(run) + run[NEXT])


def register_reader(channels: list[Any], oversample: int, settle_reads: int, chip: "Chip") -> Step:
    runs = records(len(channels), _WORDS)
    for run, channel in zip(runs, channels):
        run[_ADC], run[_COUNTER] = chip.adc, chip.counter
        run[_GPIO_XOR] = _SIO + chip.gpio_xor_offset
        run[_GPIO_OUT] = _SIO + _GPIO_OUT_OFFSET
        first_adc_pin = 40 if channel.adc_pin >= 40 else 26
        run[_COMMAND] = (channel.adc_pin - first_adc_pin) << _SELECT_SHIFT | START_ONCE
        run[_CONVERSIONS] = run[_OVERSAMPLE] = oversample
        run[_SETTLE_READS] = settle_reads
        run[_MUX_PINS], run[_MUX_HIGH], run[_MUX_SETTLE_US] = channel.mux or (0, 0, 0)
    if len(runs) == 2 and not (channels[0].mux or channel.mux or settle_reads):
        runs[0][_OTHER_INPUT] = runs[0][_COMMAND] ^ runs[1][_COMMAND]
        runs[0][_CONVERSIONS] *= 2
    return step_of(_convert, runs)
