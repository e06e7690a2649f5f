"""A whole two-stick pad with the real usb-device-hid."""

import time

import machine
import micropython

from steadystick import Axis, Button, Calibration, Mux, Stick
from steadystick.gamepad import Gamepad

EVEN = Calibration((0, 32768, 65535), (0, 32768, 65535), noise=40)
NAMES = ("a", "b", "x", "y", "lb", "rb", "select", "start", "home", "ls", "rs")

mux = Mux(26, select=(2, 3, 4))
pad = Gamepad(
    sticks=[Stick(mux[n], mux[n + 1], calibration=EVEN) for n in (0, 2)],
    triggers=[Axis(mux[n], centered=False, calibration=EVEN) for n in (4, 5)],
    dpad=[Button(pin) for pin in (6, 7, 8, 9)],
    buttons={name: Button(pin) for pin, name in enumerate(NAMES, 10)},
    name="Test pad",
)
pad.start()
while not pad._link.is_open():
    time.sleep_ms(10)
time.sleep_ms(50)


def measure(calls):
    """The heap is locked, so an allocation is a MemoryError."""
    worst_us = total_us = 0
    for _ in range(calls):
        time.sleep_ms(1)
        state = machine.disable_irq()
        micropython.heap_lock()
        try:
            began = time.ticks_us()
            pad.update()
            spent_us = time.ticks_diff(time.ticks_us(), began)
        finally:
            micropython.heap_unlock()
            machine.enable_irq(state)
        worst_us, total_us = max(worst_us, spent_us), total_us + spent_us
    return total_us // calls, worst_us


measure(5)
figures = measure(150)
pad.stop()
print("update(), mean and worst us:", *figures)
