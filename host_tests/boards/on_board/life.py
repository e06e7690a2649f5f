"""A control as a guest of a demanding program. GP26 is at code 1000 and GP27 at code 3000."""

import gc
import time
from array import array

from machine import ADC, Timer, mem32

from steadystick import Calibration, Stick

EVEN = (1, 32768, 65535)
KNOWN = {"calibration": Calibration(EVEN, EVEN, 40), "check_wires": False}


def free_bytes():
    time.sleep_ms(900)  # MicroPython's queue keeps the arguments of its last eight callbacks
    gc.collect()
    return gc.mem_free()


def read_once():
    return Stick(26, 27, **KNOWN).x


read_once()
read_once()  # since a second control keeps some more code
before = free_bytes()
for _ in range(6):
    read_once()
print("again", before - free_bytes() < 5000)

stick, seen = Stick(26, 27, **KNOWN), array("i", [0])


def read_in_an_interrupt(_timer):
    seen[0] = stick.x


timer = Timer(freq=200, callback=read_in_an_interrupt, hard=True)
time.sleep_ms(60)
timer.deinit()
print("interrupt", seen[0] == stick.x < 0)

stick.curve = 20  # which loads the code
began = time.ticks_us()
stick.curve = 30
print("option", time.ticks_diff(time.ticks_us(), began))
stick.stop()

timers = []
try:
    while True:
        timers.append(Timer(freq=1, callback=id))
except OSError:
    pass
for _ in range(2):  # with none free, and then with one
    stick = Stick(26, 27, **KNOWN)
    print("timers", stick.x < 0, stick.running)
    timers.pop().deinit()
for timer in timers:
    timer.deinit()

ADC(26)
stick = Stick(26, 27, **KNOWN)
mem32[0x4004C000] |= 8  # START_MANY
print("free-running", stick.x < 0)
mem32[0x4004C000] &= ~8
stick.stop()
