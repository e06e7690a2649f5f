"""A program that sleeps ever deeper in its stack, while three sticks are sampled."""

import time

import micropython

from steadystick import Calibration, Stick

EVEN = (1, 32768, 65535)
sticks = [Stick(26, 27, calibration=Calibration(EVEN, EVEN, 40)) for _ in range(3)]
pipeline, looks = sticks[0]._pipeline, [0]


class Counter:
    def look(self):
        looks[0] += 1


def sleep_at(depth):
    if micropython.stack_use() < depth:
        return sleep_at(depth)
    looks[0] = 0
    time.sleep_ms(300)
    return looks[0] > 0


pipeline.judges.append(Counter())
for depth in range(2500, 7001, 250):
    for stick in sticks:
        stick.start()
    print(depth, sleep_at(depth), sticks[0].missed)
    for stick in sticks:
        stick.stop()
