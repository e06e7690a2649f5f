# Wiring: the gimbal's + to 3V3 (never 5 V), GND to AGND, its rudder to GP26, its throttle to GP27.
# Switches to GND: low rate from GP10, trim left from GP11, and trim right from GP12.
# A serial radio that can carry 115200 baud: its RX to GP0.
"""An RC transmitter, which sends a rudder and a throttle as iBUS channels 4 and 3.

The throttle has no spring, so it is an uncentred Axis. As half of a Stick it would rest at half
power. Calibrate it first, with `steadystick calibrate --pins 27 --no-center`, and read
docs/safety.md. The receiver must stop the motor when the packets stop.
"""

import struct
import time

from machine import UART, Pin

from steadystick import Axis, Button

LOW, MIDDLE, HIGH = 1000, 1500, 2000  # a servo's pulse, in us
LOW_RATE = 0.6  # the share of the rudder's throw while the low-rate switch is on
TRIM_STEP, MOST_TRIM = 4, 100
HEADER = b"\x20\x40"
CHANNELS = 14

radio = UART(0, 115200, tx=Pin(0), rx=Pin(1))
led = Pin("LED", Pin.OUT)
rudder = Axis(26, range=(LOW - MIDDLE, HIGH - MIDDLE), curve=30, failsafe=True)
throttle = Axis(27, centered=False, range=(LOW, HIGH), failsafe=True)
low_rate, trim_left, trim_right = Button(10), Button(11), Button(12)


def send(throttle_us: int, rudder_us: int) -> None:
    channels = [MIDDLE] * CHANNELS
    channels[2], channels[3] = throttle_us, rudder_us
    packet = HEADER + struct.pack(f"<{CHANNELS}H", *channels)
    radio.write(packet + struct.pack("<H", 0xFFFF - sum(packet)))


is_armed = False
trim = clicks = 0
try:
    while True:
        power = throttle.value
        if not (rudder.armed and throttle.armed):  # a fault in either one cuts the motor
            is_armed = False
        elif power == LOW:  # it arms only with the throttle down
            is_armed = True
        led.value(is_armed)

        # `presses` only counts up, so the trim moves by the change since the last pass.
        old_clicks, clicks = clicks, trim_right.presses - trim_left.presses
        trim = min(max(trim + TRIM_STEP * (clicks - old_clicks), -MOST_TRIM), MOST_TRIM)
        turn = round(rudder.value * (LOW_RATE if low_rate.pressed else 1))
        send(power if is_armed else LOW, min(max(MIDDLE + trim + turn, LOW), HIGH))
        time.sleep_ms(20)
finally:
    send(LOW, MIDDLE)
