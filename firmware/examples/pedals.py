# Wiring: each pedal's ends to 3V3 (never 5 V) and AGND. The wipers of the throttle, the brake and
# the clutch to GP26, GP27 and GP28.
"""A USB pedal box.

Run `mpremote mip install usb-device-hid`, and copy this to the board as main.py (never boot.py).
A pedal seldom turns its potentiometer all the way, so calibrate each one first, as in
`steadystick calibrate --pins 26 --no-center`.
"""

from steadystick import Axis, Gamepad

throttle, brake, clutch = (Axis(pin, centered=False) for pin in (26, 27, 28))
Gamepad(triggers=[brake, throttle], axes=[clutch], name="Pedal box").run()
