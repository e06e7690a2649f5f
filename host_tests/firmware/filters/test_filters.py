"""The contract that all filters share, and the ring filters against exact formulas."""

import statistics
from fractions import Fraction
from math import floor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import steadystick
from checked import library as lib

samples = st.integers(-65535, 65535) | st.sampled_from([-65535, 65535])
traces = st.lists(samples, min_size=1, max_size=60)

# Each filter, and the samples within which docs/filters.md says that it lands.
FILTERS = {
    "sliding": (lambda on, **start: on.SlidingAverage(7, **start), 7),
    "weighted": (lambda on, **start: on.WeightedAverage([5, 0, 2, 1], **start), 4),
    "median": (lambda on, **start: on.Median(5, **start), 3),
    "spring": (lambda on, **start: on.Spring(20, **start), 160),
    "rigid spring": (lambda on, **start: on.Spring(0, **start), 1),
    "adaptive": (lambda on, **start: on.AdaptiveSpring(200, **start), 2000),
    "chain": (lambda on, **start: on.Chain(on.Median(3), on.Spring(5), **start), 42),
}
each_filter = pytest.mark.parametrize(("make", "landing"), FILTERS.values(), ids=FILTERS)
both_libraries = pytest.mark.parametrize("on", [steadystick, lib], ids=["plain", "checked"])


def nearest(fraction):
    return floor(fraction + Fraction(1, 2))


def windows(trace, size):
    """Each sample's window, newest first, as if the first sample had always been the input."""
    padded = [trace[0]] * size + trace
    return [padded[end : end - size : -1] for end in range(size, len(padded))]


@given(traces, st.integers(1, 20) | st.sampled_from([255, 4096]))
def test_sliding_average_is_the_rounded_mean(trace, size):
    expected = [nearest(Fraction(sum(window), size)) for window in windows(trace, size)]
    assert list(map(lib.SlidingAverage(size).update, trace)) == expected


@given(
    traces, st.lists(st.integers(0, 4000), min_size=1, max_size=8).filter(any) | st.just([32767])
)
def test_weighted_average_is_the_rounded_weighted_mean(trace, weights):
    expected = [
        nearest(Fraction(int(np.dot(window, weights)), sum(weights)))
        for window in windows(trace, len(weights))
    ]
    assert list(map(lib.WeightedAverage(weights).update, trace)) == expected


@given(traces | st.lists(st.integers(0, 3), min_size=1), st.sampled_from([1, 3, 5, 9, 255]))
def test_median_is_the_middle_sample(trace, size):
    expected = [statistics.median(window) for window in windows(trace, size)]
    assert list(map(lib.Median(size).update, trace)) == expected


@given(traces)
def test_a_chain_feeds_each_filter_to_the_next(trace):
    medians = [statistics.median(window) for window in windows(trace, 3)]
    expected = [nearest(Fraction(sum(window), 4)) for window in windows(medians, 4)]
    chain = lib.Chain(lib.Chain(lib.Median(3)), lib.SlidingAverage(4))
    assert list(map(chain.update, trace)) == expected


@each_filter
@pytest.mark.parametrize(
    "targets", [(48000, 48001, 48000), (-65535, 65535, -65535), (0, -300, 700)]
)
def test_it_lands_exactly_and_stays(make, landing, targets):
    smoother = make(lib)
    for target in targets:
        outputs = [smoother.update(target) for _ in range(landing + 50)]
        assert set(outputs[landing - 1 :]) == {target} == {smoother.value}


@each_filter
@both_libraries
def test_it_starts_from_the_first_sample_or_from_initial(make, landing, on):
    assert make(on).update(-41234) == -41234
    assert make(on, initial=1234).value == 1234


@each_filter
def test_reset_forgets_the_past(make, landing):
    used, fresh = make(lib), make(lib, initial=500)
    for sample in (60000, -60000, 3, 40000):
        used.update(sample)
    used.reset(500)
    assert used.value == 500
    trace = [510, 9000, 9100, 9300, 200, 180]
    assert list(map(used.update, trace)) == list(map(fresh.update, trace))


@each_filter
@pytest.mark.parametrize(
    ("sample", "error"),
    [(float("nan"), ValueError), (float("-inf"), ValueError), ("1", TypeError), (None, TypeError)],
)
@pytest.mark.parametrize("initial", [None, 7, 7.0])
def test_what_is_no_number_is_refused_and_changes_nothing(make, landing, sample, error, initial):
    smoother = make(steadystick, initial=initial)
    for call in (smoother.update, smoother.reset):
        with pytest.raises(error, match="a sample must be"):
            call(sample)
    assert repr(smoother.update(7)) == repr(initial or 7)


@each_filter
@pytest.mark.parametrize("kind", [np.uint16, np.int32, np.int64])
def test_numpy_integers_give_the_same_outputs(make, landing, kind):
    trace = [60000, 100, 65535, 65535, 0, 0]
    expected = list(map(make(steadystick).update, trace))
    assert list(map(make(steadystick).update, np.array(trace, kind))) == expected


def test_a_subclass_can_override_update():
    class Doubled(steadystick.SlidingAverage):
        def update(self, sample):
            return 2 * super().update(sample)

    assert Doubled(4).update(10) == 20


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: lib.SlidingAverage(0), r"size .* 1\.\.4096, got 0"),
        (lambda: lib.SlidingAverage(4097), r"size .* 1\.\.4096, got 4097"),
        (lambda: lib.SlidingAverage(2.5), "size .* got 2.5"),
        (lambda: lib.WeightedAverage([]), "length of weights .* got 0"),
        (lambda: lib.WeightedAverage([1, -1]), "weights .* got -1"),
        (lambda: lib.WeightedAverage([0, 0]), "sum of weights .* got 0"),
        (lambda: lib.WeightedAverage([32767, 1]), r"sum of weights .* 1\.\.32767, got 32768"),
        (lambda: lib.Median(4), "size must be an odd .* got 4"),
        (lambda: lib.Spring(3_600_001), r"smoothing_ms .* 0\.\.3600000, got 3600001"),
        (lambda: lib.Spring(5, max_rate=0), "max_rate must be more than 0"),
        (lambda: lib.Spring(5, wrap=-1), "wrap must be more than 0"),
        (lambda: lib.Spring(float("nan")), "smoothing_ms .* got nan"),
        (lambda: lib.Spring(5, 0), r"rate_hz .* 1\.\.10000, got 0"),
        (lambda: lib.AdaptiveSpring(-1), r"noise .* 0\.\.8000, got -1"),
        (lambda: lib.AdaptiveSpring(9, steadiness=0), r"steadiness .* 25\.\.400, got 0"),
        (lambda: lib.Chain(), "filters .* got none"),
        (lambda: lib.Chain(lib.Median), "filters such as Median"),
        (lambda: lib.Chain(*[lib.Median()] * 2), "twice"),
    ],
)
def test_a_bad_setting_gives_its_name_range_and_value(make, message):
    with pytest.raises(ValueError, match=message):
        make()
