# Wiring: the stick's + to 3V3 (never 5 V), GND to AGND, VRx to GP26, VRy to GP27.
# A soft switch from GP22 to GND, wherever it is easy to reach.
"""A USB mouse for a light touch: a small push is full speed, and a tremor is ignored.

A short press clicks, and a long one holds the button down, to drag, until the next press.
Run `mpremote mip install usb-device-mouse`, and copy this to the board as main.py.
"""

import time

import usb.device
from usb.device.mouse import MouseInterface

from steadystick import Button, Cursor, Spring, Stick

REACH_PERCENT = 30  # of the stick's travel gives full speed
CALM_MS = 150  # longer hides more tremor
DRAG_MS = 600
LONGEST_MOVE = 127  # that a report can hold

stick = Stick(
    26,
    27,
    margin=100 - REACH_PERCENT,
    invert_y=True,  # a screen's y grows downward
    smoothing=lambda: Spring(CALM_MS),
    track_center=False,  # or a light push that is often repeated could come to read 0
)
pointer, switch = Cursor(stick, speed=400), Button(22)
mouse = MouseInterface()
usb.device.get().init(mouse, builtin_driver=True)  # without builtin_driver, the REPL is gone

is_down = is_dragging = False
while True:
    dx, dy = pointer.moved()
    if 0 < max(abs(dx), abs(dy)) <= LONGEST_MOVE:
        mouse.move_by(dx, dy)
    if switch.was_pressed():
        is_dragging = False
    if switch.held_ms > DRAG_MS:
        is_dragging = True
    if is_down != (switch.pressed or is_dragging):
        is_down = not is_down
        mouse.click_left(is_down)
    time.sleep_ms(10)
