# Wiring: the stick's + to 3V3 (never 5 V), GND to AGND, VRx to GP26, VRy to GP27.
# A driver such as the DRV8833: left inputs to GP2 and GP3, right inputs to GP4 and GP5.
# Give the motors their own supply, and join its ground to the Pico's.
"""Drive two motors from one stick: y is the throttle, and x steers.

Calibrate it first, and read docs/safety.md.
"""

import time

from machine import PWM, Pin

from steadystick import FULL, Stick


class Motor:
    def __init__(self, forward_pin: int, backward_pin: int) -> None:
        self.forward = PWM(Pin(forward_pin), freq=20_000, duty_u16=0)
        self.backward = PWM(Pin(backward_pin), freq=20_000, duty_u16=0)

    def drive(self, speed: int) -> None:
        duty = min(abs(speed), FULL) * 2
        self.forward.duty_u16(duty if speed > 0 else 0)
        self.backward.duty_u16(duty if speed < 0 else 0)


left, right = Motor(2, 3), Motor(4, 5)
stick = Stick(26, 27, deadzone=8, curve=40, failsafe=True)
try:
    while True:
        steering, throttle = stick.position
        left.drive(throttle + steering)
        right.drive(throttle - steering)
        time.sleep_ms(10)
finally:
    left.drive(0)
    right.drive(0)
    stick.stop()
