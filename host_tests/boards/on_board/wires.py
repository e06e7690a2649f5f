"""Reports each fault, how soon it came, and what was allocated, as the test breaks wires.

Each change of GP15 asks the test for its next step.
"""

import gc
import time

from machine import Pin, mem32

from steadystick import Mux, Stick

step = Pin(15, Pin.OUT, value=0)


def sample_for(stick, duration_ms, until_armed=None):
    """Return the ms that it took, and the bytes that were allocated."""
    update, is_armed = stick.update, stick._pipeline.is_armed
    before = gc.mem_alloc()  # which is slow, so the step comes after it
    update()
    if until_armed is not None:
        step.toggle()
    began = time.ticks_ms()
    while time.ticks_diff(time.ticks_ms(), began) < duration_ms and is_armed() is not until_armed:
        update()
        time.sleep_us(200)
    return time.ticks_diff(time.ticks_ms(), began), gc.mem_alloc() - before


def try_out(stick, steps):
    stick.update()
    print("sound", sample_for(stick, 100)[1], stick.position, stick.fault)
    for number in range(steps):
        print("step", *sample_for(stick, 1000, bool(number % 2)), stick.position, stick.fault)


try_out(Stick(26, 27), 6)
mux = Mux(28, (2, 3, 4))
try_out(Stick(mux[1], mux[6]), 4)
print("pads", mem32[0x4001C06C] & 12, mem32[0x4001C070] & 12, mem32[0x4001C074] & 12)
