"""Spring against its formula in double precision, on checked integers."""

import math
from fractions import Fraction
from importlib import import_module

import pytest
from hypothesis import given
from hypothesis import strategies as st

import steadystick
from checked import library as lib

targets = st.integers(-65535, 65535) | st.sampled_from([-65535, 65535])
smoothings = st.integers(0, 2000) | st.sampled_from([0, 0.001, 0.25, 1, 2000])
time_steps = st.integers(0, 5000) | st.integers(0, 40_000_000)


class Formula:
    def __init__(self, smoothing_ms, value):
        self.smoothing_s, self.value, self.rate = smoothing_ms / 1000, value, 0.0

    def step(self, target, target_rate, elapsed):
        if self.smoothing_s == 0:
            self.value, self.rate = target, (target - self.value) / elapsed if elapsed else 0
            return target
        omega = 2 / self.smoothing_s
        goal = target + target_rate * self.smoothing_s
        error = self.value - goal
        swing = (self.rate + omega * error) * elapsed
        decay = math.exp(-omega * elapsed)
        self.value, self.rate = goal + (error + swing) * decay, (self.rate - omega * swing) * decay
        return self.value


@given(smoothings, st.integers(1, 10000), targets, st.lists(targets, min_size=1, max_size=4))
def test_update_stays_within_8_counts(smoothing_ms, rate_hz, start, goals):
    spring, formula = lib.Spring(smoothing_ms, rate_hz, start), Formula(smoothing_ms, start)
    for goal in goals:
        for _ in range(30):
            assert abs(spring.update(goal) - formula.step(goal, 0, 1 / rate_hz)) <= 8


@pytest.mark.parametrize(
    ("smoothing_ms", "rate_hz"), [(2000, 10000), (2000, 1000), (333, 7001), (3, 60)]
)
def test_a_whole_move_is_close_never_overshoots_and_ends(smoothing_ms, rate_hz):
    spring, formula = steadystick.Spring(smoothing_ms, rate_hz, 65535), Formula(smoothing_ms, 65535)
    outputs = [spring.update(-65535) for _ in range(12 * smoothing_ms * rate_hz // 1000 + 2)]
    assert max(abs(output - formula.step(-65535, 0, 1 / rate_hz)) for output in outputs) <= 8
    assert outputs == sorted(outputs, reverse=True)
    assert outputs[8 * smoothing_ms * rate_hz // 1000 + 1] == -65535
    assert (spring.value, spring.rate) == (-65535, 0)


@given(
    smoothings,
    targets,
    st.lists(st.tuples(targets, st.integers(-(10**6), 10**6), time_steps), max_size=20),
)
def test_step_stays_within_64_counts(smoothing_ms, start, steps):
    spring, formula = lib.Spring(smoothing_ms, initial=start), Formula(smoothing_ms, start)
    for target, target_rate, dt_us in steps:
        assert (
            abs(
                spring.step(target, target_rate, dt_us)
                - formula.step(target, target_rate, dt_us / 1e6)
            )
            <= 64
        )
        if smoothing_ms >= 1:
            assert abs(spring.rate - formula.rate) <= 64 * 2000 / smoothing_ms + 1


def test_tiny_steps_add_up():
    spring = steadystick.Spring(2000, initial=0)
    for _ in range(20000):
        spring.step(65535, 0, 5)
    assert abs(spring.value - Formula(2000, 0).step(65535, 0, 0.1)) <= 64


@given(
    st.lists(
        st.tuples(smoothings, targets, st.integers(-(1 << 40), 1 << 40), st.integers(0, 1 << 40)),
        max_size=12,
    )
)
def test_nothing_overflows_whatever_it_is_given(steps):
    spring = lib.Spring(1, 10000)
    for spring.smoothing_ms, target, target_rate, dt_us in steps:
        spring.update(-target)
        spring.step(target, target_rate, dt_us % 50 if dt_us % 2 else dt_us)
        assert abs(spring.rate) < 1 << 30
    assert spring.step(1234, 0, 60_000_000) == 1234


def test_it_lags_a_ramp_by_its_smoothing_time_unless_told_the_rate():
    plain, told = lib.Spring(50, initial=0), lib.Spring(50, initial=0)
    for ramp in range(0, 20000, 20):
        plain.update(ramp)
        told.step(ramp, 20000, 1000)
    # A target that is held for each period is, on average, half a period ahead.
    assert plain.value == pytest.approx(ramp - 20 * 49.5, abs=1)
    assert told.value == pytest.approx(ramp + 20 * 0.5, abs=1)
    assert told.rate == pytest.approx(20000, rel=0.001)


def test_no_time_changes_nothing_and_a_pause_lands():
    spring = lib.Spring(100, initial=0)
    spring.step(60000, 0, 30000)
    before = spring.value, spring.rate
    assert (spring.step(-60000, 999, 0), spring.rate) == before
    assert (spring.step(777, 0, 3_000_000), spring.rate) == (777, 0)


def test_zero_smoothing_jumps_and_reports_the_rate_of_the_jump():
    spring = lib.Spring(0, 300, initial=0)
    assert (spring.update(100), spring.rate) == (100, 30000)
    assert (spring.step(-100, 5, 4000), spring.rate) == (-100, -50000)
    assert (spring.step(9, 5, 0), spring.rate) == (9, 0)


@pytest.mark.parametrize(("before", "after"), [(100, 10), (100, 500), (0, 2), (50, 0)])
def test_changing_the_smoothing_keeps_value_and_rate(before, after):
    spring, formula = lib.Spring(before, initial=0), Formula(before, 0)
    for target in range(0, 8000, 200):
        spring.update(target)
        formula.step(target, 0, 0.001)
    spring.smoothing_ms, formula.smoothing_s = after, after / 1000
    assert spring.smoothing_ms == after
    assert spring.rate == pytest.approx(formula.rate, rel=0.001)
    for _ in range(100):
        assert abs(spring.update(0) - formula.step(0, 0, 0.001)) <= 8


def test_step_leaves_update_as_it_was():
    spring, formula = lib.Spring(30, initial=0), Formula(30, 0)
    for _ in range(20):
        spring.step(5000, 40000, 7000)
        formula.step(5000, 40000, 0.007)
        assert abs(spring.update(-900) - formula.step(-900, 0, 0.001)) <= 8


def test_step_refuses_floats_and_negative_time():
    spring = lib.Spring(10)
    for arguments in ((1.0, 0, 1), (1, 0.0, 1), (1, 0, 1.0)):
        with pytest.raises(TypeError):
            spring.step(*arguments)
    with pytest.raises(ValueError, match=r"dt_us .* got -1"):
        spring.step(1, 0, -1)


LARGEST = (1 << 30) - 1
wide = import_module(f"{lib.__name__}.filters._wide")


@given(
    st.integers(0, LARGEST), st.integers(0, LARGEST), st.integers(1, LARGEST) | st.integers(1, 9)
)
def test_wide_products_are_exact(first, second, divisor):
    exact = min(math.floor(Fraction(first * second, divisor) + Fraction(1, 2)), LARGEST)
    assert wide.scale(first, second, divisor) == exact == -wide.scale(-first, second, divisor)
    assert abs(wide.multiply(first, second) - Fraction(first * second, 1 << 30)) < 0.501


@given(
    st.sampled_from([0.05, 1, 20, 333.3, 2000]),
    targets,
    targets,
    st.integers(-(10**6), 10**6),
    st.floats(0, 0.125),
)
def test_a_short_step_is_within_a_count_or_two(smoothing_ms, start, target, target_rate, share):
    spring, formula = lib.Spring(smoothing_ms, initial=start), Formula(smoothing_ms, start)
    dt_us = int(1000 * smoothing_ms * share)
    for _ in range(12):
        expected = formula.step(target, target_rate, dt_us / 1e6)
        assert spring.step(target, target_rate=target_rate, dt_us=dt_us) == pytest.approx(
            expected, abs=2 + abs(target_rate) * smoothing_ms / 5e7
        )


def test_the_first_step_starts_from_its_target():
    assert lib.Spring(20).step(40000, 0, 100) == 40000
