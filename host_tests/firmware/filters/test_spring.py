"""Spring against its formula in double precision, on checked integers."""

import math
from fractions import Fraction
from importlib import import_module

import numpy as np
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


def test_step_refuses_negative_time():
    spring = lib.Spring(10)
    with pytest.raises(ValueError, match=r"dt_us .* got -1"):
        spring.step(1, 0, -1)


LARGEST = (1 << 30) - 1
wide = import_module(f"{lib.__name__}.filters.wide")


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


@pytest.mark.parametrize("kind", [int, float])
@pytest.mark.parametrize("smoothing_ms", [2001, 90_000, 600_000, 3_600_000])
def test_smoothing_goes_up_to_an_hour(kind, smoothing_ms):
    spring, formula = lib.Spring(smoothing_ms, 1, kind(0)), Formula(smoothing_ms, 0)
    for share in (0.001, 0.03, 0.7, 0.2, 30):
        dt_us = round(1000 * smoothing_ms * share)
        expected = formula.step(60000, 3, dt_us / 1e6)
        assert spring.step(kind(60000), 3, dt_us) == pytest.approx(expected, abs=8)
        for _ in range(200):
            assert spring.update(kind(-500)) == pytest.approx(formula.step(-500, 0, 1), abs=8)
        assert spring.rate == pytest.approx(formula.rate, abs=1 + 8000 / smoothing_ms)
    assert type(spring.value) is kind


def test_an_hours_smoothing_at_1_khz_keeps_time():
    spring = steadystick.Spring(3_600_000, initial=-65535)
    for _ in range(200_000):
        spring.update(65535)
    assert spring.value == pytest.approx(Formula(3_600_000, -65535).step(65535, 0, 200), abs=8)


@pytest.mark.parametrize("kind", [int, float])
@pytest.mark.parametrize("smoothing_ms", [0, 5, 200])
@pytest.mark.parametrize(("max_rate", "distance"), [(90, 180), (0.5, 1), (30000, -60000)])
@pytest.mark.parametrize("dt_us", [None, 1, 20000])
def test_max_rate_is_kept_and_reached_with_no_overshoot(
    kind, smoothing_ms, max_rate, distance, dt_us
):
    spring = lib.Spring(smoothing_ms, 250, kind(0), max_rate=max_rate)
    elapsed = dt_us / 1e6 if dt_us else 1 / 250
    shares = []
    for count in range(1, min(round(4 / elapsed), 1000) + 1):
        value = spring.step(distance, 0, dt_us) if dt_us else spring.update(distance)
        shares.append(value / distance)
        assert abs(value) <= max_rate * count * elapsed + 0.51
        assert abs(spring.rate) <= 1.01 * max_rate + 2 or elapsed < 1e-3
        if count * elapsed < 1.5:
            assert abs(value) >= max_rate * (count * elapsed - 0.25) - 1
    assert shares == sorted(shares) and shares[-1] <= 1
    assert shares[-1] == pytest.approx(1, abs=1e-4) or dt_us == 1


@pytest.mark.parametrize(("kind", "wrap"), [(int, 360), (float, 360), (int, 65536), (int, 100.5)])
@pytest.mark.parametrize("smoothing_ms", [0, 40])
def test_wrap_takes_the_short_way_round(kind, wrap, smoothing_ms):
    spring, formula = (
        lib.Spring(smoothing_ms, initial=kind(-10), wrap=wrap),
        Formula(smoothing_ms, -10),
    )
    assert spring.value == wrap - 10
    for goal in (15, -20, 3):
        for _ in range(150):
            value = spring.update(kind(goal + (wrap if isinstance(wrap, int) and goal < 0 else 0)))
            error = (value - formula.step(goal, 0, 0.001) + wrap / 2) % wrap - wrap / 2
            assert abs(error) < 0.6 and 0 <= value < wrap
    assert isinstance(value, int) == (kind is int and isinstance(wrap, int))


@pytest.mark.parametrize("kind", [int, float])
def test_with_no_time_a_step_reads_the_clock(pico, kind):
    spring, formula = lib.Spring(900_000, initial=kind(0)), Formula(900_000, 0)
    pico.advance_ms(50_000)
    assert spring.step(50000) == 0
    for elapsed_ms in (0.5, 70_000, 1_200_000, 30):  # ticks_us() wraps in the longest
        pico.advance_ms(elapsed_ms)
        assert spring.step(50000) == pytest.approx(formula.step(50000, 0, elapsed_ms / 1000), abs=8)
    pico.advance_ms(100_000)
    spring.reset(0)
    assert spring.step(50000) == 0


@pytest.mark.parametrize("kind", [int, float])
def test_the_rate_is_max_rate_while_that_holds_it_back(kind):
    spring = lib.Spring(20, max_rate=100, initial=kind(0))
    assert (spring.step(180, 0, 100_000), spring.rate) == (10, 100)


@pytest.mark.parametrize("options", [{"initial": 0.5}, {"wrap": 360}])
def test_a_control_refuses_a_spring_that_cannot_follow_its_readings(pico, options):
    with pytest.raises(ValueError, match="integers in 0"):
        lib.Stick(26, 27, smoothing=lambda: lib.Spring(20, **options))


def test_plain_cpython_has_a_clock_too(monkeypatch):
    monkeypatch.setattr("time.monotonic_ns", iter([7 * 10**9, 71 * 10**8]).__next__)
    spring = steadystick.Spring(100, initial=0.0)
    assert [spring.step(1), spring.step(1)] == pytest.approx([0, Formula(100, 0).step(1, 0, 0.1)])


@given(
    smoothings,
    st.lists(st.tuples(st.floats(-1e9, 1e9), st.floats(-1e6, 1e6), time_steps), max_size=20),
)
def test_floats_follow_the_formula(smoothing_ms, steps):
    spring, formula = steadystick.Spring(smoothing_ms, initial=0.5), Formula(smoothing_ms, 0.5)
    for target, target_rate, dt_us in steps:
        expected = formula.step(target, target_rate, dt_us / 1e6)
        assert spring.step(target, target_rate, dt_us) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("smoothing_ms", "rate_hz", "max_rate"), [(20, 50, 10**6), (5, 50, 200_000), (200, 10, 50_000)]
)
def test_integers_and_floats_agree_under_a_max_rate(smoothing_ms, rate_hz, max_rate):
    whole, real = (
        steadystick.Spring(smoothing_ms, rate_hz, n, max_rate=max_rate) for n in (0, 0.0)
    )
    for target in np.repeat(np.random.default_rng(0).integers(-65535, 65535, 100), 7).tolist():
        assert whole.update(target) == pytest.approx(real.update(target), abs=8)
