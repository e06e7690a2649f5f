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

from .._viper import address, const, micropython, object, ptr32, records, uint
from . import hardware

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from .._viper import Step
    from .channel import Channel

_NEXT = const(0)
_READING = const(1)

# A run's record.
_COMMAND = const(1)  # selects the input, and starts a conversion
_OTHER_INPUT = const(2)  # the bits that turn x's command into y's, if the two take turns
_CONVERSIONS = const(3)
_OVERSAMPLE = const(4)  # at most 64, so sums stay below 2^22
_SETTLE_READS = const(5)
_MUX_PINS = const(6)  # a multiplexer's select pins as a mask,
_MUX_HIGH = const(7)  # which of them are high,
_MUX_SETTLE_US = const(8)
_ADC = const(9)  # the addresses of registers
_GPIO_OUT = const(10)
_GPIO_XOR = const(11)
_COUNTER = const(12)
_WORDS = const(13)

# The ADC's registers and their bits, the same on the RP2040 and the RP2350.
_CONTROL = const(0)
_RESULT = const(1)
_POWER_BITS = const(0x3)
_START_ONCE = const(0x4)
_READY = const(0x100)
_SELECT_SHIFT = const(12)
_SELECT_BITS = const(0xF << _SELECT_SHIFT)

_SIO = 0xD0000000 - (1 << 32)  # as a signed word
_GPIO_OUT_OFFSET = const(0x10)


@micropython.viper
def _read(frame_at: object, run_at: uint) -> object:
    run = ptr32(run_at)
    adc = ptr32(run[_ADC])
    found = adc[_CONTROL] & (_POWER_BITS | _SELECT_BITS)
    command = run[_COMMAND] | (found & _POWER_BITS)
    if not run[_MUX_PINS]:  # start at once, and get ready while it is under way
        while not adc[_CONTROL] & _READY:
            pass
        adc[_CONTROL] = command
    is_started = 0 if run[_MUX_PINS] else 1
    axis = ptr32(uint(frame_at))
    while True:
        wanted = run[_CONVERSIONS]
        unsettled = run[_SETTLE_READS]
        total = other_total = run[_OVERSAMPLE] >> 1
        while wanted:
            if not is_started:
                if run[_MUX_PINS]:
                    wrong_pins = (ptr32(run[_GPIO_OUT])[0] ^ run[_MUX_HIGH]) & run[_MUX_PINS]
                    ptr32(run[_GPIO_XOR])[0] = wrong_pins
                    switched_us = ptr32(run[_COUNTER])[0]
                    while ptr32(run[_COUNTER])[0] - switched_us <= run[_MUX_SETTLE_US]:
                        pass
                while not adc[_CONTROL] & _READY:
                    pass
                adc[_CONTROL] = command
                is_started = 1
            following = command ^ run[_OTHER_INPUT]
            if unsettled + wanted == 1:
                following = found | _START_ONCE
            while not adc[_CONTROL] & _READY:
                pass
            code = adc[_RESULT]
            control = adc[_CONTROL]
            adc[_CONTROL] = following
            changed = (control ^ command) & _SELECT_BITS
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
        axis[_READING] = total // run[_OVERSAMPLE]
        if not axis[_NEXT]:
            return None
        axis = ptr32(uint(axis) + axis[_NEXT])
        if run[_OTHER_INPUT]:
            axis[_READING] = other_total // run[_OVERSAMPLE]
            return None
        run = ptr32(uint(run) + run[_NEXT])
        command = run[_COMMAND] | (found & _POWER_BITS)
        is_started = 0


def reader(channels: "list[Channel]") -> "Step":
    chip = hardware.chip()
    assert chip
    runs = records(len(channels), _WORDS)
    for run, channel in zip(runs, channels):
        run[_ADC], run[_GPIO_XOR], run[_COUNTER] = chip[0], _SIO + chip[1], chip[2]
        run[_GPIO_OUT] = _SIO + _GPIO_OUT_OFFSET
        first_adc_pin = 40 if channel.adc_pin >= 40 else 26
        run[_COMMAND] = (channel.adc_pin - first_adc_pin) << _SELECT_SHIFT | _START_ONCE
        run[_CONVERSIONS] = run[_OVERSAMPLE] = channel.oversample
        run[_SETTLE_READS] = channel.settle_reads
        run[_MUX_PINS], run[_MUX_HIGH], run[_MUX_SETTLE_US] = channel.mux or (0, 0, 0)
    if len(runs) == 2 and not any(each.mux or each.settle_reads for each in channels):
        runs[0][_OTHER_INPUT] = runs[0][_COMMAND] ^ runs[1][_COMMAND]
        runs[0][_CONVERSIONS] *= 2
    return _read, address(runs[0]), runs
