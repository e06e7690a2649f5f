# Wiring: the stick's + to 3V3 (never 5 V), GND to AGND, VRx to GP26, VRy to GP27.
# The servos' signals to GP2 and GP3. Give them their own supply, and join its ground to the Pico's.
"""Aim a pan-tilt head. The stick sets its speed, so it stays where you leave it."""

import time

from machine import PWM, Pin

from steadystick import Cursor, Stick

PULSE_US = (1000, 2000)  # the two ends of a servo's travel

pan, tilt = PWM(Pin(2), freq=50), PWM(Pin(3), freq=50)
stick = Stick(26, 27, curve=50, shape="square")  # so that both can turn at full speed at once
aim = Cursor(stick, speed=500, x=PULSE_US, y=PULSE_US)
while True:
    pan.duty_ns(1000 * aim.x)
    tilt.duty_ns(1000 * aim.y)
    time.sleep_ms(20)
