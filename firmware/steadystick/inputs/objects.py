"""Reading any object that has `read_u16()`."""

from .._viper import address, const, micropython, object, ptr32, uint, words
from . import hardware

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from .._viper import Step
    from .channel import Channel

_NEXT = const(0)
_READING = const(1)

_OVERSAMPLE = const(0)  # at most 64, so sums stay below 2^22
_SETTLE_READS = const(1)
_ADC = const(2)  # the address of the chip's own, or 0
_WORDS = const(3)

_CONTROL = const(0)  # the ADC's register and its bits, as registers.py has them
_POWER_BITS = const(0x3)
_START_ONCE = const(0x4)
_SELECT_BITS = const(0xF000)


@micropython.viper
def _read(axis: ptr32, parts: object) -> object:
    state_at, link = parts
    state = ptr32(uint(state_at))
    adc = ptr32(state[_ADC])
    selection = adc[_CONTROL] & _SELECT_BITS if state[_ADC] else 0
    oversample = state[_OVERSAMPLE]
    while True:
        read_u16, link = link
        for _ in range(state[_SETTLE_READS]):
            read_u16()
        total = oversample >> 1
        for _ in range(oversample):
            reading = int(read_u16())
            if reading > 0:
                total += reading if reading < 65535 else 65535
        axis[_READING] = total // oversample
        if not axis[_NEXT]:
            break
        axis = ptr32(uint(axis) + axis[_NEXT])
    # A source may have used `machine.ADC`, in the middle of a read of the program's own.
    if state[_ADC] and adc[_CONTROL] & _SELECT_BITS != selection:
        adc[_CONTROL] = (adc[_CONTROL] & _POWER_BITS) | selection | _START_ONCE


def reader(channels: "list[Channel]") -> "Step":
    chip = hardware.chip()
    state = words(_WORDS)
    state[_OVERSAMPLE], state[_SETTLE_READS] = channels[0].oversample, channels[0].settle_reads
    state[_ADC] = chip[0] if chip else 0
    link: object = None
    for channel in reversed(channels):
        link = (channel.source.read_u16, link)
    return _read, (address(state), link), state
