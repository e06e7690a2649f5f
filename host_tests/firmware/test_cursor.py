"""`Cursor`: a stick as a speed."""

import numpy as np
import pytest

import steadystick
from checked import library as checked
from rig import FULL, drive, plain


@pytest.mark.parametrize("speed", [0.7, 10, 200, 54321, 1_000_000])
@pytest.mark.parametrize("offset", [FULL, 20000, 300])
def test_it_covers_speed_times_position_and_the_same_both_ways(speed, offset):
    stick, *sources = plain(steadystick, shape="square", range=(0, 1))
    levels = [(32768 + offset, 32768 - offset)]
    drive(stick, sources, levels * 300)
    cursor = steadystick.Cursor(stick, speed)
    drive(stick, sources, levels * 1500)
    distance = 1.5 * speed * offset / FULL
    assert cursor.x == -cursor.y == pytest.approx(distance, rel=0.004, abs=1)
    assert cursor.moved() == cursor.position and cursor.moved() == (0, 0)


@pytest.mark.parametrize("loop_ms", [1, 16.7, 100, 500])
@pytest.mark.parametrize("calls_update", [False, True])
def test_the_distance_is_the_same_in_any_loop(pico, loop_ms, calls_update):
    stick = steadystick.Stick(26, 27, deadzone=0, margin=0)
    cursor = steadystick.Cursor(stick, speed=40)
    pico.adc[26], total = 32768 + FULL // 10, 0
    loops = round(3000 / loop_ms)
    for _ in range(loops + 1):
        if calls_update:
            stick.update()
        total += cursor.moved()[0]
        pico.advance_ms(loop_ms)
    assert total in (11, 12)  # four steps a second


@pytest.mark.parametrize("loop_ms", [1, 40])
def test_it_is_exact_at_a_rate_that_does_not_divide_a_million(pico, loop_ms):
    stick = steadystick.Stick(26, 27, rate_hz=7000, check_wires=False)
    cursor = steadystick.Cursor(stick, speed=7000)
    pico.adc[26] = 65535
    for duration_ms in (200, 1000):
        cursor.x = 0
        for _ in range(duration_ms // loop_ms):
            pico.advance_ms(loop_ms)
            stick.update()
    assert cursor.x == pytest.approx(7000, abs=1)


def test_limits_in_either_order_stop_it_and_it_can_be_set():
    stick, *sources = plain(steadystick, shape="square")
    cursor = steadystick.Cursor(stick, speed=1000, x=(0, 127), y=(63, 0))
    stick.update()
    assert cursor.position == (64, 32)
    drive(stick, sources, [(65535, 65535)] * 200)
    assert (cursor.position, cursor.moved()) == ((127, 0), (63, -32))
    cursor.position = (5, 900)
    cursor.x += 2
    assert (cursor.position, cursor.moved()) == ((7, 63), (0, 0))
    with pytest.raises(ValueError, match="y must be an integer"):
        cursor.y = 1.5
    with pytest.raises(ValueError, match="two integers"):
        cursor.position = (1, 1.5)
    assert cursor.x == 7


def test_top_speed_does_not_overflow_and_a_long_gap_is_not_counted(pico):
    stick = checked.Stick(26, 27, rate_hz=10000, shape="square")
    cursor = checked.Cursor(stick, speed=1_000_000)
    pico.adc.update({26: 65535, 27: 0})
    for gap_ms in (0, 1400, 5000, 1000):
        pico.advance_ms(gap_ms)
        stick.update()
    assert cursor.position == pytest.approx((2_400_000, -2_400_000), rel=1e-3)


def test_it_keeps_still_while_its_stick_is_stopped_or_unread(pico):
    stick = steadystick.Stick(26, 27)
    cursor = steadystick.Cursor(stick, speed=100)
    pico.adc[26] = 65535
    pico.advance_ms(5000)
    assert cursor.x == 0
    pico.advance_ms(500)
    stick.stop()
    pico.advance_ms(5000)
    stick.start()
    assert cursor.x == 50


def test_on_an_axis_it_has_only_x():
    axis, source = plain(steadystick, "Axis")
    cursor = steadystick.Cursor(axis, speed=1000)
    drive(axis, [source], np.ones(100))
    assert cursor.moved() == cursor.x == pytest.approx(-100, abs=2)
    assert not hasattr(cursor, "y")
    for name, value in (("y", (0, 5)), ("x", (3, 3)), ("x", (0, 1.0)), ("speed", -1)):
        with pytest.raises(ValueError, match=name):
            steadystick.Cursor(axis, **{name: value})


def test_one_stick_moves_only_the_joint_whose_speed_is_not_0(pico):
    stick = steadystick.Stick(26, 27)
    shoulder, elbow = (
        steadystick.Cursor(stick, speed=100),
        steadystick.Cursor(stick, speed=0, x=(500, -500)),
    )
    pico.adc[26] = 65535
    stick.start()
    pico.advance_ms(1000)
    shoulder.speed, elbow.speed = 0, 40.5
    pico.advance_ms(2000)
    assert (shoulder.speed, elbow.speed) == (0, 40.5)
    assert (shoulder.x, elbow.x) == (100, pytest.approx(-81, abs=1))


@pytest.mark.parametrize("level", [1, 65535])
def test_changing_the_speed_loses_no_fraction_of_a_step(level):
    axis, source = plain(steadystick, "Axis")
    drive(axis, [source], [level] * 100)
    cursor = steadystick.Cursor(axis)
    for cursor.speed in [7, 0, 33.3, 1, 90] * 50:
        drive(axis, [source], [level] * 5)
    assert cursor.x == np.sign(level - 32768) * int(50 * 0.005 * (7 + 33.3 + 1 + 90))


@pytest.mark.parametrize("speed", [-1, "fast", None, 1e7, float("nan")])
def test_a_bad_speed_is_refused_and_changes_nothing(speed):
    cursor = steadystick.Cursor(plain(steadystick)[0], speed=5)
    with pytest.raises(ValueError, match="speed must be"):
        cursor.speed = speed
    assert cursor.speed == 5
