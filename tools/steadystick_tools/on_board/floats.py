"""Plain floating-point versions of the same algorithms: the benchmark's baselines."""

import math

from machine import ADC, Pin


class FloatAverage:
    def __init__(self, size: int) -> None:
        self.ring = [0.0] * size
        self.size = size
        self.index = 0
        self.total = 0.0

    def update(self, sample: float) -> float:
        self.total += sample - self.ring[self.index]
        self.ring[self.index] = sample
        self.index = (self.index + 1) % self.size
        self.value = self.total / self.size
        return self.value


class FloatSpring:
    """The formula that `Spring` follows."""

    def __init__(self, smoothing_s: float, period_s: float) -> None:
        self.smoothing_s = smoothing_s
        self.period_s = period_s
        self.value = 0.0
        self.rate = 0.0

    def update(self, target: float) -> float:
        return self.step(target, 0.0, self.period_s)

    def step(self, target: float, target_rate: float, elapsed_s: float) -> float:
        if self.smoothing_s == 0.0:
            self.rate = (target - self.value) / elapsed_s if elapsed_s else 0.0
            self.value = target
            return target
        omega = 2.0 / self.smoothing_s
        goal = target + target_rate * self.smoothing_s
        error = self.value - goal
        swing = (self.rate + omega * error) * elapsed_s
        decay = math.exp(-omega * elapsed_s)
        self.value = goal + (error + swing) * decay
        self.rate = (self.rate - omega * swing) * decay
        return self.value


class CubicSpring(FloatSpring):
    """A leaner one, with no target rate and a cubic for the exponential."""

    def update(self, target: float) -> float:
        omega = 2.0 / self.smoothing_s
        stride = omega * self.period_s
        decay = 1.0 / (1.0 + stride + 0.48 * stride * stride + 0.235 * stride * stride * stride)
        error = self.value - target
        swing = (self.rate + omega * error) * self.period_s
        self.value = target + (error + swing) * decay
        self.rate = (self.rate - omega * swing) * decay
        return self.value


class FloatStick:
    """For each axis one read, an average of 8 and a spring; then a radial deadzone."""

    def __init__(self, center_x: int, center_y: int) -> None:
        self.adc_x, self.adc_y = ADC(Pin(26)), ADC(Pin(27))
        self.center_x, self.center_y = center_x, center_y
        self.average_x, self.average_y = FloatAverage(8), FloatAverage(8)
        self.spring_x, self.spring_y = CubicSpring(0.02, 0.001), CubicSpring(0.02, 0.001)
        self.deadzone = 0.05

    def update(self) -> None:
        x = self.spring_x.update(self.average_x.update(self.adc_x.read_u16()))
        y = self.spring_y.update(self.average_y.update(self.adc_y.read_u16()))
        x = (x - self.center_x) / 32768
        y = (y - self.center_y) / 32768
        radius = math.sqrt(x * x + y * y)
        gain = 0.0
        if radius > self.deadzone:
            gain = min((radius - self.deadzone) / (1.0 - self.deadzone), 1.0) / radius
        self.x = x * gain
        self.y = y * gain
