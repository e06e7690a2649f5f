"""Stick and Axis: reading, shaping, the button, and their settings."""

import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import steadystick
from checked import library as lib
from rig import EVEN, FULL, Source, drive, plain, run, settled
from steadystick.filters.tracker import LEVEL

readings = st.integers(0, 65535) | st.sampled_from([0, 65535])
travels = st.lists(readings, min_size=3, max_size=3, unique=True).map(sorted).map(tuple)


def position_at(x, y, travel_x=EVEN, travel_y=EVEN, **options):
    calibration = lib.Calibration(travel_x, travel_y, 0)
    stick = lib.Stick(Source(x), Source(y), calibration=calibration, track_center=False, **options)
    stick.update()
    return stick.position


def share(reading, travel):
    low, center, high = travel
    return max(
        -1, min((reading - center) / (high - center if reading > center else center - low), 1)
    )


@given(
    readings,
    readings,
    travels,
    travels,
    st.integers(0, 40),
    st.integers(0, 25),
    st.integers(0, 100),
    st.sampled_from(["circle", "square"]),
)
def test_shaping_follows_its_formula(x, y, travel_x, travel_y, deadzone, margin, curve, shape):
    shares = share(x, travel_x), share(y, travel_y)
    radius = math.hypot(*shares)
    length = max(100 * radius - deadzone, 0) / (100 - deadzone - margin)
    if length < 1:
        length += curve / 100 * (length**3 - length)
    length = min(length, 1 if shape == "circle" else 2)
    expected = [FULL * max(-1, min(each * length / radius, 1)) if radius else 0 for each in shares]
    got = position_at(
        x, y, travel_x, travel_y, deadzone=deadzone, margin=margin, curve=curve, shape=shape
    )
    snapped = length > 0.999 and min(map(abs, shares)) < radius / 80
    assert got == pytest.approx(expected, abs=FULL / 80 * length if snapped else 20)
    assert shape == "square" or math.hypot(*got) <= FULL


@pytest.mark.parametrize("curve", [0, 60])
@pytest.mark.parametrize("slope", [0, 1])
def test_there_is_no_jump_at_the_deadzones_edge(curve, slope):
    edge = round(3277 / math.hypot(1, slope))
    xs = [
        position_at(32768 + n, 32768 + slope * n, deadzone=10, curve=curve)[0]
        for n in range(edge - 9, edge + 30)
    ]
    assert xs[0] == 0 < xs[-1]
    assert all(0 <= after - before <= 2 for before, after in pairwise(xs))


def test_full_travel_is_exactly_full_though_the_other_axis_is_a_little_off():
    assert position_at(64800, 32900) == (FULL, 0)
    assert position_at(32700, 700) == (0, -FULL)


def test_inversion_flips_one_axis():
    x, y = position_at(50000, 20000)
    assert position_at(50000, 20000, invert_x=True) == (-x, y)
    assert position_at(50000, 20000, invert_y=True) == (x, -y)


def test_the_centre_and_noise_are_measured_at_start():
    stick = steadystick.Stick(Source(36000, 200), Source(29000, 200, seed=1))
    assert stick.calibration.x[1] == pytest.approx(36000, abs=25)
    assert stick.calibration.y[1] == pytest.approx(29000, abs=25)
    assert stick.calibration.noise == pytest.approx(200 / math.sqrt(4), rel=0.15)
    assert stick.position == (0, 0)
    assert not stick.warnings


def test_a_spike_at_start_is_neither_centre_nor_noise():
    stick = steadystick.Stick(Source().play([33000] * 150 + [65535]), Source(), oversample=1)
    assert (stick.calibration.x[1], stick.calibration.noise) == (33000, 0)


@pytest.mark.parametrize("noise", [0, 100])
@pytest.mark.parametrize("level", [32768, 48000])
def test_one_wild_sample_does_not_move_the_output(noise, level):
    x = Source(noise=noise)
    stick = steadystick.Stick(x, Source(noise=noise, seed=1))
    x.hold(level)
    before = settled(stick)
    x.hold(0)
    during = run(stick, 1)
    x.hold(level)
    assert set(during + run(stick, 50)) == before


def test_oversampling_averages_after_the_settling_reads():
    x = Source().play([0, 0, 40000, 40001, 40005])
    travel = lib.Calibration(EVEN, noise=0)
    axis = lib.Axis(x, oversample=3, settle_reads=2, calibration=travel, deadzone=0, margin=0)
    before = x.reads
    axis.update()
    assert (x.reads - before, axis.value) == (5, 40002 - 32768)


def test_any_object_with_update_and_reset_can_smooth():
    class Wayward:
        def update(self, sample):
            return 10**9

        def reset(self, value):
            pass

    stick = lib.Stick(Source(), Source(), smoothing=Wayward, shape="square")
    assert run(stick, 1) == [(FULL, FULL)]


@pytest.mark.parametrize("invert", [False, True])
@pytest.mark.parametrize("start", [0, 20000, 65535])
def test_a_knob_runs_from_end_to_end_wherever_it_starts(invert, start):
    source = Source(start)
    knob = lib.Axis(source, centered=False, invert=invert, deadzone=2, margin=2)
    for source.level, expected in ((300, 0), (32768, FULL // 2), (65300, FULL)):
        for _ in range(400):
            knob.update()
        assert knob.value == pytest.approx(
            FULL - expected if invert else expected, abs=2 * (0 < expected < FULL)
        )
    assert not knob.warnings


def test_a_centred_axis_is_a_stick_with_one_channel():
    source = Source(35000)
    axis = lib.Axis(source)
    for source.level, expected in ((35000, 0), (0, -FULL), (65535, FULL)):
        for _ in range(5):
            axis.update()
        assert axis.value == expected


def test_the_button_ignores_bounces_and_counts_presses(pico):
    stick = lib.Stick(26, 27, button=22)
    assert pico.pulls == {22: pico.machine.Pin.PULL_UP}
    states = []
    for pico.pins[22] in [0, 1, 0, 0, 1] + [0] * 20 + [1, 0, 1, 1, 0] + [1] * 20 + [0] * 9 + [1]:
        stick.update()
        states.append(stick.pressed)
    assert states == [False] * 14 + [True] * 25 + [False] * 21
    assert stick.presses == 1


def test_pins_can_be_numbers_or_pins(pico):
    pico.adc[28] = 30000
    stick = steadystick.Stick(pico.machine.Pin(28), 26)
    assert (stick.calibration.x[1], stick.calibration.y[1]) == (30000, 32768)


def test_pins_and_timers_off_a_board_say_what_to_do_instead():
    with pytest.raises(RuntimeError, match="read_u16"):
        steadystick.Stick(26, 27)
    with pytest.raises(RuntimeError, match=r"update\(\)"):
        steadystick.Stick(Source(), Source()).start()


ONE_FILTER = steadystick.Spring(5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rate_hz": 0}, r"rate_hz .* 1\.\.10000, got 0"),
        ({"oversample": 65}, r"oversample .* 1\.\.64, got 65"),
        ({"settle_reads": -1}, "settle_reads .* got -1"),
        ({"deadzone": -1}, "deadzone .* got -1"),
        ({"deadzone": 60, "margin": 40}, r"deadzone \+ margin .* got 60 \+ 40"),
        ({"shape": "round"}, "'circle' or 'square', got 'round'"),
        ({"curve": 1.5}, r"curve .* 0\.\.100, got 1.5"),
        ({"smoothing": ONE_FILTER}, "smoothing=lambda"),
        ({"smoothing": lambda: ONE_FILTER}, "a new filter"),
        ({"calibration": (1, 2, 3)}, "calibration must be a Calibration"),
        ({"calibration": steadystick.Calibration(EVEN)}, "Calibration of x and y"),
        ({"steadiness": 5}, r"steadiness .* 25\.\.400, got 5"),
        ({"anti_deadzone": 100}, "anti_deadzone .* got 100"),
        ({"axis_snap": 45}, r"axis_snap .* 0\.\.40, got 45"),
        ({"name": 5}, "name .* got 5"),
        ({"button": "SW"}, "button .* got 'SW'"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        steadystick.Stick(Source(), Source(), **options)


def test_both_axes_on_one_pin_is_refused(pico):
    with pytest.raises(ValueError, match="different pins, got 26 for both"):
        steadystick.Stick(26, pico.machine.Pin(26))


@pytest.mark.parametrize(("rate_hz", "steadiness"), [(250, 100), (1000, 250), (4000, 50)])
def test_the_default_filter_gets_the_rate_and_the_steadiness(rate_hz, steadiness):
    calibration = lib.Calibration(EVEN, noise=800)
    axis, source = plain(
        lib, "Axis", calibration=calibration, rate_hz=rate_hz, steadiness=steadiness
    )
    spring = steadystick.AdaptiveSpring(800, rate_hz, 32768, steadiness=steadiness)
    levels = [33068] * 15  # a nudge well within the noise, which the slackest spring follows
    drive(axis, [source], levels)
    level = axis._frame[LEVEL]
    assert level == [spring.update(level) for level in levels][-1] > 32768


@pytest.mark.parametrize(("rate_hz", "samples"), [(50, 25), (500, 100), (2000, 400)])
def test_the_hold_begins_after_a_fifth_of_a_second(rate_hz, samples):
    axis, source = plain(lib, "Axis", noise=800, rate_hz=rate_hz, smoothing=lambda: lib.Median(1))
    source.noise = 0
    outputs = drive(axis, [source], 50000 + 40 * (np.arange(samples + 9) % 2))
    assert np.flatnonzero(np.diff(outputs))[-1] + 1 == samples


@pytest.mark.parametrize("margin", [0, 3])
@pytest.mark.parametrize("shape", ["circle", "square"])
def test_y_creeps_up_without_a_jump_while_x_is_exactly_full(margin, shape):
    positions = np.array(
        [position_at(65535, 32768 + n, margin=margin, shape=shape) for n in range(700)]
    )
    assert set(np.diff(positions[:, 1])) <= {0, 1, 2, 3}
    assert set(positions[:240, 0]) == {FULL}
    assert positions[-1, 1] == pytest.approx(700, rel=0.05)


@pytest.mark.parametrize("curve", [0, 50])
def test_anti_deadzone_starts_at_its_percentage_and_still_ends_at_full(curve):
    options = {"anti_deadzone": 20, "deadzone": 10, "margin": 0, "curve": curve}
    assert position_at(32768 + 3270, 32768, **options) == (0, 0)
    assert position_at(32768 + 3290, 32768, **options) == pytest.approx((0.2 * FULL, 0), abs=15)
    half = 0.5 - curve / 100 * (0.5 - 0.5**3)
    expected = -FULL * (0.2 + 0.8 * half) * np.array([0.6, 0.8])
    assert position_at(32768 - 10813, 32768 - 14418, **options) == pytest.approx(expected, abs=8)
    assert position_at(32768, 65535, **options) == (0, FULL)


SETTINGS = {
    "deadzone": 30,
    "margin": 20,
    "curve": 70,
    "shape": "square",
    "invert_x": True,
    "invert_y": True,
    "anti_deadzone": 25,
    "axis_snap": 15,
    "calibration": lib.Calibration((9000, 30000, 60000), (0, 20000, 50000)),
}


@pytest.mark.parametrize(("name", "value"), SETTINGS.items())
def test_a_setting_changed_while_sampling_acts_as_it_does_from_the_start(pico, name, value):
    options = {"calibration": lib.Calibration(EVEN, EVEN, 0), "track_center": False}
    live, fresh = lib.Stick(26, 27, **options), lib.Stick(26, 27, **options | {name: value})
    untouched = lib.Stick(26, 27, **options)
    for stick in (live, fresh, untouched):
        stick.start()
    setattr(live, name, value)
    assert getattr(live, name) == value
    differs = False
    for pico.adc[26], pico.adc[27] in ((50000, 39000), (65535, 60000)):
        pico.advance_ms(10)
        assert live.position == fresh.position
        differs |= live.position != untouched.position
    assert differs


@pytest.mark.parametrize(
    ("name", "value"), [("deadzone", 98), ("shape", "round"), ("curve", -1), ("calibration", None)]
)
def test_a_bad_setting_is_refused_and_changes_nothing(name, value):
    stick = lib.Stick(Source(), Source())
    before = getattr(stick, name)
    with pytest.raises(ValueError, match=name):
        setattr(stick, name, value)
    assert getattr(stick, name) == before


def test_inverting_a_throttle_moves_its_zero_end():
    throttle, source = plain(lib, "Axis", centered=False)
    throttle.invert = True
    assert drive(throttle, [source], [65535] * 5 + [1] * 5)[[4, 9]].tolist() == [0, FULL]


def test_raw_and_changed():
    stick, x, y = plain(lib)
    assert not stick.changed()
    drive(stick, (x, y), [(20000, 40000)] * 5)
    assert (stick.raw, stick.changed(), stick.changed()) == ((20000, 40000), True, False)
    drive(stick, (x, y), [(20000, 50000)] * 5 + [(20000, 40000)] * 1500)
    assert not stick.changed()
    assert lib.Axis(Source(123), centered=False).raw == 123
