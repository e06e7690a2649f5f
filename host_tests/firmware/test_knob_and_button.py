"""Knob and Button."""

import numpy as np
import pytest

import steadystick
from rig import Source, drive


@pytest.mark.parametrize("steps", [3, 128, 1000])
@pytest.mark.parametrize(("noise", "oversample"), [(0, 4), (400, 4), (400, 1)])
@pytest.mark.parametrize("start", [-900, 250, 30000, 66500])
def test_a_knob_never_steps_backwards_and_reaches_both_ends(steps, noise, oversample, start):
    source = Source(start, noise, seed=steps)
    knob = steadystick.Knob(source, steps, oversample=oversample)
    for end, seconds, goal in ((65300, 2, steps - 1), (250, 5, 0), (65300, 0.3, steps - 1)):
        turn = np.r_[np.linspace(source.level, end, round(1000 * seconds)), [end] * 300]
        values = drive(knob, [source], turn)
        assert (np.diff(values) * (1 if goal else -1) >= 0).all()
        assert values[-1] == goal


@pytest.mark.parametrize("noise", [0, 30, 400])
@pytest.mark.parametrize("start", [0, 32768])
def test_a_knob_left_on_a_boundary_does_not_flicker(noise, start):
    source = Source(start, noise)
    knob = steadystick.Knob(source, steps=128)
    dither = np.arange(8000) // 500 % 2 * 16
    values = drive(knob, [source], np.r_[np.linspace(start, 32760, 300), 32760 + dither])
    assert set(values[600:]) <= {63, 64}
    assert np.count_nonzero(np.diff(values[600:])) <= 1


@pytest.mark.parametrize("steps", [2, 12, 65536])
def test_the_steps_are_equal_and_changed_follows_them(steps):
    source = Source(0)
    knob = steadystick.Knob(
        source,
        steps,
        deadzone=0,
        margin=0,
        calibration=steadystick.Calibration((0, 9, 65535), noise=0),
    )
    for level in (0, 20000, 20001, 40000, 65535):
        before = knob.value
        value = drive(knob, [source], [level] * 30)[-1]
        assert value == pytest.approx(level * steps // 65536, abs=2 * (steps > 12))
        assert knob.changed() == (value != before)
    knob.invert = True
    assert drive(knob, [source], [65535] * 5)[-1] == 0


def test_too_few_steps_are_refused():
    with pytest.raises(ValueError, match=r"steps .* 2\.\.65536, got 1"):
        steadystick.Knob(Source(), 1)


@pytest.mark.parametrize(("rate_hz", "samples"), [(100, 2), (500, 5), (1000, 10), (4000, 40)])
@pytest.mark.parametrize("on_a_stick", [False, True])
def test_a_press_takes_10_ms_at_any_rate(pico, rate_hz, samples, on_a_stick):
    button = (
        steadystick.Stick(26, 27, button=5, rate_hz=rate_hz)
        if on_a_stick
        else steadystick.Button(5, rate_hz)
    )
    pico.pins[5] = 0
    assert [(button.update(), button.pressed)[1] for _ in range(50)].index(True) + 1 == samples


def test_a_started_button_counts_clicks_and_not_bounces(pico):
    button = steadystick.Button(15)
    button.start()
    for level, duration_ms in [(0, 2), (1, 1), (0, 30), (1, 2), (0, 1), (1, 30)] * 3 + [(0, 20)]:
        pico.pins[15] = level
        pico.advance_ms(duration_ms)
    assert (button.presses, button.pressed, button.changed(), button.changed()) == (
        4,
        True,
        True,
        False,
    )
    button.stop()
    assert not pico.clock.alarms


def test_a_switch_to_3v3_is_pulled_down_and_pressed_when_high(pico):
    button = steadystick.Button(15, pull_up=False)
    button.start()
    assert (pico.pulls[15], button.pressed) == (pico.machine.Pin.PULL_DOWN, False)
    seen = []
    for pico.pins[15], duration_ms in ((1, 3), (0, 20), (1, 20), (0, 20)):
        pico.advance_ms(duration_ms)
        seen.append(button.pressed)
    assert (seen, button.presses, button.edges()) == ([False, False, True, False], 1, 2)


@pytest.mark.parametrize("pull_up", [None, "down", 2])
def test_a_bad_pull_up_is_refused(pico, pull_up):
    with pytest.raises(ValueError, match="pull_up must be True or False"):
        steadystick.Button(15, pull_up=pull_up)
