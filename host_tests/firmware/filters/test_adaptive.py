"""AdaptiveSpring: its arithmetic, its targets, and its manners."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from checked import library as lib
from quality import untuned
from quality.figures import recorded_error, score, step_response
from quality.peers import ONE_EURO, adaptive
from quality.report import recorded_motion
from quality.tuning import search
from rig import shared_trace
from steadystick import AdaptiveSpring
from steadystick_tools.analysis.signals import noisy, simulated_motion, smoothed
from steadystick_tools.recordings import Format, read_recording

samples = st.integers(-65535, 65535) | st.sampled_from([-65535, 65535])
noises = st.sampled_from([0, 0.3, 24, 200, 8000])
each_noise = pytest.mark.parametrize("noise", [24, 80, 200])


def model(readings, noise):
    """The equations of filters/tracker.py for ordinary readings, in floating point."""
    position, rate, trend, slackest = float(readings[0]), 0.0, 0.0, 4 / 1300
    stiffness = slackest
    for reading in readings:
        position += rate
        error = reading - position
        trend += (error - trend) / 16
        urge = max(abs(trend) / noise - 17 / 32, 0) + abs(rate) / noise / 8
        stiffness = min(max(stiffness + urge / 8 - 3 / 8 * stiffness**2, slackest), 5 / 8)
        position += (2 * stiffness - stiffness**2) * error
        rate += stiffness**2 * error
        rate *= 1 if stiffness > 1 / 64 else 15 / 16
        yield position + (trend / 4 if stiffness > 1 / 64 else 0)


def test_it_follows_its_equations():
    readings = noisy(30000 + 4000 * (1 - np.cos(np.arange(3000) / 150)), 80, seed=3)
    difference = smoothed(lib.AdaptiveSpring(80), readings) - list(model(readings, 80))
    assert np.sqrt(np.mean(difference**2)) < 80 / 20


@given(
    noises,
    st.sampled_from([1, 100, 10000]),
    st.sampled_from([25, 100, 400]),
    st.lists(st.tuples(samples, st.integers(1, 4)), max_size=40),
)
def test_it_never_overflows_or_leaves_the_range(noise, rate_hz, steadiness, runs):
    spring = lib.AdaptiveSpring(noise, rate_hz, steadiness=steadiness)
    assert all(abs(spring.update(sample)) <= 65535 for sample, count in runs for _ in range(count))


@given(
    noises,
    st.sampled_from([100, 1000, 2000]),
    st.lists(samples, max_size=30),
    samples,
    st.floats(-8, 8),
)
def test_after_anything_it_lands_in_the_stated_time(noise, rate_hz, history, target, nearby):
    spring = AdaptiveSpring(noise, rate_hz)
    for sample in history:
        spring.update(sample)
    landing = 3 * (rate_hz + 300) // 2
    for goal in (target, max(-65535, min(target + round(nearby * noise), 65535))):
        assert set([spring.update(goal) for _ in range(landing + 200)][landing:]) == {goal}


@each_noise
def test_it_halves_the_tuned_one_euro_filters_error_at_equal_jitter(noise):
    found = search(ONE_EURO, noise, noise / 10, [], seconds=12)
    motion = simulated_motion(seed=7)
    readings = noisy(motion.truth, noise, seed=7)
    ours = score(adaptive(noise)(readings), motion)
    theirs = score(ONE_EURO.run(readings, found.settings[found.best(noise / 10)]), motion)
    assert ours.jitter <= noise / 10
    assert ours.hold_error <= noise / 4
    assert ours.tracking_error <= theirs.tracking_error / 2


@each_noise
def test_steps_are_quick_and_do_not_overshoot(noise):
    for size, limit_ms in ((30000, 3), (10 * noise, 10)):
        rise_ms, overshoot = step_response(adaptive(noise), size, noise)
        assert rise_ms <= limit_ms
        assert overshoot <= max(size / 100, 1.5 * noise)


@pytest.mark.parametrize("spike", [-30000, 700, 30000])
@pytest.mark.parametrize("speed", [0, 20])
def test_one_wild_reading_does_not_kick_it(spike, speed):
    truth = 25000.0 + speed * np.arange(1000)
    readings = noisy(truth, 80, seed=1)
    readings[700] += spike
    assert np.abs(adaptive(80)(readings) - truth)[690:].max() < (3 * 80 if speed else 40)


def test_a_steady_move_has_no_lag():
    ramp = np.arange(0, 60000, 37)
    assert np.abs(adaptive(80)(ramp) - ramp)[200:].max() <= 1


def test_steadiness_trades_jitter_for_tracking():
    motion = simulated_motion(seed=5, seconds=30)
    readings = noisy(motion.truth, 80, seed=5)
    quick, usual, calm = (
        score(adaptive(80, steadiness=s)(readings), motion) for s in (70, 100, 200)
    )
    assert quick.jitter > usual.jitter > calm.jitter
    assert usual.tracking_error < calm.tracking_error


@pytest.mark.parametrize("case", list(untuned.cases(None, seconds=15)), ids=lambda case: case.name)
def test_it_never_rings_runs_away_or_sticks(case):
    output = adaptive(case.told, case.rate_hz)(case.readings)
    assert score(output, case.motion).hold_error < untuned.NOISE / 2
    assert untuned.overshoot(output, case.motion, case.rate_hz) < 6 * untuned.NOISE


@pytest.mark.slow
def test_it_is_steady_on_a_real_adcs_noise():
    capture = read_recording(shared_trace("pico_adc_noise.csv"), Format(1000, 12)).axes["x"]
    motion = simulated_motion(seed=7, seconds=30)
    output = adaptive(untuned.NOISE)(untuned.with_real_noise(motion.truth, capture))
    assert score(output, motion).jitter <= untuned.NOISE / 10


@pytest.mark.slow
def test_it_beats_the_one_euro_filter_on_recorded_motion():
    recorded = recorded_motion(shared_trace("hand_motion.csv"), Format())
    found = search(ONE_EURO, 80, 8, recorded[:1], seconds=20)
    setting = found.settings[found.best(8, motion=1)]
    theirs = recorded_error(lambda readings: ONE_EURO.run(readings, setting), recorded, 80, seed=7)
    assert recorded_error(adaptive(80), recorded, 80, seed=7) <= theirs * 2 / 3


def test_setting_the_noise_is_as_good_as_being_told_it():
    readings = noisy(simulated_motion(seed=2, seconds=4).truth, 200, seed=2)
    retold = lib.AdaptiveSpring(10)
    retold.noise = 200
    assert retold.noise == 200
    assert np.array_equal(smoothed(retold, readings), adaptive(200)(readings))
    with pytest.raises(ValueError, match=r"noise .* got -1"):
        retold.noise = -1


@pytest.mark.parametrize("rate_hz", [50, 100])
def test_in_a_slow_loop_a_move_ends_with_no_more_overshoot_than_noise_gives(rate_hz):
    motion = simulated_motion(seed=8, rate_hz=rate_hz)
    output = adaptive(80, rate_hz)(noisy(motion.truth, 80, seed=8))
    assert untuned.overshoot(output, motion, rate_hz) < 3 * 80
