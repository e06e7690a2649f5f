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

from ..filters.tracker import READING
from ..support.viper import micropython, object, ptr32, uint
from ..support.words import NEXT

# A run's record.
COMMAND = 1  # selects the input, and starts a conversion
OTHER_INPUT = 2  # the bits that turn x's command into y's, if the two take turns
CONVERSIONS = 3
OVERSAMPLE = 4  # at most 64, so sums stay below 2^22
SETTLE_READS = 5
MUX_PINS = 6  # a multiplexer's select pins as a mask,
MUX_HIGH = 7  # which of them are high,
MUX_SETTLE_US = 8
ADC = 9  # the addresses of registers
GPIO_OUT = 10
GPIO_XOR = 11
COUNTER = 12
WORDS = 13

# The ADC's registers and their bits, the same on the RP2040 and the RP2350.
CONTROL = 0
_RESULT = 1
_ENABLE = 0x1
POWER_BITS = 0x3
START_ONCE = 0x4
_READY = 0x100
SELECT_SHIFT = 12
SELECT_BITS = 0xF << SELECT_SHIFT
_SETTING_BITS = 0x1FFF00B  # those, and the ones for free-running mode

SIO = 0xD0000000 - (1 << 32)  # as a signed word
GPIO_OUT_OFFSET = 0x10


@micropython.viper
def convert(axis: ptr32, run: ptr32) -> object:
    adc = ptr32(run[ADC])
    found = adc[CONTROL] & _SETTING_BITS
    power = found & POWER_BITS | _ENABLE
    while True:
        command = run[COMMAND] | power
        is_started = 0
        wanted = run[CONVERSIONS]
        unsettled = run[SETTLE_READS]
        total = other_total = run[OVERSAMPLE] >> 1
        while wanted:
            if not is_started:
                adc[CONTROL] = power  # one that is off or free-running would never be ready
                if run[MUX_PINS]:
                    wrong_pins = (ptr32(run[GPIO_OUT])[0] ^ run[MUX_HIGH]) & run[MUX_PINS]
                    ptr32(run[GPIO_XOR])[0] = wrong_pins
                    switched_us = ptr32(run[COUNTER])[0]
                    while ptr32(run[COUNTER])[0] - switched_us <= run[MUX_SETTLE_US]:
                        pass
                while not adc[CONTROL] & _READY:
                    pass
                adc[CONTROL] = command
                is_started = 1
            following = command ^ run[OTHER_INPUT]
            if unsettled + wanted == 1:
                following = found | START_ONCE
            while not adc[CONTROL] & _READY:
                pass
            code = adc[_RESULT]
            control = adc[CONTROL]
            adc[CONTROL] = following
            changed = (control ^ command) & SELECT_BITS
            if run[MUX_PINS]:
                changed |= (ptr32(run[GPIO_OUT])[0] ^ run[MUX_HIGH]) & run[MUX_PINS]
            if changed:  # an interrupt came between
                is_started = 0
                unsettled = run[SETTLE_READS]
            elif unsettled:
                unsettled -= 1
            else:
                wanted -= 1
                total += (code << 4) | (code >> 8)  # widened as read_u16() does it
                if run[OTHER_INPUT]:
                    total, other_total = other_total, total
                    command = following
        axis[READING] = total // run[OVERSAMPLE]
        if not axis[NEXT]:
            return None
        axis = ptr32(uint(axis) + axis[NEXT])
        if run[OTHER_INPUT]:
            axis[READING] = other_total // run[OVERSAMPLE]
            return None
        run = ptr32(uint(run) + run[NEXT])
