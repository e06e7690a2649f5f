"""The centre finds itself, and never takes a hand for the rest."""

import itertools
import random

import numpy as np
import pytest

import steadystick
from quality.loops import in_a_loop
from rig import EVEN, FULL, Loop, Source, drive, glide, hand_motion, plain, ring

TRAVEL = (7000, 33000, 60700)
RATE_HZ = 250
# The share of the way that is left, at each ms.
RELEASES = {
    "ringing": ring(50),
    "slow ringing": ring(25, bounce=0.7),
    "damped": np.exp(-np.arange(1, 100) / 6),
    "quick": glide(1, 0, 8),
}


def released(start, rest, way, stay_ms=1000):
    return np.r_[rest + (start - rest) * way, np.full(stay_ms, rest)][:stay_ms]


def move_x(stick, sources, levels):
    return drive(stick, sources, np.c_[levels, np.full(len(levels), sources[1].level)])[:, 0]


def uncalibrated(x, y=32768, library=steadystick, **options):
    sources = Source(x, 80), Source(y, 80, seed=1)
    return library.Stick(*sources, **options), sources


def calibrated(travel=EVEN, **options):
    stick, *sources = plain(steadystick, travel=travel, noise=40, deadzone=5, margin=3, **options)
    drive(stick, sources, [(travel[1],) * 2] * 20)
    return stick, sources


@pytest.mark.parametrize("held", [22000, 34600, 52000, 62000])
@pytest.mark.parametrize("way", ["ringing", "eased"])
def test_held_at_power_on_it_reads_zero_within_a_second_and_has_its_range_after_three_returns(
    held, way
):
    stick, sources = uncalibrated(held)
    move_x(stick, sources, [held] * 700)
    if way == "eased":
        move_x(stick, sources, glide(held, 32500, 800))
    assert move_x(stick, sources, released(held, 32500, RELEASES.get(way, np.zeros(1))))[-1] == 0
    for _ in range(3):
        move_x(stick, sources, [65535] * 100 + [32500] * 500)
    for level, expected in ((65535, FULL), (0, -FULL), (16250, -FULL * 45 / 92)):
        pushed = move_x(stick, sources, np.r_[glide(sources[0].level, level, 100), [level] * 900])
        assert pushed[100:] == pytest.approx(expected, abs=0.02 * FULL)


@pytest.mark.parametrize("gap_ms", [20, 100])
def test_a_slow_loop_finds_the_centre_too(pico, gap_ms):
    pico.adc[26] = 45000
    stick = steadystick.Stick(26, 27)
    for pico.adc[26] in [45000] * 3 + [32500] * (1000 // gap_ms):
        pico.advance_ms(gap_ms)
        stick.update()
    assert stick.position == (0, 0)


@pytest.mark.parametrize("rest", [45000, 49650, 53000])
@pytest.mark.parametrize("way", RELEASES)
def test_on_5_volts_it_warns_and_reads_zero_at_rest_and_after_each_release(rest, way):
    stick, sources = uncalibrated(rest, rest)
    assert "3V3" in stick.warnings[0]
    assert not move_x(stick, sources, [rest] * 1500).any()
    for push in (32768, 0, 65535, 30000):
        move_x(stick, sources, np.r_[glide(rest, push, 200), [push] * 1200])
        assert move_x(stick, sources, released(push, rest, RELEASES[way]))[-1] == 0


@pytest.mark.parametrize("rest", [37000, 49600])
def test_a_guess_that_was_right_after_all_is_taken_back(rest):
    stick, sources = uncalibrated(rest)
    move_x(stick, sources, np.r_[glide(rest, 31000, 300), [31000] * 1500])
    assert move_x(stick, sources, np.r_[glide(31000, rest, 300), [rest] * 1000])[-1] == 0


def test_a_level_that_is_set_in_one_step_is_a_push():
    stick, sources = calibrated()
    assert (move_x(stick, sources, [60000] * 500 + [36000] * 2000)[502:] > 1500).all()


def test_a_stick_that_is_switched_on_cold_arms_at_once():
    rest = 32768 + 2620
    sources = Source(rest, 40), Source(32768, 40)
    stick = steadystick.Stick(
        *sources, calibration=steadystick.Calibration(EVEN, EVEN, 20), failsafe=True
    )
    assert not move_x(stick, sources, [rest] * 60).any()
    assert move_x(stick, sources, glide(rest, 65535, 50))[-1] > 0.99 * FULL


@pytest.mark.parametrize("hand_ms", [1, 50, 300])
def test_light_holds_between_big_pushes_are_never_learned(hand_ms):
    stick, sources = calibrated()
    level = 32768
    for percent in range(6, 16, 2):
        hold = 32768 + FULL * percent / 100
        moves = np.r_[glide(level, 62000, 80), [62000] * 300, glide(62000, hold, hand_ms)]
        found = move_x(stick, sources, np.r_[moves, [hold] * 2000])
        assert found[-1] == pytest.approx(FULL * max(percent - 5, 0) / 92, abs=100)
        level = hold
    assert not move_x(stick, sources, np.r_[glide(level, 32768, 100), [32768] * 500])[100:].any()


def test_a_light_hold_soon_after_a_release_is_not_learned():
    stick, sources = calibrated()
    moves = np.r_[[60000] * 300, released(60000, 32768, RELEASES["ringing"], 130)]
    found = move_x(stick, sources, np.r_[moves, glide(32768, 36000, 60), [36000] * 1000])
    assert found[-1] > 1500


@pytest.mark.parametrize("hand_ms", [10, 25])
@pytest.mark.parametrize("hold", [39000, 45000, 20000])
def test_a_quick_flick_that_is_held_is_not_learned(hand_ms, hold):
    stick, sources = uncalibrated(32768)
    found = move_x(stick, sources, np.r_[glide(32768, hold, hand_ms), [hold] * 1500])
    assert np.abs(found[50:]).min() > 4000


@pytest.mark.slow
def test_it_moves_the_output_of_recorded_hand_motion_by_under_1_percent():
    motion = hand_motion()
    times = np.arange(0, len(motion), 2)
    tracked, fixed = (in_a_loop(motion, times, 80, track_center=on) for on in (True, False))
    assert np.abs(tracked - fixed).max() <= FULL / 100


def outputs(levels, library=steadystick, track_center=True):
    options = {"deadzone": 5, "margin": 3, "rate_hz": RATE_HZ, "track_center": track_center}
    axis, source = plain(library, "Axis", TRAVEL, 80, **options)
    return drive(axis, [source], levels)


def line(start, end, seconds):
    return np.linspace(start, end, round(seconds * RATE_HZ))


@pytest.mark.parametrize(("end", "seconds"), [(35493, 60), (30660, 60), (35216, 300)])
def test_a_rest_that_drifts_always_reads_zero(end, seconds):
    wander = line(33000, end, seconds)
    found = outputs(np.r_[wander, [60700] * 50, [7000] * 50], steadystick)
    assert not found[: len(wander)].any()
    assert (found[-51], found[-1]) == (FULL, -FULL)


def test_without_it_that_drift_shows():
    assert outputs(line(33000, 35493, 10), track_center=False)[-1]


def test_it_keeps_up_while_the_stick_is_in_use():
    rest = line(33000, 35493, 60)
    is_pushed = np.arange(len(rest)) % (5 * RATE_HZ) > 2 * RATE_HZ
    found = outputs(np.where(is_pushed, 55000, rest))
    assert not found[~(is_pushed | np.roll(is_pushed, 3))].any()


def test_after_a_drift_the_zero_spans_the_new_rest_and_the_calibrated_one():
    drift = np.r_[line(33000, 35493, 60), [55000] * 250]
    for level in (33000, 34000, 35493):
        assert outputs(np.r_[drift, [level] * 5])[-1] == 0
    assert outputs(np.r_[drift, [33000 - 5200] * 5])[-1] == pytest.approx(-FULL * 15 / 92, rel=0.02)


@pytest.mark.parametrize("percent", [1, 3, 4.5, 7, 12, 60])
@pytest.mark.parametrize("seconds_to_get_there", [0.1, 5, 100])
def test_after_any_hold_a_release_reads_zero_at_once(percent, seconds_to_get_there):
    held = 33000 + 277 * percent
    moves = np.r_[
        line(33000, held, seconds_to_get_there), line(held, held, 30), glide(held, 33000, 5)
    ]
    assert not outputs(np.r_[moves, [33000] * 500])[len(moves) + 1 :].any()


@pytest.mark.parametrize("counts_a_second", [500, 2000])
def test_a_creep_is_followed(counts_a_second):
    creep = line(33000, 37000, 4000 / counts_a_second)
    assert outputs(creep)[-1] == pytest.approx(outputs(creep, track_center=False)[-1], abs=300)


def test_drift_is_followed_no_further_than_15_percent():
    found = outputs(line(33000, 33000 + 277 * 25, 170))
    assert np.flatnonzero(found)[0] / len(found) * 25 == pytest.approx(20, abs=1.5)


@pytest.mark.parametrize("start", [[65535], [56000], range(20000, 50000, 9)])
@pytest.mark.parametrize("end", [65535, 56000])
def test_a_push_is_not_the_rest_though_it_started_there(start, end):
    sources = Source().play(start), Source()
    stick = steadystick.Stick(*sources)
    sources[0].hold(32768)
    found = move_x(stick, sources, np.r_[[32768] * 50, glide(32768, end, 15), [end] * 1500])
    assert found[70:].min() > 20000


@pytest.mark.parametrize("gap_ms", [5, 20, 100])
def test_in_a_slow_loop_three_returns_to_one_place_put_a_cold_centre_right(pico, gap_ms):
    pico.adc[26] = 60000  # a thumb, which first stops at a light push
    stick = steadystick.Stick(26, 27, calibration=steadystick.Calibration(EVEN, EVEN, 40))
    found = []
    for pico.adc[26] in (60000, 31000) + (60000, 35500) * 3:
        for _ in range(900 // gap_ms):
            pico.advance_ms(gap_ms)
            stick.update()
        found.append(stick.x)
    assert found[3] == found[5] > found[7] == 0


def pauses(*percents):
    """A hand goes to each of these shares of the travel, and pauses there for 0.6 s."""
    levels = [32768 + FULL * each / 100 for each in percents]
    return [np.r_[glide(*move, 150), [move[1]] * 600] for move in itertools.pairwise(levels)]


def test_a_light_push_that_a_driver_keeps_coming_back_to_is_never_the_centre():
    stick, sources = calibrated()
    percents = [14, 50] * 7 + [14, 0]
    for percent, move in zip(percents, pauses(0, *percents), strict=True):
        expected = FULL * max(percent - 5, 0) / 92
        assert move_x(stick, sources, move)[200:] == pytest.approx(expected, abs=100)


def test_nor_does_one_that_it_was_switched_on_at_leave_the_calibrated_centre_out():
    sources = Source(32768 + 0.12 * FULL, 40), Source(32768, 40)
    known = steadystick.Calibration(EVEN, EVEN, 20)
    stick = steadystick.Stick(*sources, calibration=known, failsafe=True)
    *_, let_go = (move_x(stick, sources, move) for move in pauses(12, 12, 50, 12, 50, 12, 0))
    assert not let_go[150:].any() and stick.armed


@pytest.mark.parametrize("is_calibrated", [False, True])
def test_a_stick_that_stops_short_of_its_centre_rests_at_zero_on_both_sides(is_calibrated):
    stick, sources = calibrated() if is_calibrated else uncalibrated(32768)
    outputs = [move_x(stick, sources, move) for move in pauses(0, *[70, 4] * 5, -70, -4)]
    assert not any(rest[400:].any() for rest in outputs[1::2])


@pytest.mark.parametrize("seed", range(60))
def test_whatever_came_before_it_never_pushes_by_itself(seed):
    chance = random.Random(seed)
    is_calibrated, home = seed % 2, chance.uniform(-0.145, 0.145)
    # Places that recur are what can mislead it, so each hand has a few that it likes.
    places = [chance.uniform(-size, size) for size in (0.15, chance.choice([0.15, 1]), 1)]
    known = steadystick.Calibration((0, round(32768 * (1 + home)), 65535), EVEN, 40)
    at_power_on = chance.choice([home, *places]) if is_calibrated else home
    gap_ms = chance.randint(1, chance.choice([10, 100]))
    with Loop(gap_ms, at_power_on, calibration=known if is_calibrated else None) as loop:
        for _ in range(chance.randint(1, 16)):
            loop.move(chance.choice(places), chance.randint(15, 300))
            loop.hold(chance.choice([50, 450, 900]))
        loop.move(home, chance.randint(15, 300))
        loop.hold(30 + gap_ms if is_calibrated else 400)
        assert loop.stick.position == (0, 0)
