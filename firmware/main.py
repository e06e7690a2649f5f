"""steadystick's main.py: prints a stick's position, in a form that Thonny's plotter draws.

Wiring: the stick's + to 3V3 (never 5 V), GND to AGND, VRx to GP26, VRy to GP27.
Ctrl-C gives the REPL back, where `stick.x` still works.
"""

import time

from steadystick import Stick

X_PIN = 26
Y_PIN = 27
PRINT_HZ = 20
DEADZONE_PERCENT = 5

stick = Stick(X_PIN, Y_PIN, deadzone=DEADZONE_PERCENT)
try:
    while True:
        x, y = stick.position
        print("x:", x, "y:", y)
        time.sleep_ms(1000 // PRINT_HZ)
except KeyboardInterrupt:
    pass
