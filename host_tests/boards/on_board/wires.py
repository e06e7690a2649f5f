"""Reports how soon each break is noticed, and the longest that an interrupt has to wait.

Each change of GP15 asks the test for its next step, which is a cut or a repair.
"""

import time
from array import array

import micropython
from machine import Pin, Timer, mem32

from steadystick import Axis, Mux, Stick

WITNESS_US = 173
step = Pin(15, Pin.OUT, value=0)
waits = array("i", [0, 0])  # when the witness last ran, and its longest wait


@micropython.native
def witness(_timer):
    now = time.ticks_us()
    if waits[0]:
        waits[1] = max(waits[1], time.ticks_diff(now, waits[0]) - WITNESS_US)
    waits[0] = now


def next_step(control, is_sound):
    """Return the ms until the output stayed at rest, and the ms until `armed` changed."""
    step.toggle()
    began, spent, moved = time.ticks_ms(), 0, 0
    while spent < 1000 and control.armed != is_sound:
        if control.x or control.y if isinstance(control, Stick) else control.value:
            moved = spent + 1
        time.sleep_ms(1)
        spent = time.ticks_diff(time.ticks_ms(), began)
    return moved, spent


def try_out(control, cuts):
    control.start()
    waits[0] = waits[1] = 0
    try:
        timer = Timer(period=WITNESS_US, tick_hz=1_000_000, callback=witness, hard=True)
    except TypeError:  # before MicroPython 1.26
        timer = Timer()
    time.sleep_ms(400)
    print("sound", control.armed, control.warnings)
    for _ in range(cuts):
        print("cut", *next_step(control, False), control.fault)
        print("mended", next_step(control, True)[1], control.fault)
        time.sleep_ms(330)
    timer.deinit()
    control.stop()
    print("longest", waits[1])


try_out(Stick(26, 27), 3)
step.toggle()
unplugged = Stick(26, 27)
print("power-on", unplugged.position, unplugged.fault)
unplugged.stop()
try_out(Axis(28, failsafe=True), 1)
step.toggle()
mux = Mux(28, (2, 3, 4))
try_out(Stick(mux[1], mux[6]), 1)
print("pads", mem32[0x4001C06C] & 12, mem32[0x4001C070] & 12, mem32[0x4001C074] & 12)
