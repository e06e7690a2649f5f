"""Stillness under noise that changes, and what it costs in motion."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import steadystick
from checked import library as checked
from quality import real_noise
from quality.real_noise import NOISES, through_axis
from quality.report import recorded_motion
from rig import EVEN, Loop, Source, drive, plain, shared_trace
from steadystick_tools.analysis.signals import simulated_motion
from steadystick_tools.recordings import Format


def white(size, count, seed=0):
    return np.random.default_rng(seed).normal(0, size, count)


def changes(outputs):
    return np.count_nonzero(np.diff(outputs))


@pytest.mark.parametrize("rate_hz", [50, 160, 250, 500, 1000])
@pytest.mark.parametrize(
    ("before", "after"), [(80, 160), (80, 240), (24, 240), (80, 800), (240, 24)]
)
def test_it_is_still_within_2_s_of_a_change_in_white_noise(rate_hz, before, after):
    axis, source = plain(steadystick, "Axis", noise=before, rate_hz=rate_hz)
    drive(axis, [source], [48000] * 2 * rate_hz)
    source.noise = after
    outputs = drive(axis, [source], [48000] * 8 * rate_hz)
    assert changes(outputs[2 * rate_hz :]) <= 60
    assert axis.noise == pytest.approx(after, rel=0.25)


@pytest.mark.parametrize("name", NOISES)
def test_it_is_still_within_5_s_of_each_other_noise(name):
    readings = 48000 + np.r_[white(80, 2000), NOISES[name](15000, 11)]
    assert changes(through_axis(readings, 80)[0][7000:]) <= 100


@pytest.mark.parametrize(
    ("level", "noise"),
    [(9480, lambda n: 832 * np.sin(np.arange(n) * np.pi / 10)), (41000, lambda n: white(400, n))],
    ids=["hum", "white"],
)
def test_a_fader_that_starts_at_zero_is_still_wherever_it_is_left(level, noise):
    source = Source(0)
    fader = steadystick.Axis(source, centered=False, oversample=1)
    outputs = drive(fader, [source], np.r_[np.zeros(500), level + noise(9000)])
    assert changes(outputs[3500:]) == 0


@pytest.mark.parametrize(("rate_hz", "code"), [(40, 64), (1000, 64), (100, 256), (1000, 16)])
@pytest.mark.parametrize("share", [0.05, 0.5])
def test_a_quiet_coarse_source_is_still_though_it_flickers(rate_hz, code, share):
    source = Source(7424)
    axis = steadystick.Axis(source, centered=False, rate_hz=rate_hz)
    flickers = np.random.default_rng(0).random(max(20 * rate_hz, 2000)) < share
    outputs = drive(axis, [source], 7424 + code * flickers)
    assert changes(outputs[5 * rate_hz :]) <= 10 * (len(outputs) / rate_hz - 5)
    assert drive(axis, [source], [7424 + 4 * code] * 30)[-1] > outputs[-1]


def test_hum_that_was_there_at_the_start_is_not_forgotten_in_a_move():
    hum = NOISES["50 Hz hum of 320, on white 80"](4000, 1)
    outputs, _ = through_axis(np.r_[np.full(50, 32768), np.full(3950, 48000)] + hum, 240)
    assert changes(outputs[600:]) == 0


def test_a_rail_does_not_talk_the_noise_down():
    axis, source = plain(steadystick, "Axis", noise=200)
    source.noise = 0
    drive(axis, [source], [65535] * 3000)
    assert axis.noise == 200


@pytest.mark.parametrize("name", ["white, three times", "7 Hz beat of 105, on white 28", "1/f"])
def test_a_creep_is_followed_and_a_step_takes_2_or_3_ms(name):
    truth = np.r_[np.full(7000, 40000), np.linspace(40000, 41000, 2000), np.full(3000, 41000)]
    truth = np.r_[truth, np.full(10, 60000)]
    outputs, _ = through_axis(truth + NOISES[name](len(truth), 3), 80)
    assert np.abs(outputs - truth)[7000:12000].max() < 600
    assert outputs[11500] == pytest.approx(41000, abs=330)
    assert outputs[12002] > 41000 + 0.9 * 19000


@pytest.mark.parametrize("hertz", [1, 3, 6])
def test_a_steady_wiggle_is_not_taken_for_noise(hertz):
    truth = 40000 + 1500 * np.sin(2 * np.pi * hertz * np.arange(8000) / 1000)
    outputs, axis = through_axis(truth + white(40, 8000), 40)
    assert np.abs(outputs - truth)[4000:].max() < 200
    assert axis.noise < 55


@pytest.mark.slow
@pytest.mark.parametrize("recorded", [False, True])
@pytest.mark.parametrize(("before", "after"), [(80, 80), (24, 240), (240, 24)])
def test_it_tracks_nearly_as_well_as_a_control_told_the_true_noise(recorded, before, after):
    if recorded:
        motions = [recorded_motion(shared_trace("hand_motion.csv"), Format())[1]]
    else:  # where the hold's steps fall in a slow creep moves one ratio by 0.1, so take several
        motions = [simulated_motion(seed) for seed in range(6, 10)]
    ratios = [
        real_noise.tracking_ratio(motion.truth, white(after, len(motion.truth), seed=4), before)
        for motion in motions
    ]
    assert np.mean(ratios) <= 1.3


def test_each_axis_has_its_own_estimate():
    stick, x, y = plain(steadystick, noise=30)
    y.noise = 600
    outputs = drive(stick, (x, y), np.c_[np.r_[[40000] * 3000, [40150] * 500], [45000] * 3500])
    assert stick.noise == pytest.approx(600, rel=0.2)
    assert outputs[-1, 0] - outputs[2999, 0] == pytest.approx(150, abs=20)


@given(
    st.sampled_from([1, 100, 10000]),
    st.sampled_from([0, 8000]),
    st.lists(st.sampled_from([0, 1, 32768, 65535]), min_size=1, max_size=7),
)
def test_nothing_overflows(rate_hz, noise, pattern):
    axis = checked.Axis(
        Source().play(pattern),
        rate_hz=rate_hz,
        oversample=1,
        calibration=checked.Calibration(EVEN, noise=noise),
    )
    for _ in range(150 if rate_hz < 1000 else 1300 * (len(pattern) == 2)):
        axis.update()
    assert 0 <= axis.noise <= 8000


@pytest.mark.parametrize(("size", "hertz"), [(1300, 8), (600, 8), (1300, 4), (900, 12)])
def test_a_tremor_is_not_taken_for_noise(size, hertz):
    truth = 40000 + size * np.sin(2 * np.pi * hertz * np.arange(8000) / 1000)
    assert through_axis(truth + white(40, 8000), 40)[1].noise < 55


@pytest.mark.parametrize("seed", range(12))
def test_a_false_wake_costs_at_most_20_changes(seed):
    noise = np.r_[white(60, 1000, seed), white(240, 7000, seed + 100)]
    noise[6000:6012] += 500  # enough to wake it, as noise alone does now and then
    assert changes(through_axis(48000 + noise, 60)[0][5900:]) <= 20


KNOWN = {"calibration": steadystick.Calibration(EVEN, EVEN, 80), "deadzone": 0, "margin": 0}


@pytest.mark.parametrize(("gap_ms", "size", "hertz"), [(10, 0.9, 8), (10, 0.3, 12), (1, 0.1, 25)])
def test_a_strong_tremor_leaves_the_noise_and_a_flick_as_they_were(gap_ms, size, hertz):
    with Loop(gap_ms, noise=160, **KNOWN) as loop:
        loop.follow(size * np.sin(2 * np.pi * hertz * np.arange(3000) / 1000))
        assert loop.stick.noise < 100
        loop.move(1, 20)
        assert loop.hold(gap_ms) == pytest.approx([1], abs=0.02)


@pytest.mark.parametrize("gap_ms", [4, 7, 16])
def test_so_do_a_games_flicks(gap_ms):
    with Loop(gap_ms, noise=160, **KNOWN) as loop:
        for flick_ms in np.random.default_rng(0).integers(15, 60, 100):
            loop.move(-1 if loop.place > 0 else 1, flick_ms)
        assert loop.stick.noise < 100


@pytest.mark.parametrize("hertz", [120, 200, 333, 490, 500, 730])
@pytest.mark.parametrize("duty", [0.3, 0.5])
@pytest.mark.parametrize("from_the_start", [False, True])
def test_a_knob_is_still_under_an_leds_pwm_within_3_s(pico, hertz, duty, from_the_start):
    source, is_on = Source(30000, 80), from_the_start
    pico.adc[28] = lambda now: source.read_u16() + is_on * 5000 * (now * hertz % 1 < duty)
    knob = steadystick.Knob(28)
    knob.start()
    is_on = True
    pico.advance_ms(3000)
    assert len({(pico.advance_ms(1), knob.value)[1] for _ in range(1500)}) == 1


@pytest.mark.parametrize("seed", range(60))
def test_whatever_shaking_came_before_a_hold_reads_where_it_is(seed):
    chance = random.Random(seed)
    gap_ms, size = chance.randint(1, chance.choice([10, 100])), chance.choice([0.1, 0.4, 1])
    slowest_ms, longest_hold_ms = chance.choice([20, 60, 200]), chance.choice([0, 20, 100])
    with Loop(gap_ms, noise=160, track_center=False, **KNOWN) as loop:
        for _ in range(80):
            loop.move(chance.uniform(-size, size), chance.randint(15, slowest_ms))
            loop.follow([loop.place] * chance.randint(0, longest_hold_ms))
        for step in (0.04, chance.uniform(-0.5, 0.5)):
            loop.move(np.clip(loop.place + step, -1, 1), 15)
            loop.hold(max(30, 3 * gap_ms))
            assert np.abs(np.array(loop.hold(50)) - loop.place).max() <= 0.025
