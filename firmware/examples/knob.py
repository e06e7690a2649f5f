# Wiring: the potentiometer's ends to 3V3 (never 5 V) and AGND, and its wiper to GP28.
"""Print a knob's setting as a percentage, only when it changes."""

import time

from steadystick import Knob

knob = Knob(28, steps=101)
print("volume:", knob.value)
while True:
    if knob.changed():
        print("volume:", knob.value)
    time.sleep(0.1)
