"""Who samples, and being right however often the program calls."""

import time
from pathlib import Path

import numpy as np
import pytest

import steadystick
from checked import library as checked
from quality.loops import in_a_loop
from rig import EVEN, FULL, Source, glide, hand_motion
from steadystick import Axis, Button, Calibration, Knob, Spring, Stick

KNOWN = {"calibration": Calibration(EVEN, EVEN, 40)}
GAPS_MS = [0.05, 1, 3, 1000 / 60, 1000 / 30, 100]


def loop(pico, control, gap_ms, duration_ms, read=lambda control: control.position):
    """Call `update()` after each gap, and return what is read."""
    found = []
    for _ in range(round(duration_ms / gap_ms)):
        pico.advance_ms(gap_ms)
        control.update()
        found.append(read(control))
    return found


def test_the_program_that_only_reads_is_right(pico, capsys):
    Path("main.py").write_text(
        "import time\nfrom steadystick import Stick\nstick = Stick(26, 27, button=22)\n"
        "while True:\n    print(stick.x, stick.y, stick.presses)\n    time.sleep(0.1)\n"
    )
    pico.run("main.py")
    pico.advance_ms(310)
    pico.adc[27] = 0
    for pico.pins[22] in (0, 1, 0, 1):
        pico.advance_ms(20)
    pico.advance_ms(100)
    lines = capsys.readouterr().out.splitlines()
    assert (lines[0], lines[-1]) == ("0 0 0", f"0 {-FULL} 2")


@pytest.mark.parametrize(
    ("make", "member", "expected"),
    [
        (lambda: steadystick.Stick(26, 27), "position", (FULL, 0)),
        (lambda: steadystick.Stick(26, 27), "raw", (65535, 32768)),
        (lambda: steadystick.Stick(26, 27, button=5), "pressed", True),
        (lambda: steadystick.Axis(26), "value", FULL),
        (lambda: steadystick.Knob(26), "value", 127),
        (lambda: steadystick.Button(5), "presses", 1),
    ],
)
@pytest.mark.parametrize("wait_ms", [0, 5000])
def test_the_first_read_is_fresh_and_starts_sampling(pico, make, member, expected, wait_ms):
    control = make()
    pico.adc[26], pico.pins[5] = 65535, 0
    pico.advance_ms(wait_ms)
    assert not control.running
    assert getattr(control, member) == expected
    assert control.running


def test_a_read_gives_a_source_that_may_be_on_a_bus_a_soft_timer(pico):
    assert (Stick(26, 27).x, Axis(Source()).value) == (0, 0)
    assert sorted(alarm.hard for alarm in pico.clock.alarms) == [False, True]


def test_with_no_timer_each_read_is_fresh():
    source = Source()
    axis = Axis(source)
    for source.level, expected in ((65535, FULL), (0, -FULL), (32768, 0)):
        assert (axis.value, axis.running) == (expected, False)


def test_a_source_too_slow_for_the_timer_is_read_when_asked(pico):
    class Slow(Source):
        def read_u16(self):
            time.sleep_us(1400)
            return super().read_u16()

    source = Slow()
    axis = Axis(source, rate_hz=1000)
    for source.level, expected in ((65535, FULL), (0, -FULL)):
        began = pico.seconds
        assert (axis.value, axis.running) == (expected, False)
        assert pico.seconds - began < 0.05


def test_update_ends_a_start_that_a_read_made_and_stop_holds_until_asked(pico):
    stick = Stick(26, 27)
    assert stick.x == 0
    stick.update()
    assert not (stick.running or pico.clock.alarms)
    stick.stop()
    pico.adc[26] = 65535
    pico.advance_ms(50)
    assert (stick.x, stick.running) == (0, False)
    stick.update()
    assert stick.x == FULL
    stick.start()
    stick.update()
    assert stick.running


def test_calibrating_first_leaves_a_read_to_start_it(pico):
    stick = Stick(26, 27)
    with pytest.raises(ValueError, match="stayed near"):
        stick.calibrate(1, say=len)
    pico.adc[26] = 0
    assert (stick.x, stick.running) == (-FULL, True)


def test_an_error_in_the_programs_own_update_leaves_rest(pico):
    axis, pico.adc[26] = Axis(26), 65535
    assert loop(pico, axis, 10, 20, lambda axis: axis.value)[-1] == FULL
    pico.adc[26] = lambda _: 1 / 0
    pico.advance_ms(10)
    with pytest.raises(ZeroDivisionError):
        axis.update()
    assert axis.value == 0


@pytest.mark.parametrize("gap_ms", GAPS_MS)
@pytest.mark.parametrize("told", [False, True])
@pytest.mark.parametrize("on_a_stick", [False, True])
def test_every_click_counts_once_though_it_bounces(pico, gap_ms, told, on_a_stick):
    rate = {"rate_hz": min(round(1000 / gap_ms), 10000)} if told else {}
    button = Stick(26, 27, button=5, **rate) if on_a_stick else Button(5, **rate)
    began = pico.seconds

    def level(seconds):
        click, ms = divmod(1000 * (seconds - began), 337)
        ms -= 100
        down_ms = 120 + 20 * click
        is_bouncing = 0 < ms < 3 or down_ms < ms < down_ms + 3
        return int(ms * 2) % 2 if is_bouncing else not 0 < ms < down_ms

    pico.pins[5] = level
    assert loop(pico, button, gap_ms, 4 * 337 + 50, lambda each: each.presses)[-1] == 4


@pytest.mark.parametrize("gap_ms", [2, 5, 1000 / 60, 1000 / 30, 100, 1000])
@pytest.mark.parametrize("told", [False, True])
def test_a_flick_that_one_call_sees_is_seen_by_that_call(pico, gap_ms, told):
    rate = {"rate_hz": round(1000 / gap_ms)} if told and gap_ms >= 5 else {}
    stick = steadystick.Stick(26, 27, **rate)
    for level, expected in ((65535, FULL), (0, -FULL), (65535, FULL)):
        loop(pico, stick, gap_ms, 12 * gap_ms)
        pico.adc[26] = level
        assert loop(pico, stick, gap_ms, gap_ms) == [(expected, 0)]
        loop(pico, stick, gap_ms, 14 if gap_ms < 13 else 0)  # any shorter would be a burst
        pico.adc[26] = 32768
        assert loop(pico, stick, gap_ms, gap_ms) == [(0, 0)]


@pytest.mark.slow
@pytest.mark.parametrize("gap_ms", [2, 5, 10, 20, 100, 1000])
@pytest.mark.parametrize("told", [False, True])
def test_recorded_hand_motion_is_followed_closely(gap_ms, told):
    motion = hand_motion()[: 20_000 if gap_ms < 10 else None]
    times = np.arange(gap_ms, len(motion), gap_ms)
    rate = {"rate_hz": 1000 // gap_ms} if told else {}
    errors = in_a_loop(motion, times, 160, **rate) - motion[times]
    assert np.sqrt(np.mean(errors**2)) <= (60 if gap_ms >= 5 else 80)
    assert np.abs(errors).max() <= 600


@pytest.mark.slow
def test_an_irregular_loop_follows_as_closely():
    motion = hand_motion()
    times = np.cumsum(np.random.default_rng(1).choice([1, 1, 1, 2, 7, 30, 250], 1300))
    errors = in_a_loop(motion, times, 160) - motion[times]
    assert np.sqrt(np.mean(errors**2)) <= 80 and np.abs(errors).max() <= 600


@pytest.mark.parametrize("gap_ms", [3, 20, 100])
def test_a_held_stick_is_still_in_a_slow_loop(gap_ms):
    times = np.arange(0, 18_000, gap_ms)
    outputs = in_a_loop(np.full((18_000, 2), 45000.0), times, 160)[3000 // gap_ms :]
    assert np.count_nonzero(np.diff(outputs, axis=0)) <= 15


@pytest.mark.parametrize("gap_ms", GAPS_MS)
@pytest.mark.parametrize("rate", ["default", "told"])
def test_a_springs_time_is_real_time(pico, gap_ms, rate):
    options = {"rate_hz": round(1000 / gap_ms)} if rate == "told" and gap_ms >= 1 else {}
    axis = Axis(26, smoothing=lambda: Spring(200), deadzone=0, margin=0, **KNOWN, **options)
    pico.adc[26] = 62768
    values = loop(pico, axis, gap_ms, 600, lambda axis: axis.value)
    seconds = np.arange(1, len(values) + 1) * gap_ms / 1000
    expected = 30000 * (1 - (1 + 10 * seconds) * np.exp(-10 * seconds))
    assert values == pytest.approx(expected, abs=300)
    assert not axis.warnings


def test_a_filter_that_was_given_a_rate_keeps_it_and_another_is_warned_of():
    def chained():
        return steadystick.Chain(steadystick.Median(), steadystick.Spring(300, 1000))

    (warning,) = steadystick.Stick(Source(), Source(), rate_hz=50, smoothing=chained).warnings
    assert "1000 Hz" in warning and "50 Hz" in warning


def test_an_early_call_does_nothing_unless_a_rate_was_given(pico):
    for options, expected in (({}, 5), ({"rate_hz": 1000}, 50)):
        source = Source()
        knob = Knob(source, oversample=1, **options)
        knob.update()
        before = source.reads
        loop(pico, knob, 0.1, 5, lambda _: None)
        assert source.reads - before == expected


def test_a_slow_filter_of_the_users_own_cannot_run_away_with_the_loop(pico):
    class Slow(steadystick.Median):
        def update(self, sample):
            pico.stall_ms(2)
            return sample

    axis = Axis(26, smoothing=Slow, **KNOWN)
    pico.advance_ms(1000)
    times = loop(pico, axis, 1, 10, lambda _: pico.seconds)
    assert np.diff(times)[-1] < 0.03


@pytest.mark.parametrize("rate_hz", [5, 10, 30, 60])
@pytest.mark.parametrize("told", [False, True])
def test_failsafe_is_never_false_in_a_slow_loop(pico, rate_hz, told):
    options = {"rate_hz": rate_hz} if told else {}
    stick = steadystick.Stick(26, 27, failsafe=True, deadzone=0, margin=0, **options)
    wiggle = np.sin(2 * np.pi * 3 * np.arange(4000) / 1000)
    path = (
        32768
        + 32767
        * np.r_[
            np.zeros(3000), glide(0, 1, 30), np.ones(500), -np.ones(500), glide(-1, 0, 200), wiggle
        ]
    )
    began = pico.seconds
    pico.adc[26] = lambda seconds: path[min(round(1000 * (seconds - began)), len(path) - 1)]
    for _ in range(len(path) * rate_hz // 1000):
        pico.advance_ms(1000 / rate_hz)
        level = pico.level(pico.adc[26])
        stick.update()
        assert (stick.x, stick.fault) == (pytest.approx(level - 32768, abs=100), None)


def test_no_gap_overflows_anything(pico):
    stick = checked.Stick(26, 27, failsafe=True, rate_hz=10000, smoothing=lambda: checked.Spring(5))
    for gap_ms in (0.2, 1, 50, 1_000_000, 1, 70_000):
        pico.adc[26] = 65535 - pico.adc[26] // 2 * 2
        pico.stall_ms(gap_ms)
        stick.update()
    assert stick.position == (0, 0)


@pytest.mark.parametrize("wild", [[0], [1], [8]], ids=["first", "second", "last"])
def test_a_wild_reading_within_one_late_call_does_not_show(pico, wild):
    source = Source(noise=20)
    axis = steadystick.Axis(source, oversample=1)
    loop(pico, axis, 100, 300, lambda _: None)
    source.play([65535 if place in wild else 32768 for place in range(9)])
    assert loop(pico, axis, 100, 100, lambda axis: axis.value) == [0]


def test_a_first_read_that_fails_is_tried_again(pico):
    class Flaky(Source):
        fails_at = -1

        def read_u16(self):
            if self.reads == self.fails_at:
                self.fails_at = -1
                raise OSError(5)
            return super().read_u16()

    for reads_later in range(3):
        source = Flaky(65535)
        axis = Axis(source, oversample=1, **KNOWN)
        source.fails_at = source.reads + 1 + reads_later
        with pytest.raises(OSError):
            _ = axis.value
        source.level = 32768
        assert (axis.value, axis.running) == (0, True)
