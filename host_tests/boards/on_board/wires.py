"""Reports how soon each break is noticed, and the longest sample.

Each change of GP15 asks the test for its next step, which is a cut or a repair.
"""

import time

import micropython
from machine import Pin, Timer, mem32

from steadystick import Axis, Mux, Stick

TICK, PROGRAM = 1, 2
step = Pin(15, Pin.OUT, value=0)
micropython.alloc_emergency_exception_buf(100)


class Timed:
    """Takes a control's samples as its own timer would, and times them."""

    def __init__(self, control):
        control.stop()
        control._sample(1, PROGRAM)  # as start() does
        self.control, self.sample = control, control._sample
        self.longest_us = 0
        self.read = lambda: control.x or control.y if isinstance(control, Stick) else control.value
        self.timer = Timer(freq=1000, callback=self.tick, hard=True)

    @micropython.native
    def tick(self, _timer):
        sample, ticks_us = self.sample, time.ticks_us
        began = ticks_us()
        sample(1, TICK)
        self.longest_us = max(time.ticks_diff(ticks_us(), began), self.longest_us)

    def next_step(self, is_sound):
        """Return the ms until the output stayed at rest, and the ms until `fault` changed."""
        step.toggle()
        began, spent, moved = time.ticks_ms(), 0, 0
        while spent < 1000 and (self.control.fault is None) != is_sound:
            if self.read():
                moved = spent + 1
            time.sleep_ms(1)
            spent = time.ticks_diff(time.ticks_ms(), began)
        return moved, spent


def try_out(control, sound_ms, cuts):
    timed = Timed(control)
    time.sleep_ms(sound_ms)
    print("sound", control.armed, control.warnings)
    for _ in range(cuts):
        print("cut", *timed.next_step(False), control.fault)
        print("mended", timed.next_step(True)[1], control.fault)
        time.sleep_ms(30)
    timed.timer.deinit()
    control.stop()
    print("longest", timed.longest_us)


try_out(Stick(26, 27), 200, 2)
step.toggle()
try_out(Stick(26, 27), 200, 2)
step.toggle()
unplugged = Stick(26, 27)
ballast, spare = None, bytearray(1500)
for size in (4000, 64):  # so that only `spare` can be freed
    try:
        while True:
            ballast = (ballast, bytearray(size))
    except MemoryError:
        pass
del spare
position, fault = unplugged.position, unplugged.fault
del ballast
print("power-on", position, fault)
unplugged.stop()
try_out(Axis(28), 100, 1)
step.toggle()
mux = Mux(28, (2, 3, 4))
try_out(Stick(mux[1], mux[6]), 200, 1)
print("pads", mem32[0x4001C06C] & 12, mem32[0x4001C070] & 12, mem32[0x4001C074] & 12)
