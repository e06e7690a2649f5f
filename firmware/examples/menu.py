# Wiring: the stick's + to 3V3 (never 5 V), GND to AGND, VRx to GP26, VRy to GP27.
"""A menu: up and down choose a setting, and left and right change it. Hold the stick to repeat."""

import time

from steadystick import Dpad, Stick

NAMES = ["volume", "brightness", "contrast"]
levels = [5, 5, 5]
row = 0

pad = Dpad(Stick(26, 27))
while True:
    for direction in pad.pushes():
        if direction == "up":
            row = (row - 1) % len(NAMES)
        elif direction == "down":
            row = (row + 1) % len(NAMES)
        elif direction == "left":
            levels[row] = max(levels[row] - 1, 0)
        else:
            levels[row] = min(levels[row] + 1, 10)
        print(NAMES[row], levels[row])
    time.sleep(0.1)
