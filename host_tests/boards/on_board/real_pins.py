"""What only a board can show: its ADC's registers, its timers and its file system.

GP26 is at code 1000, GP27 at code 3000 and GP28 at code 4095.
"""

import asyncio
import gc
import time

import micropython
from machine import ADC, Pin

from steadystick import Axis, Calibration, Stick
from steadystick.calibration import storage
from steadystick.calibration.rest import open_inputs

EVEN = (1, 32768, 65535)
PLAIN = {
    "calibration": Calibration(EVEN, EVEN, 0),
    "deadzone": 0,
    "margin": 0,
    "check_wires": False,
}


def reading(pin, oversample, settle_reads):
    axis = Axis(pin, oversample=oversample, settle_reads=settle_reads, **PLAIN)
    axis.update()
    return axis.raw


for pin in (26, Pin(27), 28):
    through_registers = [reading(pin, *reads) for reads in ((1, 0), (4, 0), (64, 3))]
    print("read", set(through_registers) == {ADC(Pin(pin)).read_u16()})

for pins in ((0, 1), (Pin(4), 27), (40, 41)):
    try:
        Stick(*pins)
    except ValueError as error:
        print("refused", "26, 27 or 28" in str(error))

# While a timer reads two pins, the main program reads a third as fast as it can.
stick = Stick(26, 27, button=22, **PLAIN)
third = open_inputs((28,), 64, 0)[0].read
stick.start()
wrong = _ = 0
micropython.heap_lock()
for _ in range(400):
    wrong += third() != 65535
micropython.heap_unlock()
print("together", stick.position, wrong, stick.missed)


async def beside_asyncio():
    knob = Axis(28, centered=False, rate_hz=250, **PLAIN)
    knob.start()
    gc.collect()
    await asyncio.sleep_ms(30)
    print("asyncio", stick.position, knob.value)
    knob.stop()


asyncio.run(beside_asyncio())
stick.stop()


class Failing:
    broken = False

    def read_u16(self):
        return 1 // 0 if self.broken else 32768


for hard in (True, False):
    source = Failing()
    axis = Axis(source, **PLAIN)
    axis.start(hard=hard)
    source.broken = True
    time.sleep_ms(5)
    try:
        print("froze at", axis.value)
    except ZeroDivisionError:
        print("raised")
    print("then", axis.value, axis.running)

for noise in (5, 6):
    storage.save("27,26", Calibration((1, 2, 3), EVEN, noise))
print("saved", Stick(Pin(27), 26).calibration)
