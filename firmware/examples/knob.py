# Wiring: the potentiometer's ends to 3V3 (never 5 V) and AGND, and its wiper to GP28.
"""Print a knob's setting as a percentage, only when it changes."""

import time

from steadystick import FULL, Axis

knob = Axis(28, centered=False, deadzone=2, margin=2, rate_hz=200)
shown = None
while True:
    knob.update()
    percent = (100 * knob.value + FULL // 2) // FULL
    if percent != shown:
        print("volume:", percent)
        shown = percent
    time.sleep_ms(5)
