# Wiring: the stick's + to 3V3 (never 5 V), GND to AGND, VRx to GP26, VRy to GP27.
# A serial radio, such as an HC-12: its RX to GP0.
"""The hand-held end of a radio remote. remote_receiver.py is the other."""

import time

from machine import UART, Pin

from steadystick import Stick

START = 255  # no other byte of a packet is ever this

radio = UART(0, 9600, tx=Pin(0), rx=Pin(1))
# It reads 100 at rest, and if a wire breaks. A square lets both servos reach an end at once.
stick = Stick(26, 27, range=(0, 200), shape="square", failsafe=True)
while True:
    x, y = stick.position
    radio.write(bytes([START, x, y, (x + 2 * y) % START]))  # the last byte is a check
    time.sleep_ms(20)
