"""Filters on floats and large integers. test_spring.py has the spring's own formula."""

import numpy as np
import pytest

import steadystick
from checked import library as lib
from rig import glide

WINDOWS = {
    "SlidingAverage(8)": lambda latest: np.mean(latest[-8:]),
    "WeightedAverage([5, 0, 2, 1])": lambda latest: np.average(latest[-4:], weights=[1, 2, 0, 5]),
    "Median(5)": lambda latest: np.median(latest[-5:]),
}
ALL = [*WINDOWS, "Spring(20)", "AdaptiveSpring(50)", "Chain(Median(), Spring(5, max_rate=1e9))"]


def make(text, library=steadystick):
    return eval(text, {name: getattr(library, name) for name in library.__all__})


@pytest.mark.parametrize("text", ALL)
@pytest.mark.parametrize("library", [steadystick, lib])
@pytest.mark.parametrize("sample", [101325, 21.5, -65536, (1 << 32) + 5, 1 << 70, np.float32(0.25)])
def test_any_number_comes_back_as_a_float(text, library, sample):
    smoother = make(text, library)
    assert smoother.update(sample) == smoother.value == sample
    assert type(smoother.value) is float
    smoother.reset(3)
    assert repr(smoother.update(3)) == "3.0"


@pytest.mark.parametrize("text", ALL)
@pytest.mark.parametrize("sign", [1, -1])
def test_integers_end_at_65535(text, sign):
    update = make(text, lib).update
    assert [type(update(sign * size)) for size in (0, 65535, 65536)] == [int, int, float]


@pytest.mark.parametrize("text", WINDOWS)
def test_a_window_keeps_its_integers_and_follows_its_formula(text):
    random = np.random.default_rng(1)
    samples = [*random.integers(-900, 900, 11).tolist(), *random.normal(0, 500, 40), 1e18, 7]
    samples += random.normal(20, 0.01, 30).tolist()
    update = make(text).update  # taken before the first float
    outputs = list(map(update, samples))
    assert all(type(each) is int for each in outputs[:11])
    for count in range(12, len(samples) + 1):
        assert outputs[count - 1] == pytest.approx(WINDOWS[text](samples[:count]))


def signal():
    path = np.r_[[0] * 300, glide(0, 20000, 200), [20000] * 200, [5000] * 200, glide(5000, 0, 90)]
    path[150] = 9000
    return np.rint(path + np.random.default_rng(2).normal(0, 50, len(path))).astype(int).tolist()


@pytest.mark.parametrize("text", ["Spring(20)", "AdaptiveSpring(50)", "AdaptiveSpring(50, 100)"])
@pytest.mark.parametrize("first_float", [0, 400])
def test_a_spring_goes_on_in_floats_as_it_would_have_in_integers(text, first_float):
    samples = signal()
    mixed = samples[:first_float] + list(map(float, samples[first_float:]))
    expected = list(map(make(text).update, samples))
    assert list(map(make(text).update, mixed)) == pytest.approx(expected, abs=3)


@pytest.mark.parametrize(("scale", "offset"), [(1e-5, 1.65), (0.1, 101325)])
def test_the_adaptive_spring_is_the_same_in_any_units(scale, offset):
    samples = np.array(signal(), float)
    counts = list(map(steadystick.AdaptiveSpring(50).update, samples))
    units = list(map(steadystick.AdaptiveSpring(50 * scale).update, samples * scale + offset))
    assert (np.array(units) - offset) / scale == pytest.approx(counts, abs=0.01)
