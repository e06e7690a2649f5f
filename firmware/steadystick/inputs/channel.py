"""One analog input, oversampled."""

from .._numbers import integer
from .._viper import address, const, micropython, object, ptr32, uint, words
from ..stages import RAW, new_frame
from . import hardware

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LANE = const(64)
_RAW = const(1)

_OVERSAMPLE = const(0)  # at most 64, so sums stay below 2^22
_SETTLE_READS = const(1)
_PLACE = const(2)  # the lane of the frame


@micropython.viper
def _read_source(frame_at: uint, parts: object) -> object:
    read_u16, state_at, _kept = parts
    state = ptr32(uint(state_at))
    for _ in range(state[_SETTLE_READS]):
        read_u16()
    oversample = state[_OVERSAMPLE]
    total = oversample >> 1
    for _ in range(oversample):
        reading = int(read_u16())
        if reading > 65535:
            reading = 65535
        if reading > 0:
            total += reading
    ptr32(frame_at + state[_PLACE])[_RAW] = total // oversample


class Channel:
    """A GPIO number, a Pin, one of a Mux's inputs, or anything else with `read_u16()`."""

    def __init__(self, source: "Any", oversample: int, settle_reads: int) -> None:
        self.oversample = integer("oversample", oversample, 1, 64)
        self.settle_reads = integer("settle_reads", settle_reads, 0, 8)
        self.pin: int | None = None
        # A Mux's input brings its own name, and what the registers need to know of it.
        wiring: Any = getattr(source, "mux_wiring", (None, None, None))
        self.key, self.adc_pin, self.muxed = wiring
        if not hasattr(source, "read_u16"):
            self.pin = self.adc_pin = hardware.adc_pin_number(source)
            self.key = str(self.pin)
            source = hardware.open_adc(self.pin)
        self._source = source
        self._frame = new_frame([0])
        self._step, self._state = self.reader(0)

    def reader(self, axis: int) -> "tuple[Any, Any]":
        """Return the stage that reads it into a frame's lane for `axis`."""
        chip = hardware.chip()
        if chip:
            from . import registers

            if self.adc_pin:
                return registers.reader(chip, self, axis)
        state = words(3)
        state[_OVERSAMPLE], state[_SETTLE_READS] = self.oversample, self.settle_reads
        state[_PLACE] = axis * _LANE
        stage = _read_source, (self._source.read_u16, address(state), state)
        return (registers.keep_selection, stage + (chip[1],)) if chip else stage

    def read(self) -> int:
        state = self._state
        self._step(address(self._frame), state if isinstance(state, tuple) else address(state))
        return self._frame[RAW]

    def label(self, axis: int) -> str:
        """Return its name in a message, such as "x (GP26)"."""
        return "xy"[axis] + (f" (GP{self.key})" if self.key else "")


def open_channels(sources: "tuple[Any, ...]", oversample: int, settle: int) -> "list[Channel]":
    channels = [Channel(source, oversample, settle) for source in sources]
    if len(channels) == 2 and channels[0].key and channels[0].key == channels[1].key:
        raise ValueError(f"x and y must be different pins, got {channels[0].key} for both")
    return channels


def readers(channels: "list[Channel]") -> "list[tuple[Any, Any]]":
    chip, first, last = hardware.chip(), channels[0], channels[-1]
    if chip and first is not last and first.pin and last.pin and not first.settle_reads:
        from . import registers

        # Taking turns spreads each axis's reads over more of the supply's ripple.
        return [registers.reader(chip, first, 0, last)]
    return [channel.reader(axis) for axis, channel in enumerate(channels)]
