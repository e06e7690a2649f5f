# Wiring: the stick's + to 3V3 (never 5 V), GND to AGND, VRx to GP26, VRy to GP27, SW to GP22.
"""A USB mouse, which clicks when you press the stick.

Run `mpremote mip install usb-device-mouse`, and copy this to the board as main.py.
"""

import time

import usb.device
from usb.device.mouse import MouseInterface

from steadystick import Cursor, Stick

LONGEST_MOVE = 127  # that a report can hold; only a computer that has stopped listening needs more

stick = Stick(26, 27, button=22, curve=60, invert_y=True)  # a screen's y grows downward
pointer = Cursor(stick, speed=800)
mouse = MouseInterface()
usb.device.get().init(mouse, builtin_driver=True)  # without builtin_driver, the REPL is gone

is_down = False
while True:
    dx, dy = pointer.moved()
    if 0 < max(abs(dx), abs(dy)) <= LONGEST_MOVE:
        mouse.move_by(dx, dy)
    if stick.pressed != is_down:
        is_down = not is_down
        mouse.click_left(is_down)
    time.sleep_ms(10)
