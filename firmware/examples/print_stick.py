# Wiring: the stick's + to 3V3 (never 5 V), GND to AGND, VRx to GP26, VRy to GP27, SW to GP22.
"""Print a stick's position and its button."""

import time

from steadystick import Stick

stick = Stick(26, 27, button=22)
while True:
    print("x:", stick.x, "y:", stick.y, "pressed" if stick.pressed else "")
    time.sleep(0.1)
