# Wiring: the throttle's ends to 3V3 (never 5 V) and AGND, and its wiper to GP26. The brake's load
# cell to an HX711, set to 80 readings a second, with VCC to 3V3, DT to GP14 and SCK to GP15.
"""A USB pedal set whose brake is a load cell, so that it feels force and not travel.

Run `mpremote mip install usb-device-hid`, and copy this to the board as main.py (never boot.py).
Keep your foot off the brake as it starts, and set FULL_FORCE to suit your cell and your leg.
"""

import time

from machine import Pin, disable_irq, enable_irq

from steadystick import Axis, Gamepad

FULL_FORCE = 1_000_000  # the HX711's counts at your hardest press; negative if they fall
data, clock = Pin(14, Pin.IN), Pin(15, Pin.OUT, value=0)


def read_hx711() -> int:
    """Clock out 24 bits, and give one more pulse, which asks for the next reading."""
    bits = 0
    for _ in range(25):
        interrupts = disable_irq()  # a pulse of over 60 us would switch it off
        clock(1)
        clock(0)
        enable_irq(interrupts)
        bits = bits << 1 | data.value()
    return ((bits >> 1) ^ 0x800000) - 0x800000


while data.value():  # which goes low when a reading is ready
    time.sleep_ms(1)
unloaded = latest = read_hx711()


def force() -> int:
    """Return 0..65535. It never waits, so the throttle is not held up."""
    global latest
    if not data.value():
        latest = read_hx711()
    return min(max((latest - unloaded) * 65535 // FULL_FORCE, 0), 65535)


throttle, brake = Axis(26, centered=False), Axis(force, centered=False, rate_hz=200, oversample=1)
brake.start(hard=False)  # since its arithmetic allocates
Gamepad(triggers=[brake, throttle], name="Pedal set").run()
