"""A stick that nobody touches reads 0, and a stick in a hand reads where it is.

First come the cases in which a guess once did harm, and then the bound on each guess.
"""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import steadystick
from rig import EVEN, FULL, Source, drive, glide, plain, ring
from steadystick import Axis, Calibration, Dpad, Knob, Stick

MIDDLE = 32768


def new_stick(x=0, y=0, noise=80, seed=0, **options):
    """Return a stick that was switched on at these shares of its travel, and a way to move it."""
    sources = Source(MIDDLE * (1 + x), noise, seed), Source(MIDDLE * (1 + y), noise, seed + 100)
    stick = Stick(*sources, **options)

    def move(xs, ys=y):
        shares = np.column_stack(np.broadcast_arrays(np.asarray(xs, float), ys))
        return drive(stick, sources, MIDDLE * (1 + shares)) / FULL

    return stick, move


def stay(share, ms):
    return np.full(ms, float(share))


def shaped(share, rest=0):
    """The plain formula for one axis, with the usual deadzone and margin."""
    side = 1 - rest if share > rest else 1 + rest
    return np.sign(share - rest) * np.clip((abs(share - rest) / side - 0.05) / 0.92, 0, 1)


def test_letting_go_of_a_rudder_leaves_a_throttle_alone():
    _, move = new_stick(shape="square", calibration=Calibration(EVEN, EVEN))
    move(0, glide(0, 0.7, 300))
    for _ in range(4):
        outputs = move(np.r_[glide(0, 1, 100), stay(1, 200), ring(50), stay(0, 600)], 0.7)
    assert outputs[-1] == pytest.approx([0, shaped(0.7)], abs=0.01)
    assert not move(0, np.r_[glide(0.7, 0, 300), stay(0, 500)])[-1].any()


@pytest.mark.parametrize("options", [{}, {"calibration": Calibration(EVEN, EVEN), "failsafe": 1}])
def test_a_knock_on_a_held_stick_is_no_release(options):
    _, move = new_stick(**options)
    knock = 0.4 * np.sin(2 * np.pi * 0.06 * np.arange(200)) * 0.5 ** (0.12 * np.arange(200))
    held = move(
        np.r_[stay(0, 200), glide(0, 0.6, 200), stay(0.6, 300), 0.6 + knock, stay(0.6, 900)]
    )
    assert held[900:, 0] == pytest.approx(shaped(0.6), abs=0.01)
    assert not move(np.r_[glide(0.6, 0, 150), stay(0, 900)])[160:].any()


@pytest.mark.parametrize("seed", range(4))
def test_a_thumb_that_lifts_after_power_on_leaves_no_push(seed):
    _, move = new_stick(0.3, noise=400, seed=seed)
    assert not move(np.r_[stay(0.3, 500), glide(0.3, 0, 150), stay(0, 1500)]).any()


@pytest.mark.parametrize("seed", range(4))
def test_a_first_push_past_the_middle_leaves_the_rest_at_zero(seed):
    _, move = new_stick(0.1, seed=seed)
    move(np.r_[stay(0.1, 300), glide(0.1, -0.05, 200), stay(-0.05, 900)])
    assert not move(np.r_[glide(-0.05, 0.1, 150), stay(0.1, 900)]).any()


def test_a_snap_to_a_light_push_is_a_push():
    _, move = new_stick()
    move(np.r_[glide(0, 0.8, 100), stay(0.8, 300)])
    held = move(np.r_[glide(0.8, 0.14, 30), stay(0.14, 1500)])
    assert held[100:, 0] == pytest.approx(shaped(0.14), abs=0.01)
    assert not move(np.r_[glide(0.14, 0, 100), stay(0, 900)])[110:].any()


@pytest.mark.parametrize(("rest", "throw"), [(0, 1 / 0.85), (0, 2), (-0.085, 1), (0.083, 1)])
@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize("hertz", [35, 60, 100])
def test_a_swing_is_hidden_on_a_stick_that_clips_or_rests_off_the_middle(rest, throw, side, hertz):
    _, move = new_stick(rest)
    end = side * throw
    move(np.r_[stay(rest, 100), glide(rest, end, 100), stay(end, 300)])
    swing = move(rest + (end - rest) * ring(hertz, bounce=0.8))[:, 0]
    assert (-side * swing).max() < 0.03


@pytest.mark.parametrize("seed", range(4))
def test_a_second_push_the_same_way_is_on_time(seed):
    _, move = new_stick(seed=seed)
    move(np.r_[stay(0, 100), glide(0, 1, 30), stay(1, 100), glide(1, 0, 18), stay(0, 10)])
    push = glide(0, 1, 18)
    assert np.argmax(move(push)[:, 0] > shaped(0.3)) - np.argmax(push > 0.3) <= 1


def test_quick_taps_in_a_10_ms_loop_are_each_read(pico):
    stick = Stick(26, 27)
    for level, expected in [(65535, FULL), (MIDDLE, 0)] * 10:
        pico.adc[26] = level
        pico.advance_ms(10)
        stick.update()
        assert stick.x == expected


def test_a_tap_is_a_tap_again_some_seconds_after_a_bounce():
    _, move = new_stick()
    tap = np.r_[stay(1, 10), stay(0, 100)]
    move(np.r_[stay(0, 200), stay(1, 5), stay(0, 200)])
    assert not move(tap).any()  # so it was armed
    move(stay(0, 4100))
    assert move(tap)[3:9, 0] == pytest.approx(1)


@pytest.mark.parametrize("size", [1500, 3200])
@pytest.mark.parametrize("hertz", [50, 60])
@pytest.mark.parametrize("from_the_start", [False, True])
def test_a_knob_is_still_under_hum_within_3_s(pico, size, hertz, from_the_start):
    source, is_on = Source(30000, 80), from_the_start
    pico.adc[28] = lambda now: source.read_u16() + is_on * size * np.sin(2 * np.pi * hertz * now)
    knob = Knob(28)
    knob.start()
    is_on = True
    pico.advance_ms(3000)
    assert len({(pico.advance_ms(1), knob.value)[1] for _ in range(1500)}) == 1


@pytest.mark.parametrize("hertz", [197, 200, 203])
def test_vibration_from_power_on_shows_no_more_than_in_a_plain_read(pico, hertz):
    source = Source(noise=80)
    pico.adc[26] = lambda now: source.read_u16() + 0.08 * MIDDLE * np.sin(2 * np.pi * hertz * now)
    pad = Dpad(Stick(26, 27))
    outputs = [(pico.advance_ms(1), pad.stick.x)[1] for _ in range(1500)]
    assert np.abs(outputs).max() <= FULL * shaped(0.08 + 0.01)
    assert not pad.pushes()


def test_a_calibrated_stick_that_starts_up_to_15_percent_off_reads_zero_at_once():
    known = {"calibration": Calibration(EVEN, EVEN, 40)}
    assert not new_stick(0.14, -0.14, **known)[1](stay(0.14, 50)).any()
    assert new_stick(0.2, **known)[1](stay(0.2, 50))[-1, 0] == pytest.approx(shaped(0.2), abs=0.01)


def holds(shares, shortest_ms, longest_ms):
    return st.lists(
        st.tuples(shares, st.integers(shortest_ms, longest_ms)), min_size=4, max_size=12
    )


SHARES = st.floats(-1, 1)
LIGHT = st.sampled_from([-0.3, -0.14, -0.07, 0, 0.1, 0.14, 0.17, 0.8])  # so that places recur


@given(holds(LIGHT, 30, 120))
def test_the_zero_stays_within_15_percent_and_a_wrong_guess_is_no_push(places):
    axis, source = plain(steadystick, "Axis", track_center=True, rate_hz=100)
    stops = []
    for share, samples in places:
        output = drive(axis, [source], stay(MIDDLE + FULL * share, samples))[-1] / FULL
        lowest, highest = (share - 0.15) / (1 - 0.15), (share + 0.15) / (1 + 0.15)
        assert min(lowest, (share - 0.15) / 1.15) - 0.001 <= output
        assert output <= max(highest, (share + 0.15) / 0.85) + 0.001
        stops.append(share)
        if not share and all(stops.count(each) < 3 for each in stops if each):
            assert output == 0


@given(holds(SHARES, 1, 30))
def test_the_burst_guard_holds_a_step_back_for_20_ms_at_most_and_only_after_a_burst(steps):
    axis, source = plain(steadystick, "Axis")
    has_had_a_burst = False
    for share, ms in steps:
        level = round(MIDDLE + FULL * share)
        outputs = drive(axis, [source], stay(level, ms + 20 * (ms > 18)))
        assert outputs[20 if has_had_a_burst else 3 :] == pytest.approx(level - MIDDLE, abs=100)
        has_had_a_burst |= ms <= 18


@settings(max_examples=40)
@given(holds(SHARES, 4, 60))
def test_snapback_only_zeroes_an_axis_and_only_for_18_ms_after_it_has_crossed(moves):
    path = np.zeros(1)
    for share, ms in moves:
        path = np.r_[path, glide(path[-1], share, ms), stay(share, ms // 2)]
    hidden, shown = (
        drive(axis, [source], MIDDLE + FULL * path)
        for axis, source in (plain(steadystick, "Axis", snapback=on) for on in (True, False))
    )
    side, crossed_ms = 0, -100
    for ms, (got, due) in enumerate(zip(hidden, shown, strict=True)):
        if due * side < 0:
            crossed_ms = ms
        side = np.sign(due) or side
        assert got == due or (got == 0 and ms - crossed_ms <= 18)


@settings(max_examples=12)
@given(st.integers(0, 3000), st.floats(1, 12), st.integers(-2000, 2000))
def test_no_wiggle_makes_it_miss_a_move_of_over_700_counts(size, hertz, move):
    source = Source(40000, 40)
    axis = Axis(source, calibration=Calibration(EVEN, noise=20), deadzone=0, margin=0)
    drive(axis, [source], 40000 + size * np.sin(2 * np.pi * hertz * np.arange(2500) / 1000))
    output = drive(
        axis, [source], np.r_[glide(source.level, 40000 + move, 200), [40000 + move] * 200]
    )
    assert output[-1] == pytest.approx(40000 + move - MIDDLE, abs=700)
