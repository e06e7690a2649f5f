"""The formula at the top of tracker.py, with the same numbers, in floats."""

from ..support.viper import ptr32
from .floats import finite
from .tracker import ESTIMATE, FRACTION_BITS, RATE, SLOW_HZ, STIFFNESS, TREND, USUAL_ERROR


class FloatAdaptiveSpring:
    """It goes on from a tracker's words. Its position is an offset from the last reading."""

    def __init__(self, tracker: ptr32, noise: float, rate_hz: int, steadiness: int) -> None:
        self.noise, self.rate_hz, self._steadiness = noise, rate_hz, steadiness / 100
        count = 1 << FRACTION_BITS
        self.reset(tracker[ESTIMATE] / count)
        self._rate, self._trend = tracker[RATE] / count, tracker[TREND] / count
        self._usual_error = tracker[USUAL_ERROR] / count
        self._stiffness = tracker[STIFFNESS] / 2**30

    def reset(self, value: float) -> None:
        self.value = self._last = value
        self._offset = self._rate = self._trend = self._usual_error = 0.0
        self._stiffness = self._slackest()
        self._was_outlier = False

    def _slackest(self) -> float:
        slackest = 4 / (self.rate_hz + 300) / self._steadiness
        return min(slackest, 1 / 64)

    def update(self, sample: float) -> float:
        sample = finite(sample)
        # A float's last digit is a noise too.
        sigma = max(self.noise * self._steadiness, 1e-7 * abs(sample), 1e-30)
        moved, self._last = sample - self._last, sample
        self._offset += self._rate - moved
        is_outlier = abs(self._offset) > 3 * sigma + 4 * self._usual_error
        if not is_outlier:
            output = self._correct(-self._offset, sigma)
        elif self._was_outlier:
            output, is_outlier = self._start_afresh(moved, sigma), False
        elif self._offset * self._rate > 0:  # coast, though not past a signal that has stopped
            start = self._offset - self._rate
            output = start if start * self._rate > 0 else 0.0
        else:
            output = self._offset
        self._was_outlier = is_outlier
        self.value = sample + output
        return self.value

    def _correct(self, error: float, sigma: float) -> float:
        self._usual_error += (abs(error) - self._usual_error) / 8
        self._trend += (error - self._trend) / 16
        drive = max(abs(self._trend) / sigma - 17 / 32, 0) + abs(self._rate) / (8 * sigma)
        k = self._stiffness + min(drive, 8) / 8 - 3 * self._stiffness**2 / 8
        k = self._stiffness = min(max(k, self._slackest()), 5 / 8)
        self._offset += (2 * k - k * k) * error
        self._rate += k * k * error
        if k <= 1 / 64:
            self._rate -= self._rate / 16
            return self._offset
        output = self._offset + self._trend / 4
        is_ahead = self._rate > sigma if output > 0 else -self._rate > sigma
        return 0.0 if is_ahead and self.rate_hz <= SLOW_HZ else output

    def _start_afresh(self, moved: float, sigma: float) -> float:
        is_noise = abs(moved) < 4 * sigma
        self._offset, self._rate = (-moved / 2, 0.0) if is_noise else (0.0, moved)
        self._usual_error += (abs(moved) - self._usual_error) / 8
        self._trend, self._stiffness = 0.0, 1 / 8
        return self._offset
