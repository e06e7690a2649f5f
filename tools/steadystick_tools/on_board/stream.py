"""Streams raw readings: lines of 16 samples, each as hex digits of ticks_us (8), x (4) and y (4).

It needs nothing installed. A timer fills a ring, so a slow host delays no sample.
"""

import sys
import time
from array import array

import micropython
from machine import ADC, Pin, Timer, idle
from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    PINS: Any = (26, 27)
    ptr8: Any = None

_LINE_BYTES = const(257)
_LINES = const(64)  # a second's worth
_WRITE_AT = const(0)
_LINES_FILLED = const(1)
_LINES_SENT = const(2)

ring = bytearray(b"\n" * (_LINE_BYTES * _LINES))
lines = [memoryview(ring)[at : at + _LINE_BYTES] for at in range(0, len(ring), _LINE_BYTES)]
progress = array("i", (0, 0, 0))


def reader(source: "Any") -> "Any":
    """`source` is a GPIO, or a multiplexer's (GPIO, channel, select pins)."""
    if isinstance(source, int):
        return ADC(Pin(source)).read_u16
    adc = ADC(Pin(source[0]))
    levels = [(Pin(pin, Pin.OUT), source[1] >> bit & 1) for bit, pin in enumerate(source[2])]

    @micropython.native
    def read() -> int:
        for pin, level in levels:
            pin(level)
        time.sleep_us(20)
        return adc.read_u16()

    return read


read_x, read_y = reader(PINS[0]), reader(PINS[-1])


@micropython.viper
def put_hex(at: int, value: int, digits: int):  # type: ignore[no-untyped-def]
    text = ptr8(ring)
    while digits:
        digits -= 1
        digit = value & 15
        text[at + digits] = digit + (48 if digit < 10 else 87)
        value >>= 4


@micropython.native
def sample(_timer: Timer) -> None:
    if progress[_LINES_FILLED] - progress[_LINES_SENT] == _LINES:
        return  # the ring is full: the host will see the gap in the times
    at = progress[_WRITE_AT]
    put_hex(at, time.ticks_us(), 8)  # type: ignore[arg-type]
    put_hex(at + 8, read_x(), 4)
    put_hex(at + 12, read_y(), 4)
    at += 16
    if at % _LINE_BYTES == _LINE_BYTES - 1:
        at = (at + 1) % (_LINE_BYTES * _LINES)
        progress[_LINES_FILLED] += 1
    progress[_WRITE_AT] = at


while sys.stdin.read(1) != "G":  # the host is listening
    pass
print()
timer = Timer(-1)
try:
    timer.init(freq=1000, callback=sample, hard=True)
except TypeError:  # before MicroPython 1.26, every timer is soft
    timer.init(freq=1000, callback=sample)
try:
    write = sys.stdout.buffer.write
    while True:
        if progress[_LINES_SENT] == progress[_LINES_FILLED]:
            idle()
        else:
            write(lines[progress[_LINES_SENT] % _LINES])
            progress[_LINES_SENT] += 1
finally:
    timer.deinit()
