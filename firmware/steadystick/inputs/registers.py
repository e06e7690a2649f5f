"""Reading through an rp2's registers, without the cost of a call for each conversion.

The program may be half way through an `ADC.read_u16()` of its own when a timer gets here.
So each step ends by putting back the selection that it found, and converting that again.
"""

from .._viper import const, micropython, object, ptr32, uint, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .channel import Channel

_LANE = const(64)
_RAW = const(1)

_ADC = const(0)
_SELECT = const(1)
_TOGGLE = const(2)  # turns x's selection into y's, if the two take turns
_READS = const(3)  # at most 64 of each, so sums stay below 2^22
_SETTLE_READS = const(4)
_PLACE = const(5)  # the lane of the frame that the last conversion is for
_GPIO = const(6)
_GPIO_XOR = const(7)
_MUX_PINS = const(8)  # a multiplexer's select pins as a mask, and which of them are high
_MUX_HIGH = const(9)
_OVERSAMPLE = const(10)
_WORDS = const(11)

# The registers and their bits, the same on the RP2040 and the RP2350.
_CONTROL = const(0)
_RESULT = const(1)
_POWER_BITS = const(0x3)
_START_ONCE = const(0x4)
_READY = const(0x100)
_SELECT_BITS = const(0xF000)
_GPIO_OUT = const(4)
_SIO = 0xD0000000 - (1 << 32)  # as a signed word
_CONVERSION_US = const(2)


@micropython.viper
def _convert(frame_at: object, state_at: uint) -> object:
    adc = ptr32(ptr32(state_at)[_ADC])
    while not adc[_CONTROL] & _READY:
        pass
    found = adc[_CONTROL]
    command = found & _POWER_BITS | ptr32(state_at)[_SELECT]
    adc[_CONTROL] = command

    # From here on a conversion is under way, so work is free until it is waited for.
    state = ptr32(state_at)
    frame = uint(frame_at)
    last = ptr32(frame + state[_PLACE])
    found = found & (_POWER_BITS | _SELECT_BITS) | _START_ONCE
    gpio = ptr32(state[_GPIO])
    unsettled = state[_SETTLE_READS]
    wanted = state[_READS]
    total = state[_OVERSAMPLE] >> 1
    other_total = total
    code = 0
    while wanted:
        total += code << 4 | code >> 8  # widened as read_u16() does it
        if state[_MUX_PINS]:
            astray = (gpio[_GPIO_OUT] ^ state[_MUX_HIGH]) & state[_MUX_PINS]
            if astray:
                gpio[state[_GPIO_XOR]] = astray
                unsettled = state[_SETTLE_READS]
        following = command ^ state[_TOGGLE]
        if not (unsettled + wanted) ^ 1:
            following = found
            if state[_TOGGLE]:
                ptr32(frame)[_RAW] = total // state[_OVERSAMPLE]
        while not adc[_CONTROL] & _READY:
            pass
        code = adc[_RESULT]
        astray = adc[_CONTROL]
        adc[_CONTROL] = following
        astray = (astray ^ command) & _SELECT_BITS
        if astray | (gpio[_GPIO_OUT] ^ state[_MUX_HIGH]) & state[_MUX_PINS]:
            while not adc[_CONTROL] & _READY:  # an interrupt read something else, so again
                pass
            adc[_CONTROL] = command
            code = 0
        elif unsettled:
            unsettled -= 1
            code = 0
        else:
            wanted -= 1
            if state[_TOGGLE]:
                total, other_total = other_total, total
                command = following
    last[_RAW] = (total + (code << 4 | code >> 8)) // state[_OVERSAMPLE]


def _selection(channel: "Channel") -> int:
    pin = channel.adc_pin or 0
    return (pin - (40 if pin >= 40 else 26)) << 12


def reader(
    chip: "tuple[str, int, int, int]",
    channel: "Channel",
    axis: int,
    second: "Channel | None" = None,
) -> "tuple[Any, ptr32]":
    """Return the stage that reads `channel`, and in turns with it any `second` plain pin."""
    state = words(_WORDS)
    state[_ADC], state[_GPIO], state[_GPIO_XOR] = chip[1], _SIO, chip[2] // 4
    state[_SELECT] = _selection(channel) | _START_ONCE
    state[_READS] = state[_OVERSAMPLE] = channel.oversample
    state[_SETTLE_READS] = channel.settle_reads
    state[_PLACE] = axis * _LANE
    if second:
        state[_TOGGLE] = _selection(channel) ^ _selection(second)
        state[_READS] *= 2
        state[_PLACE] = _LANE
    if channel.muxed:
        state[_MUX_PINS], state[_MUX_HIGH], settle_us = channel.muxed
        # Conversions are its clock, and the switch falls part way through the first.
        state[_SETTLE_READS] += (settle_us + 3) // _CONVERSION_US
    return _convert, state


@micropython.viper
def keep_selection(frame_at: object, parts: object) -> object:
    """Run a step that may use `machine.ADC`, as the step of any other source may."""
    step, state, registers = parts
    adc = ptr32(uint(registers))
    found = adc[_CONTROL] & _SELECT_BITS
    step(frame_at, state)
    if adc[_CONTROL] & _SELECT_BITS != found:
        adc[_CONTROL] = adc[_CONTROL] & _POWER_BITS | found | _START_ONCE
