# Wiring: the stick's + to 3V3 (never 5 V), GND to AGND, VRx to GP26, VRy to GP27.
# A serial radio, such as an HC-12: its RX to GP0.
"""A remote for remote_receiver.py that sleeps between reads, and is silent while it is at rest.

A timer's ticks would wake the board, so the loop takes each sample itself with `update()`. A loop
this slow cannot test a pin that has a capacitor, so fit none, and read docs/safety.md.
"""

from machine import UART, Pin, lightsleep

from steadystick import Stick

START = 255  # no other byte of a packet is ever this
REST = 100
SLEEP_MS = 50  # the receiver stops after 200 ms of silence

radio = UART(0, 9600, tx=Pin(0), rx=Pin(1))
stick = Stick(26, 27, range=(0, 2 * REST), shape="square", failsafe=True)
while True:
    stick.update()  # before any read, which would start the timer
    x, y = stick.position
    if stick.changed() or x != REST or y != REST:
        radio.write(bytes([START, x, y, (x + 2 * y) % START]))  # the last byte is a check
        radio.flush()  # since a sleep stops the UART's clock
    lightsleep(SLEEP_MS)
