"""Counts each Ctrl-C that reaches a program, while slow bytecode runs in the timer."""

import sys
import time

from steadystick import Axis, Calibration


class Slow:
    def update(self, sample):
        for _ in range(60):
            pass
        return sample

    def reset(self, value):
        pass


axis = Axis(26, smoothing=Slow, calibration=Calibration((1, 32768, 65535), noise=40))
while sys.stdin.read(1) != "G":  # the host is listening
    pass
axis.start()
for count in range(40):
    try:
        print("waiting", count)
        while True:
            time.sleep_us(37 * count)
    except KeyboardInterrupt:
        pass
axis.stop()
print("lost samples", axis.missed)
