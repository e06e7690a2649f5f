"""Nothing is taken from a program. GP26 is at code 1000, GP27 at 3000 and GP28 at 4095."""

import gc
import time

import micropython
from machine import Timer

from steadystick import Axis, Button, Calibration, Knob, Mux, Stick

EVEN = (1, 32768, 65535)
KNOWN = {"calibration": Calibration(EVEN, EVEN, 40)}

stick = Stick(26, 27, **KNOWN)
timer = Timer(freq=333, callback=lambda _: stick.update())
seen = {(stick.position, time.sleep_us(300))[0] for _ in range(400)}
timer.deinit()
print("own timer", len(seen), stick.running)


class Quick:
    def read_u16(self):
        return 60000


@micropython.viper  # so that, as in a write to a screen, no callback runs
def write_to_a_screen():
    began = time.ticks_ms()
    while int(time.ticks_diff(time.ticks_ms(), began)) < 25:
        pass


def lost_callbacks(control):
    control.raw  # noqa: B018  # which starts it
    calls = []
    timer, began = Timer(period=5, callback=calls.append), time.ticks_ms()
    for _ in range(12):
        write_to_a_screen()
        for _ in range(300):  # MicroPython 1.25 runs only one waiting callback in a sleep
            pass
    timer.deinit()
    due = time.ticks_diff(time.ticks_ms(), began) // 5
    control.stop()
    return max(due - len(calls) - 1, 0)


print("lost", lost_callbacks(Stick(26, 27, **KNOWN)), lost_callbacks(Axis(Quick(), **KNOWN)))


def longest_turn_on_a_full_heap():
    ballast, longest_ms = None, 0
    for size in (4000, 200, 0):
        try:
            while True:
                ballast = (ballast, bytearray(size) if size else None)
        except MemoryError:
            pass
    for _ in range(300):
        began = time.ticks_ms()
        stick.update()  # which does nothing after start()
        time.sleep_ms(1)
        longest_ms = max(longest_ms, time.ticks_diff(time.ticks_ms(), began))
    return longest_ms


for begin in (stick.start, stick.update):
    begin()
    longest_ms = longest_turn_on_a_full_heap()
    gc.collect()
    print("full heap", longest_ms < 8 or longest_ms, stick.running, stick.x < 0)
    stick.stop()

panel = [Knob(channel) for channel in Mux(26, select=(2, 3, 4, 5))]
panel += [Button(pin) for pin in range(6, 18)]
for control in panel:
    control.changed()
time.sleep_ms(1000)
print("panel", {knob.value for knob in panel[:16]}, sum(len(each.warnings) for each in panel))
for control in panel:
    control.stop()
panel.clear()


class LoadCell:
    taken = -1

    def read_u16(self):
        while time.ticks_us() // 12_500 == self.taken:
            pass
        self.taken = time.ticks_us() // 12_500
        return 65535


brake = Axis(LoadCell(), centered=False)
for begin in (int, brake.start):
    begin()
    gc.collect()  # or one could fall within a read
    longest_ms = 0
    for _ in range(10):
        time.sleep_ms(17)
        began = time.ticks_ms()
        value = brake.value
        longest_ms = max(longest_ms, time.ticks_diff(time.ticks_ms(), began))
    print("load cell", value, brake.running, longest_ms <= 13 or longest_ms)
brake.stop()
