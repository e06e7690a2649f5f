"""Prints how far each filter is from its formula, in a board's own floats."""

import math

from steadystick import AdaptiveSpring, Median, SlidingAverage, Spring, WeightedAverage

PRESSURE = 101325


def wobble(count):
    """Eighths, which seven digits hold exactly, so that integers can give the true answer."""
    return count * 7919 % 161


average = SlidingAverage(50)
for count in range(3000):
    average.update(1e9 if count == 2920 else PRESSURE + wobble(count) / 8)
print("sliding", average.value - PRESSURE - sum(map(wobble, range(2950, 3000))) / 400)

weighted, median = WeightedAverage([3, 1]), Median(3)
for sample in (7, PRESSURE, PRESSURE + 1.0, PRESSURE + 0.5):
    weighted.update(sample)
    median.update(sample)
print("weighted", weighted.value - PRESSURE - 0.625)
print("median", median.value - PRESSURE - 0.5)

spring = Spring(600_000, 10, PRESSURE)  # each of its first moves is far below the last digit
for _ in range(1000):
    spring.update(PRESSURE + 10)
print("spring", spring.value - PRESSURE - 10 * (1 - (1 + 1 / 3) * math.exp(-1 / 3)))

adaptive = AdaptiveSpring(2, initial=PRESSURE)
for _ in range(1000):
    adaptive.update(PRESSURE + 0.5)
print("adaptive", adaptive.value - PRESSURE - 0.5)
