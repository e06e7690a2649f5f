"""What goes wrong with real sticks: a test for each kind of fault.

Allocation in an interrupt is in boards/on_board/vectors.py.
"""

import itertools
import math
import os
import time
from types import SimpleNamespace

import numpy as np
import pytest

from rig import FULL, TICKS, Source, run, settled
from steadystick import (
    AdaptiveSpring,
    Calibration,
    SlidingAverage,
    Spring,
    Stick,
    calibrate,
)
from steadystick.calibration import storage

EVEN = (0, 32768, 65535)
CENTERED = Calibration(EVEN, EVEN)


def stick_at(center=32768, noise=0, **options):
    x, y = Source(center, noise), Source(32768, noise, seed=1)
    return Stick(x, y, **options), x, y


@pytest.mark.parametrize("oversample", [1, 4])
@pytest.mark.parametrize(("center", "noise"), [(32768, 0), (24000, 200), (42000, 60)])
@pytest.mark.parametrize(
    ("pattern", "end"), [([208, 224, 194, 468], -FULL), ([65535, 65280, 65440, 65200], FULL)]
)
def test_the_ends_are_exactly_full_though_no_rail_is_reached(
    pattern, end, center, noise, oversample
):
    stick, x, _ = stick_at(center, noise, oversample=oversample)
    x.play(pattern).noise = 0
    assert settled(stick) == {(end, 0)}


JITTERS = [[-240, 240], [-240, 0, 240], np.random.default_rng(0).integers(-240, 241, 9973)]


@pytest.mark.parametrize("jitter", JITTERS)
@pytest.mark.parametrize("oversample", [1, 4])
def test_jitter_at_rest_is_always_zero(jitter, oversample):
    x, y = (Source().play([32768 + each for each in jitter]) for _ in "xy")
    assert set(run(Stick(x, y, oversample=oversample), 3000)) == {(0, 0)}


@pytest.mark.parametrize("jitter", JITTERS)
@pytest.mark.parametrize("oversample", [1, 4])
def test_a_held_stick_is_still_yet_follows_a_slow_move(jitter, oversample):
    class Jittery(Source):
        offsets = itertools.cycle(jitter)

        def read_u16(self):
            return round(self.level + next(self.offsets))

    x = Jittery()
    stick = Stick(x, Source(), oversample=oversample, deadzone=0, margin=0)
    x.level = 48000
    assert len(settled(stick, 5000)) == 1
    for x.level in np.linspace(48000, 50000, 10000):
        assert abs(run(stick, 1)[0][0] - (x.level - 32768)) < 400


@pytest.mark.parametrize(("level", "seed"), [(48000, 2), (9000, 3)])
def test_a_stick_held_in_gaussian_noise_is_still(level, seed):
    x, y = Source(noise=200, seed=seed), Source(noise=200)
    stick = Stick(x, y)
    x.level, y.level = level, 40000
    assert len(settled(stick, 20000)) == 1


@pytest.mark.parametrize("smoother", [SlidingAverage(64), Spring(200), AdaptiveSpring(240)])
def test_rounding_swallows_no_small_move(smoother):
    for target in (48000, 48001, 48000):
        assert [smoother.update(target) for _ in range(2000)][-1] == target


@pytest.mark.parametrize("options", [{}, {"deadzone": 0}, {"smoothing": lambda: Spring(40)}])
def test_motion_ends_on_release(options):
    stick, x, _ = stick_at(**options)
    x.level = 65535
    run(stick)
    x.level = 32768
    assert settled(stick) == {(0, 0)}


def test_a_springs_tail_ends():
    spring = Spring(100, initial=65535)
    for _ in range(1200):
        spring.update(0)
    assert (spring.value, spring.rate) == (0, 0)


def test_the_running_sum_does_not_overflow():
    average = SlidingAverage(4096)
    assert {average.update(65535) for _ in range(9000)} == {65535}


def test_the_clock_wrapping_disturbs_nothing(pico):
    stick = Stick(26, 27, check_wires=False)
    x = pico.adc[26] = Source(50000)
    pico.clock.now_us = TICKS - 300_500
    stick.start()
    pico.advance_ms(300)
    before, reads = stick.position, x.reads
    pico.advance_ms(1)
    assert time.ticks_us() == 500
    assert (stick.position, stick.late, stick.missed) == (before, 0, 0)
    assert x.reads == reads + 4


def test_rest_need_not_be_the_midpoint():
    travel = Calibration((6928, 35088, 59552), EVEN)
    stick, x, _ = stick_at(35088, calibration=travel, deadzone=0, margin=0)
    expected = {
        6928: -FULL,
        35088: 0,
        59552: FULL,
        21008: -16384,
        47320: 16384,
        0: -FULL,
        65535: FULL,
    }
    for x.level, position in expected.items():
        assert settled(stick) == {(position, 0)}


SWEEPS = {
    "a wide sweep": range(3000, 62000, 60),
    "a slow drift": range(34000, 44000, 2),
    "a shake": [round(36000 + 4000 * math.sin(n / 20)) for n in range(4000)],
}


@pytest.mark.parametrize("start", [[56000], [40000], *SWEEPS.values()])
@pytest.mark.parametrize("noise", [None, 30])
def test_a_saved_centre_stays_though_the_stick_is_held_at_power_on(pico, start, noise):
    storage.save("26,27", Calibration(EVEN, EVEN, noise))
    pico.adc[26] = Source().play(start)
    stick = Stick(26, 27)
    pico.adc[26] = 32768
    assert stick.calibration.x == EVEN
    assert settled(stick) == {(0, 0)}


@pytest.mark.parametrize("start", [[56000], [300], *SWEEPS.values()])
def test_with_none_saved_a_held_or_moving_stick_is_not_the_centre(start, capsys):
    x = Source().play(start)
    stick = Stick(x, Source())
    x.hold(32768)
    assert settled(stick) == {(0, 0)}
    assert stick.warnings[0] in capsys.readouterr().out


@pytest.mark.parametrize("side", [1, -1])
def test_a_stick_that_returns_a_little_off_is_at_rest(side):
    stick, x, _ = stick_at(calibration=CENTERED, deadzone=8)
    for x.level, position in ((32768 + side * 1966, 0), (0, -FULL), (65535, FULL)):
        assert settled(stick) == {(position, 0)}


@pytest.mark.parametrize(("x_end", "y_end"), list(itertools.product((0, 65535), repeat=2)))
def test_diagonals_fit_the_shape_and_never_flip_sign(x_end, y_end):
    signs = np.sign([x_end - 1, y_end - 1])
    for shape, size in (("circle", FULL / math.sqrt(2)), ("square", FULL)):
        stick, x, y = stick_at(shape=shape)
        x.level, y.level = x_end, y_end
        (position,) = settled(stick)
        assert position == pytest.approx(signs * size, abs=1 if shape == "circle" else 0)
        assert shape == "square" or math.hypot(*position) <= FULL


@pytest.mark.parametrize("options", [{}, {"shape": "square", "margin": 0, "invert_x": True}])
def test_no_reading_gives_minus_32768(options):
    stick, x, y = stick_at(oversample=1, **options)
    x.play([0, 0, 0, 65535, 65535, 65535, 0, 30000, 0])
    y.play([0] * 7 + [32768] * 6)
    assert np.abs(run(stick, 2000)).max() == FULL


@pytest.mark.parametrize("wide_code", [511, 1535, 2559, 3583])
def test_a_slow_ramp_through_a_wide_code_neither_jumps_nor_backs_up(wide_code):
    class WideCoded(Source):
        def read_u16(self):
            code = super().read_u16() >> 4
            code = code if code < wide_code else max(code - 9, wide_code)
            return code << 4 | code >> 8

    x = WideCoded(16 * wide_code - 1000, noise=48)
    stick = Stick(x, Source(), calibration=CENTERED, deadzone=0, margin=0)
    steps = np.diff([run(stick, 1)[0][0] for x.level in x.level + np.arange(0, 2000, 0.25)])
    assert steps.sum() == pytest.approx(2000 - 9 * 16, abs=60)
    assert np.abs(steps).max() <= 48


@pytest.mark.parametrize("pins", [(0, 1), (26, 4), (26, 30), (40, 41), ("GP26", 27)])
def test_a_pin_without_an_adc_names_the_ones_that_have_one(pico, pins):
    with pytest.raises(ValueError, match="26, 27 or 28"):
        Stick(*pins)


def test_gp29_is_taken_unless_a_radio_has_it(pico, monkeypatch):
    stick = Stick(28, 29)
    pico.adc[29] = 65535
    assert stick.position == (0, FULL)
    monkeypatch.setattr(pico.machine.Pin, "board", SimpleNamespace(WL_GPIO0=0), raising=False)
    for pin in (29, pico.machine.Pin(29)):
        with pytest.raises(ValueError, match=r"GP29 .* radio"):
            Stick(28, pin)


def test_a_stick_with_one_axis_at_an_end_says_what_a_throttle_needs(pico):
    pico.stick(26, 27).move(0, -1)
    stick = Stick(26, 27, range=(1000, 2000))
    (warning,) = stick.warnings
    assert warning.startswith("y ") and "Axis(centered=False)" in warning


@pytest.mark.parametrize(("settle_reads", "stays_put"), [(0, False), (1, True)])
def test_settle_reads_keeps_one_axis_out_of_the_other(settle_reads, stays_put):
    class Leaky(Source):
        previous = None

        def read_u16(self):
            other, Leaky.previous = Leaky.previous or self, self
            return round(0.95 * self.level + 0.05 * other.level)

    x = Leaky()
    stick = Stick(x, Leaky(), settle_reads=settle_reads)
    ys = {run(stick, 1)[0][1] for x.level in [*range(32768, 65535, 50), *range(65535, 0, -50)]}
    assert (ys == {0}) == stays_put


@pytest.mark.parametrize("oversample", [1, 4])
@pytest.mark.parametrize(
    ("pattern", "fault"),
    [([65535], "ground wire is loose"), ([200], "3V3 wire is loose"), ([12707, 9938], "floating")],
)
def test_a_miswired_stick_names_the_fault_and_saves_nothing(pico, pattern, fault, oversample):
    pico.adc[26] = Source().play(pattern)
    with pytest.raises(ValueError, match=rf"x \(GP26\).*{fault}"):
        calibrate(26, 27, oversample=oversample)
    assert os.listdir() == []
