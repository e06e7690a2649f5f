"""track_center=True."""

import numpy as np
import pytest

import steadystick
from checked import library as lib
from rig import FULL, drive, glide, plain

TRAVEL = (7000, 33000, 60700)
RATE_HZ = 250


def outputs(levels, library=steadystick, track_center=True, **options):
    options = {
        "deadzone": 5,
        "margin": 3,
        "rate_hz": RATE_HZ,
        "track_center": track_center,
    } | options
    axis, source = plain(library, "Axis", TRAVEL, 80, **options)
    return drive(axis, [source], levels)


def line(start, end, seconds):
    return np.linspace(start, end, round(seconds * RATE_HZ))


@pytest.mark.parametrize("end", [33000 + 2493, 33000 - 2340])
def test_a_rest_that_wanders_9_percent_in_a_minute_always_reads_zero(end):
    wander = line(33000, end, 60)
    found = outputs(np.r_[wander, [60700] * 50, [7000] * 50], lib)
    assert not found[: len(wander)].any()
    assert (found[-51], found[-1]) == (FULL, -FULL)
    assert outputs(wander, track_center=False)[-1]


def test_it_keeps_up_while_the_stick_is_in_use():
    rest = line(33000, 35493, 60)
    is_pushed = np.arange(len(rest)) % (5 * RATE_HZ) > 2 * RATE_HZ
    found = outputs(np.where(is_pushed, 55000, rest))
    assert not found[~(is_pushed | np.roll(is_pushed, 3))].any()


def test_after_a_release_the_new_centre_is_as_good_as_a_calibrated_one():
    moves = np.r_[line(33000, 35493, 60), [55000] * 250, [35493] * 500, [35493 - 5700] * 100]
    assert outputs(moves)[-1] == pytest.approx(-FULL * (20 - 5) / 92, rel=0.05)


@pytest.mark.parametrize("percent", [1, 3, 4.5, 7, 12, 60])
@pytest.mark.parametrize("seconds_to_get_there", [0.1, 5, 100])
def test_after_any_hold_a_release_reads_zero_at_once(percent, seconds_to_get_there):
    held = 33000 + 277 * percent
    moves = np.r_[
        line(33000, held, seconds_to_get_there), line(held, held, 30), glide(held, 33000, 5)
    ]
    assert not outputs(np.r_[moves, [33000] * 500])[len(moves) + 1 :].any()


def test_holds_in_small_steps_teach_it_nothing():
    moves = np.repeat(33000 + 800 * np.arange(6), 10 * RATE_HZ)
    assert outputs(moves)[-1] == pytest.approx(outputs(moves, track_center=False)[-1], abs=150)


@pytest.mark.parametrize("counts_a_second", [200, 500])
def test_a_creep_is_followed(counts_a_second):
    creep = line(33000, 37000, 4000 / counts_a_second)
    assert outputs(creep)[-1] == pytest.approx(outputs(creep, track_center=False)[-1], abs=200)


def test_it_follows_no_further_than_15_percent():
    found = outputs(line(33000, 33000 + 277 * 25, 170))
    assert np.flatnonzero(found)[0] / len(found) * 25 == pytest.approx(15 + 0.85 * 5, abs=0.5)
