"""A Ctrl-C waits while the program is in machine code, and a default stick's ticks go by."""

import io
import os
import time

import micropython

from steadystick import Stick


@micropython.native
def press_and_keep_busy():
    terminal = os.dupterm(io.BytesIO(b"\x03"))
    os.dupterm_notify(None)
    os.dupterm(terminal)
    began = time.ticks_ms()
    while time.ticks_diff(time.ticks_ms(), began) < 250:  # so that the slow work has a turn
        pass


stick = Stick(26, 27)
stick.start()
try:
    press_and_keep_busy()
    time.sleep_ms(20)
    print("lost")
except KeyboardInterrupt:
    print("heard")
print("running", stick.running)
