# Wiring: the stick's + to 3V3 (never 5 V), GND to AGND, VRx to GP26, VRy to GP27, SW to GP22.
"""A USB gamepad with two axes and a button, which keeps the REPL.

Run `mpremote mip install usb-device-hid`, and copy this file to the board as main.py (never
boot.py). USB reconnects as it starts, so a serial console has to connect again.
"""

import struct
import time

import usb.device
from usb.device.hid import HIDInterface

from steadystick import Stick

DESCRIPTOR = (
    b"\x05\x01"  # usage page: generic desktop
    b"\x09\x05"  # usage: gamepad
    b"\xa1\x01"  # application collection
    b"\x09\x30\x09\x31"  # X and Y
    b"\x16\x01\x80\x26\xff\x7f"  # from -32767 to 32767
    b"\x75\x10\x95\x02\x81\x02"  # two inputs of 16 bits
    b"\x05\x09\x09\x01"  # button 1
    b"\x15\x00\x25\x01"  # from 0 to 1
    b"\x75\x01\x95\x01\x81\x02"  # one input of 1 bit
    b"\x75\x07\x81\x03"  # 7 bits of padding
    b"\xc0"  # end of the collection
)

stick = Stick(26, 27, button=22)  # HID counts y downward: add invert_y=True if yours is not
gamepad = HIDInterface(DESCRIPTOR, interface_str="steadystick")
gamepad.interval_ms = 1
usb.device.get().init(gamepad, builtin_driver=True)  # without builtin_driver, the REPL is gone
report = bytearray(5)
stick.start()
try:
    while True:
        # send_report() does not copy its buffer, so leave it be until the last one has gone.
        if gamepad.is_open() and not gamepad.busy():
            x, y = stick.position
            struct.pack_into("<hhB", report, 0, x, y, stick.pressed)
            gamepad.send_report(report, timeout_ms=0)
        time.sleep_ms(1)
finally:
    stick.stop()
