# Wiring: a 4051's common pin to GP26, and S0..S2 to GP2..GP4. The left stick to its Y0 and Y1, the
# right to Y2 and Y3, triggers to Y4 and Y5; all on 3V3 (never 5 V). Buttons from GP6..GP20 to GND.
"""A USB gamepad with two sticks, two triggers, a d-pad and eleven buttons, which keeps the REPL.

Run `mpremote mip install usb-device-hid`, and copy this to the board as main.py (never boot.py).
"""

from steadystick import Axis, Button, Gamepad, Mux, Stick

NAMES = ("a", "b", "x", "y", "lb", "rb", "select", "start", "home", "ls", "rs")  # GP10..GP20

mux = Mux(26, select=(2, 3, 4))
left = Stick(mux[0], mux[1])
right = Stick(mux[2], mux[3])

Gamepad(
    sticks=[left, right],
    triggers=[Axis(mux[4], centered=False), Axis(mux[5], centered=False)],
    dpad=[Button(pin) for pin in (6, 7, 8, 9)],  # up, down, left, right
    buttons={name: Button(pin) for pin, name in enumerate(NAMES, 10)},
).run()
